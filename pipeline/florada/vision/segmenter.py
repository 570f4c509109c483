"""From an image to its flower mask. Importing this module does not import torch."""

import json
import math
from pathlib import Path
from typing import Literal, Protocol

import cv2

from florada.errors import FloradaError
from florada.vision.arrays import Image, Mask

BUNDLED = Path(__file__).with_name("bundled.safetensors")
"""The weights that ship with Florada."""

FLOWER_SIZE = 30
"""The cluster width in pixels that the network knows best; it is trained on 8 to 80."""

SMALLEST_AREA, USUAL_AREA, LARGEST_AREA = 480 * 270, 1920 * 1080, 4000 * 3000
"""Pixels that the network is shown: at least, at most by default, and at most (for memory)."""

Device = Literal["auto", "cpu", "cuda"]


class Segmenter(Protocol):
    threads: int
    """How many threads should call `segment` at once to keep the device full."""

    def segment(self, image: Image, flower_size: float | None = None) -> Mask:
        """The image's flower pixels. `flower_size` is a typical cluster's width in pixels."""
        ...


def load(weights: bytes, device: Device = "auto") -> Segmenter:
    """A thread-safe segmenter for the bytes of a safetensors file."""
    from florada.vision.devices import BatchSegmenter, CpuSegmenter, torch_device
    from florada.vision.network import from_weights

    where, network = torch_device(device), from_weights(weights)
    return BatchSegmenter(network.half(), where) if where.type == "cuda" else CpuSegmenter(network)


def metadata(weights: bytes) -> dict[str, str]:
    """The origin, architecture and scores written in weights that `load` accepts."""
    length = int.from_bytes(weights[:8], "little")
    return json.loads(weights[8 : 8 + length]).get("__metadata__", {})


def working_image(image: Image, flower_size: float | None = None) -> Image:
    """The image at the scale that the network sees, with sides that are multiples of four."""
    height, width = image.shape[:2]
    area = height * width
    if flower_size is None:
        wanted = min(max(area, SMALLEST_AREA), USUAL_AREA)
    elif 0 < flower_size < math.inf:
        wanted = min(round(area * (FLOWER_SIZE / flower_size) ** 2), LARGEST_AREA)
    else:
        raise FloradaError(f"flower_size is {flower_size}: give a width in pixels, above zero.")
    # Enlarging adds no detail, and beyond three times it only turns specks into blobs.
    scale = min(math.sqrt(wanted / area), 3)
    size = [4 * max(round(side * scale / 4), 1) for side in (width, height)]
    if size == [width, height]:
        return image
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, size, interpolation=method)  # type: ignore[return-value]
