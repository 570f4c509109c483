"""Soft or intense light, from how hard the shadows are."""

from typing import Literal

import cv2
import numpy as np

from florada.vision.tiles import Tiles, in_pixels, quantile

Lighting = Literal["soft", "intense"]

INTENSE_CONTRAST = 0.49
"""Midway between the overcast and the sunny leaf-on frames of the Duke Forest PhenoCam."""


def shadow_contrast(tiles: Tiles) -> float:
    """The log ratio of lit to shaded foliage: the 10 to 90% spread about the local mean.

    White is left out, or a flowering would count as sunshine.
    """
    # Every other pixel gives the same spread in a quarter of the time.
    red, green, blue = cv2.split(tiles.pixels[::2, ::2])
    high, low = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    white = (low > 150) & (high - low < 40)
    foliage = in_pixels(tiles.ground)[::2, ::2] & ~white
    if not foliage.any():
        return 0.0
    # The offset keeps noise in the deepest shadows from counting as contrast.
    level = cv2.log(green.astype(np.float32) + 12)
    weight = foliage.astype(np.float32)
    local_mean = cv2.blur(level * weight, (15, 15))[foliage] / cv2.blur(weight, (15, 15))[foliage]
    relief = level[foliage] - local_mean
    return quantile(relief, 0.9) - quantile(relief, 0.1)


def classify_lighting(contrast: float) -> Lighting:
    return "intense" if contrast > INTENSE_CONTRAST else "soft"
