"""Masks: storing them, placing a region on a frame, and measuring inside it."""

import struct
import zlib

import cv2
import numpy as np

from florada.vision.arrays import Image, Mask
from florada.vision.decode import decode_channels

ASPECT_TOLERANCE = 0.02
"""Passes 1920x1088 for 1920x1080 and 1296x960 for 4:3, but not 3:2 for 4:3 or 16:9."""


def encode_mask(mask: Mask, *, one_bit: bool = True) -> bytes:
    """A greyscale PNG, white inside the mask.

    One bit a pixel is several times faster and smaller, but Pillow opens it as True and False:
    files for other people's scripts are better in eight bits, which every library opens as 255.
    """
    height, width = mask.shape
    rows = np.packbits(mask, axis=1) if one_bit else mask * np.uint8(255)
    # Written here because Pillow's and OpenCV's encoders are several times slower on one bit.
    unfiltered = np.hstack([np.zeros((height, 1), np.uint8), rows])
    chunks = [
        b"IHDR" + struct.pack(">IIB4x", width, height, 1 if one_bit else 8),
        b"IDAT" + zlib.compress(unfiltered.tobytes(), 1),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def decode_mask(png: bytes) -> Mask:
    """The white part of an image in any format that frames may have.

    Transparent counts as black. Grey counts as white from half way up, and in a mask that holds
    only 0 and 1, 1 is white.
    """
    pixels = decode_channels(png, "RGBA")
    grey = cv2.multiply(cv2.cvtColor(pixels, cv2.COLOR_RGBA2GRAY), pixels[..., 3], scale=1 / 255)
    return np.asarray(grey > (0 if grey.max() == 1 else 127))


def same_aspect(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether two array shapes can be the same view at different resolutions."""
    ratio = (one[1] / one[0]) / (other[1] / other[0])
    return abs(ratio - 1) <= ASPECT_TOLERANCE


def resize_mask(mask: Mask, height: int, width: int) -> Mask:
    resized = cv2.resize(
        mask.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST_EXACT
    )
    return resized.view(bool)


def shift_mask(mask: Mask, right: int, down: int) -> Mask:
    """The mask moved by whole pixels. What leaves the picture is lost."""
    moved = np.zeros_like(mask)
    after, before = overlap(right, down)
    moved[after] = mask[before]
    return moved


def overlap(right: int, down: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """Where the pixels that stay in view lie after a shift, and where they lay before it."""

    def span(step: int) -> slice:
        return slice(step, None) if step >= 0 else slice(step)

    return (span(down), span(right)), (span(-down), span(-right))


def coverage(flowers: Mask, region: Mask | None) -> float:
    """Flower pixels over measured pixels, 0 to 1. No region means the whole frame."""
    if region is None:
        return float(np.count_nonzero(flowers) / flowers.size)
    return float(np.count_nonzero(flowers & region) / np.count_nonzero(region))


def mean_colour(image: Image, region: Mask | None) -> tuple[float, float, float]:
    """Mean red, green and blue over the region, 0 to 255."""
    red, green, blue, *_ = cv2.mean(image, None if region is None else region.view(np.uint8))
    return red, green, blue
