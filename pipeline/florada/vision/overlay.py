"""A mask drawn on its frame, for people to look at."""

import cv2
import numpy as np

from florada.vision.arrays import Image, Mask

TINT = np.array([0, 114, 255], np.uint8)
"""Blue stands out from leaves, soil and white flowers with red-green colour blindness too."""
OUTLINE = np.array([255, 230, 0], np.uint8)
"""Yellow differs from the tint in lightness as well, so it survives printing in grey."""


def overlay(image: Image, mask: Mask) -> Image:
    """A copy of the frame with the mask, which has the same size, tinted and outlined."""
    line_width = max(1, round(max(mask.shape) / 1000))
    # The line lies outside the mask, so that it hides no part of a small flower.
    grown = cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8), iterations=line_width)
    drawn = image.copy()
    drawn[grown.view(bool)] = OUTLINE
    drawn[mask] = image[mask] // 2 + TINT // 2
    return drawn
