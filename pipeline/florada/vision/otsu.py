"""Otsu's binarisation, with one threshold for the whole frame."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.vision.arrays import Image, Mask
from florada.vision.binarise import whiteness
from florada.vision.cores import cores

CHANNELS: dict[str, Callable[[Image], NDArray]] = {
    "grey": lambda image: cv2.cvtColor(image, cv2.COLOR_RGB2GRAY),
    "blue": lambda image: cv2.extractChannel(image, 2),
    "whiteness": whiteness,
}
"""What can be thresholded. Wei et al. (2020) leave the choice open."""


class OtsuSegmenter:
    def __init__(self, channel: str) -> None:
        self.levels = CHANNELS[channel]
        self.threads = cores()

    def segment(self, image: Image, flower_size: float | None = None) -> Mask:
        """The brighter of the two classes. A blank frame has only one, and so no flowers."""
        levels = self.levels(image)
        threshold, _ = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)
        return np.asarray(levels > max(int(threshold), levels.min()))
