"""Running the network: a frame for each core on the CPU, batches on a GPU."""

from concurrent.futures import Future, ThreadPoolExecutor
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

    A batch is whatever is waiting when the device comes free, so a lone call never waits.
    """

    def __init__(self, network: FlowerNet, device: torch.device, batch_size: int = 16) -> None:
        self.network = network.to(device)
        self.device = device
        self.batch_size = batch_size
        self.threads = cores() + batch_size
        self._waiting: list[Request] = []
        # cuDNN plans each convolution anew for each thread that runs it.
        self._runner = ThreadPoolExecutor(1)

    def segment(self, image: Image, flower_size: float | None = None) -> Mask:
        scaled = working_image(image, flower_size)
        pixels = torch.empty(scaled.shape, dtype=torch.uint8, pin_memory=self.device.type == "cuda")
        pixels.numpy()[:] = scaled
        self._waiting.append(request := Request(pixels))
        self._runner.submit(self._answer_all)
        return binarise(image, *request.maps.result())

    def _answer_all(self) -> None:
        """Oldest first, with those of the same size."""
        while waiting := self._waiting.copy():
            alike = [each for each in waiting if each.pixels.shape == waiting[0].pixels.shape]
            self._answer(alike[: self.batch_size])
            for request in alike:
                if request.maps.done():
                    self._waiting.remove(request)

    def _answer(self, batch: list[Request]) -> None:
        try:
            for request, maps in zip(batch, self._run(batch), strict=True):
                request.maps.set_result(maps)
        except torch.OutOfMemoryError:
            if len(batch) > 1:
                self.batch_size = len(batch) // 2
            else:
                advice = "The GPU has no memory for even one frame: free some, or use the CPU."
                batch[0].maps.set_exception(FloradaError(advice))
        except Exception as error:
            for request in batch:
                request.maps.set_exception(error)

    @torch.inference_mode()
    def _run(self, batch: list[Request]) -> NDArray[np.float32]:
        frames = [request.pixels.to(self.device, non_blocking=True) for request in batch]
        return torch.stack(self.network(torch.stack(frames)), 1).cpu().numpy()
