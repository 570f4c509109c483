"""What training crops are made of: labelled pictures, and cut-outs to paste on them."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.vision.arrays import Image, Mask

BACKGROUND, DOUBTFUL, FLOWER = 0, 128, 255
"""Labels. Resampling blends them, so a flower's very edge turns doubtful, as it should."""

LESSON_STRIDE, LESSON_FEATURES = 8, 32
"""Pixels between the places that a lesson describes, and the numbers that describe each."""

Labelled = NDArray[np.uint8]
"""Height x width x 4: red, green, blue and the label."""


@dataclass
class Picture:
    pixels: Labelled
    spots: NDArray = field(default_factory=lambda: np.empty((0, 2)))
    """The (x, y) of places that deserve more than their share of crops."""
    lesson: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 0, 0), np.float32))
    """What the teacher sees in an orchard: features on a coarse grid over the whole picture."""


@dataclass(frozen=True)
class Cutout:
    pixels: Labelled
    opacity: NDArray[np.uint8]


def labelled(image: Image, flowers: Mask | None = None) -> Labelled:
    pixels = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), np.uint8)
    pixels[..., 3] = BACKGROUND if flowers is None else np.uint8(FLOWER) * flowers
    return pixels


def colours(pixels: Labelled) -> Image:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), np.uint8)


def scaled(pixels: NDArray, scale: float) -> NDArray:
    size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def cut_out(pixels: Labelled, inside: Mask, scale: float) -> Cutout:
    """The pixels that are `inside`, reduced so that their edges blend like a lens's."""
    left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
    box = np.s_[top : top + max(height, 1), left : left + max(width, 1)]
    weight = inside[box].astype(np.float32)
    opacity = scaled(weight, scale)
    colour = scaled(pixels[box] * weight[..., None], scale) / (opacity[..., None] + 1e-6)
    # Rotation samples just outside the edge, where black would leave a tell-tale rim.
    colour = np.where(opacity[..., None] > 0, colour, cv2.dilate(colour, np.ones((3, 3))))
    return Cutout(colour.round().astype(np.uint8), (255 * opacity).round().astype(np.uint8))
