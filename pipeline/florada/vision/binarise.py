"""Drawing the outlines of the flowers that the network found."""

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.vision.arrays import Image, Mask

CELL = 4
"""Pixels along each side of the square that one of the network's outputs describes."""

LIKELY, SURE = -1.0, 1.0
"""A patch of cells above the first log-odds counts only if one of them passes the second."""

ALLOWANCE = 0.03
"""Taken off each threshold. Like the log-odds, it is chosen on the photos kept back in training."""

STRIP = 128
"""Rows whose channels fit in the processor's cache."""


def whiteness(image: Image) -> NDArray[np.uint8]:
    """The darkest channel: high on white petals, low on even the brightest green or yellow."""
    white = np.empty(image.shape[:2], np.uint8)
    for top in range(0, len(image), STRIP):
        red, green, blue = cv2.split(image[top : top + STRIP])
        cv2.min(cv2.min(red, green, red), blue, white[top : top + STRIP])
    return white


def grain(width: int, cells: int) -> int:
    """Pixels to blur over, to lose what the network missed if it saw the image `cells` across."""
    return 4 * round(width / cells / CELL) - 3


def _without_sure_cell(odds: NDArray[np.float32]) -> Mask:
    count, numbers = cv2.connectedComponents((odds > LIKELY).view(np.uint8))
    patches = np.asarray(numbers, np.int32)
    unsure = np.ones(count, bool)
    unsure[0] = unsure[patches[odds > SURE]] = False
    return unsure.take(patches)


def binarise(image: Image, odds: NDArray[np.float32], threshold: NDArray[np.float32]) -> Mask:
    """Pixels where the network found a flower and that are whiter than its local threshold.

    `odds` (log-odds) and `threshold` (0 to 1) are coarse maps that span the whole image.
    """
    if odds.max() <= SURE:
        return np.zeros(image.shape[:2], bool)
    odds = np.where(_without_sure_cell(odds), -1, odds - LIKELY)

    def enlarged(levels: NDArray, into: NDArray | None = None) -> NDArray:
        # As bytes, a full-size map costs a quarter of the time and memory.
        return cv2.resize((levels + 0.5).clip(0, 255).astype(np.uint8), image.shape[1::-1], into)

    # Two buffers are used throughout: fresh memory costs more than the arithmetic.
    mask = whiteness(image)
    if (side := grain(image.shape[1], odds.shape[1])) > 1:
        cv2.blur(mask, (side, side), mask)
    spare = enlarged(255 * (threshold - ALLOWANCE))
    np.greater(mask, spare, out=mask.view(bool))
    mask &= np.greater(enlarged(128 + 16 * odds, spare), 128, out=spare.view(bool)).view(np.uint8)
    # Anthers and the slits between petals are dark, but are part of a cluster.
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8), mask).view(bool)
