"""Flower masks, as paint programs and labelling tools save them."""

from collections import Counter
from typing import Any

import cv2
import numpy as np
import PIL.Image

from florada.errors import FloradaError
from florada.vision.arrays import Image, Mask
from florada.vision.decode import decode_channels

BLACK = 16
"""Editors and JPEG leave a black background a few levels above zero."""


def read_mask(data: bytes) -> Mask:
    """The marked pixels: any one colour or number, on a black or transparent background.

    Soft edges count from half way up. Of two colours that are not black, the rarer is the mark.
    """
    paint = _on_black(decode_channels(data, "RGBA"))
    level = paint.max(axis=2)
    counted: list[Any] = PIL.Image.fromarray(paint).getcolors(2) or []
    match sorted(counted):
        case [(_, colour)]:
            return np.full(level.shape, np.min(colour) > 127 or np.max(colour) == 1)
        case [(_, rare), (_, common)] if min(np.max(rare), np.max(common)) > BLACK:
            return np.asarray((paint == rare).all(axis=2))
        case [_, _]:
            return np.asarray(level > level.min())
    if level.max() < 100 or _inks(paint) > 1:
        raise FloradaError("it holds several classes: save the flowers alone, white on black")
    return np.asarray(level > level.max() // 2)


def _on_black(pixels: np.ndarray) -> Image:
    colour, opacity = pixels[..., :3], cv2.merge([pixels[..., 3]] * 3)
    paint = np.asarray(cv2.multiply(colour, opacity, scale=1 / 255))
    only_opacity_tells = not paint.any() and not opacity.all()
    return np.asarray(opacity if only_opacity_tells else paint, np.uint8)


def _inks(paint: Image) -> int:
    """How many clearly different colours, besides black, fill areas rather than edges."""
    coarse = cv2.convertScaleAbs(paint, alpha=2 / int(paint.max()))
    inks = np.asarray(cv2.transform(coarse, np.array([[9.0, 3, 1]])))
    is_edge = cv2.morphologyEx(inks, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    areas = Counter(inks[(inks > 0) & (is_edge == 0)].tolist())
    return sum(area > 0.02 * areas.total() for area in areas.values())
