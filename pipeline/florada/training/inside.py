"""A frame with nothing left of what lies outside its region."""

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from florada.vision.arrays import Image, Mask


def only_inside(image: Image, region: Mask) -> Image:
    """The region's bounding box, with the region mirrored over whatever else the box holds.

    A flat fill would be learnt from in the plants' place, and would dilute the test for bloom.
    """
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    image, region = image[box], region[box]
    nearest = distance_transform_edt(~region, return_distances=False, return_indices=True)
    last = np.reshape([height - 1, width - 1], (2, 1, 1))
    mirrored = (2 * nearest - np.indices(region.shape)).clip(0, last)
    return image[*np.where(region[*mirrored], mirrored, nearest)]
