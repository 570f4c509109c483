"""Running the network: a frame for each core on the CPU, batches on a GPU."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import torch
from torch import Tensor

from florada.errors import FloradaError
from florada.vision.arrays import Image, Mask
from florada.vision.binarise import binarise
from florada.vision.binarise_batch import binarise_batch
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
    image: Tensor
    working: Tensor
    """The very same tensor, if the network sees the image as it is."""
    mask: Future[Mask] = field(default_factory=Future)

    @property
    def sizes(self) -> tuple[torch.Size, torch.Size]:
        return self.image.shape, self.working.shape


class BatchSegmenter:
    """Gathers concurrent calls into batches, while other callers decode.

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
        scaled, whole = working_image(image, flower_size), self._pinned(image)
        request = Request(whole, whole if scaled is image else self._pinned(scaled))
        self._waiting.append(request)
        self._runner.submit(self._answer_all)
        return request.mask.result()

    def _pinned(self, image: Image) -> Tensor:
        pixels = torch.empty(image.shape, dtype=torch.uint8, pin_memory=self.device.type == "cuda")
        pixels.numpy()[:] = image
        return pixels

    def _answer_all(self) -> None:
        """Oldest first, with those of the same size."""
        while waiting := self._waiting.copy():
            alike = [each for each in waiting if each.sizes == waiting[0].sizes]
            self._answer(alike[: self.batch_size])
            for request in alike:
                if request.mask.done():
                    self._waiting.remove(request)

    def _answer(self, batch: list[Request]) -> None:
        try:
            for request, mask in zip(batch, self._run(batch), strict=True):
                request.mask.set_result(mask.numpy())
        except torch.OutOfMemoryError:
            if len(batch) > 1:
                self.batch_size = len(batch) // 2
            else:
                advice = "The GPU has no memory for even one frame: free some, or use the CPU."
                batch[0].mask.set_exception(FloradaError(advice))
        except Exception as error:
            for request in batch:
                request.mask.set_exception(error)

    @torch.inference_mode()
    def _run(self, batch: list[Request]) -> Tensor:
        images = working = self._uploaded([request.image for request in batch])
        if batch[0].working is not batch[0].image:
            working = self._uploaded([request.working for request in batch])
        masks = binarise_batch(images, *self.network(working))
        pinned = torch.empty(masks.shape, dtype=torch.bool, pin_memory=masks.is_cuda)
        return pinned.copy_(masks)

    def _uploaded(self, frames: list[Tensor]) -> Tensor:
        return torch.stack([frame.to(self.device, non_blocking=True) for frame in frames])
