"""Running the network: a frame for each core on the CPU, batches on a GPU."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from florada.errors import FloradaError
from florada.vision.arrays import Image, Mask
from florada.vision.binarise import binarise
from florada.vision.cores import cores
from florada.vision.network import FlowerNet
from florada.vision.segmenter import Device, working_image


def torch_device(device: Device) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        raise FloradaError("CUDA was asked for, but PyTorch finds no GPU: use 'cpu' or 'auto'.")
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


class CpuSegmenter:
    """Each call keeps to one core: whole frames in parallel scale better than split layers."""

    def __init__(self, network: FlowerNet) -> None:
        self.network = network
        self.threads = cores()

    def segment(self, image: Image, flower_size: float | None = None) -> Mask:
        torch.set_num_threads(1)
        return binarise(image, *self.network.maps(working_image(image, flower_size)))


@dataclass(eq=False)
class Request:
    pixels: Tensor
    maps: Future[NDArray[np.float32]] = field(default_factory=Future)


class BatchSegmenter:
    """Gathers concurrent calls into batches, while other callers decode and binarise.

    Whichever caller finds the device free runs the frames that are waiting, so a lone call
    never waits for company and there is no thread to shut down.
    """

    def __init__(self, network: FlowerNet, device: torch.device, batch_size: int = 16) -> None:
        self.network = network.to(device)
        self.device = device
        self.batch_size = batch_size
        self.threads = cores() + batch_size
        self._waiting: list[Request] = []
        self._busy = False
        self._turn = threading.Condition()

    def segment(self, image: Image, flower_size: float | None = None) -> Mask:
        scaled = working_image(image, flower_size)
        pixels = torch.empty(scaled.shape, dtype=torch.uint8, pin_memory=self.device.type == "cuda")
        pixels.numpy()[:] = scaled
        request = Request(pixels)
        with self._turn:
            self._waiting.append(request)
        while batch := self._next_batch(request):
            try:
                self._answer(batch)
            finally:
                with self._turn:
                    self._busy = False
                    self._turn.notify_all()
        return binarise(image, *request.maps.result())

    def _next_batch(self, own: Request) -> list[Request]:
        """Claim the device and the oldest frames of one size; nothing once `own` is answered."""
        with self._turn:
            self._turn.wait_for(lambda: own.maps.done() or not self._busy)
            if own.maps.done():
                return []
            self._busy = True
            shape = self._waiting[0].pixels.shape
            batch = [each for each in self._waiting if each.pixels.shape == shape]
            batch = batch[: self.batch_size]
            self._waiting = [each for each in self._waiting if each not in batch]
            return batch

    def _answer(self, batch: list[Request]) -> None:
        try:
            for request, maps in zip(batch, self._run(batch), strict=True):
                request.maps.set_result(maps)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                advice = "The GPU has no memory for even one frame: free some, or use the CPU."
                batch[0].maps.set_exception(FloradaError(advice))
                return
            self.batch_size = len(batch) // 2
            with self._turn:
                self._waiting[:0] = batch
        except Exception as error:
            for request in batch:
                request.maps.set_exception(error)

    @torch.inference_mode()
    def _run(self, batch: list[Request]) -> NDArray[np.float32]:
        frames = [request.pixels.to(self.device, non_blocking=True) for request in batch]
        return torch.stack(self.network(torch.stack(frames)), 1).cpu().numpy()
