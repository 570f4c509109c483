"""The superpixels that a frame is labelled in."""

import numpy as np
from numpy.typing import NDArray
from skimage.segmentation import slic

from florada.vision.arrays import Image, Mask

Superpixels = NDArray[np.uint16]
"""Height x width: the number of each pixel's superpixel, from 0."""

COUNT = 15_000
"""For each frame, as in Wei et al. (2020)."""
SMALLEST_AREA = 16
ITERATIONS = 5
"""Half of scikit-image's default, as someone is waiting."""


def cut(image: Image) -> Superpixels:
    """SLICO superpixels. The same image always gives the same ones."""
    count = max(1, min(COUNT, image[..., 0].size // SMALLEST_AREA))
    pixels = image.astype(np.float32) / 255
    numbers = slic(pixels, count, max_num_iter=ITERATIONS, slic_zero=True, start_label=0)
    return np.asarray(numbers, np.uint16)


def mostly_inside(superpixels: Superpixels, mask: Mask) -> list[int]:
    """The numbers of those that have over half of their pixels in the mask."""
    numbers = superpixels.ravel()
    return np.flatnonzero(2 * np.bincount(numbers, mask.ravel()) > np.bincount(numbers)).tolist()
