"""Drawing the outlines of the flowers that the network found."""

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.vision.arrays import Image, Mask

LIKELY, SURE = -1.0, 1.0
"""A patch of cells above the first log-odds counts only if one of them passes the second."""

ALLOWANCE = 0.03
"""Taken off each threshold. Like the log-odds, it is chosen on the photos kept back in training."""


def whiteness(image: Image) -> NDArray[np.uint8]:
    """The darkest channel: high on white petals, low on even the brightest green or yellow."""
    red, green, blue = cv2.split(image)
    return np.asarray(cv2.min(cv2.min(red, green), blue))


def _without_sure_cell(odds: NDArray[np.float32]) -> Mask:
    count, numbers = cv2.connectedComponents((odds > LIKELY).view(np.uint8))
    patches = np.asarray(numbers, np.int32)
    unsure = np.ones(count, bool)
    unsure[0] = unsure[patches[odds > SURE]] = False
    return unsure[patches]


def binarise(image: Image, odds: NDArray[np.float32], threshold: NDArray[np.float32]) -> Mask:
    """Pixels where the network found a flower and that are whiter than its local threshold.

    `odds` (log-odds) and `threshold` (0 to 1) are coarse maps that span the whole image.
    """

    odds = np.where(_without_sure_cell(odds), -1, odds - LIKELY)

    def enlarged(levels: NDArray) -> NDArray:
        # As bytes, a full-size map costs a quarter of the time and memory.
        return cv2.resize((levels + 0.5).clip(0, 255).astype(np.uint8), image.shape[1::-1])

    found = enlarged(128 + 16 * odds) > 128
    white = whiteness(image) > enlarged(255 * (threshold - ALLOWANCE))
    # Anthers and the slits between petals are dark, but are part of a cluster.
    closed = cv2.morphologyEx(
        (found & white).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)
    )
    return closed.view(bool)
