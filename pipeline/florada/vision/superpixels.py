"""SLICO superpixels, merged by colour into patches at several scales.

The paper calls these regions; in Florada a region is the part of a frame that is measured.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from florada.vision.arrays import Image

SUPERPIXEL_AREA = 1920 * 1080 / 15_000
"""Pixels. Wei et al. (2020) cut a 1080p frame into 15,000."""

SCALES = (0.4, 0.2, 0.1)
"""Patches for each superpixel. The last is the paper's 1,500 a frame."""


@dataclass(frozen=True)
class Patches:
    superpixels: NDArray[np.int32]
    """Height x width: the number of each pixel's superpixel."""
    owners: NDArray[np.int32]
    """Scales x superpixels: the patch that holds each. A patch keeps its number across scales."""

    def means(self, values: NDArray) -> NDArray[np.float64]:
        """Each patch's mean of an array that has the image's height and width."""
        sums = np.bincount(self.superpixels.ravel(), values.ravel())
        return self._members @ sums / self.areas

    def spread(self, values: NDArray) -> NDArray[np.float32]:
        """From a value for each patch to one for each pixel: the mean over the scales."""
        return values[self.owners].mean(axis=0, dtype=np.float32)[self.superpixels]

    @cached_property
    def areas(self) -> NDArray[np.float64]:
        return self._members @ np.bincount(self.superpixels.ravel())

    @cached_property
    def _members(self) -> sparse.csr_array:
        superpixel = np.indices(self.owners.shape)[1]
        counts = sparse.csr_array((np.ones(superpixel.size), (self.owners.flat, superpixel.flat)))
        return counts.sign()


def find_patches(image: Image) -> Patches:
    from skimage.segmentation import slic
    from sklearn.cluster import ward_tree

    lab = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    wanted = max(round(image[..., 0].size / SUPERPIXEL_AREA), 1)
    superpixels = slic(image.astype(np.float32) / 255, wanted, slic_zero=True, start_label=0)
    numbers, count = superpixels.ravel(), superpixels.max() + 1
    sums = np.column_stack([np.bincount(numbers, each.ravel()) for each in cv2.split(lab)])
    colours = sums / np.bincount(numbers)[:, None]

    # Merge number n joins two neighbours into the node `count + n`.
    parents = np.full(2 * count - 1, 2 * count)
    if count > 1:
        merges = ward_tree(colours, connectivity=_neighbours(superpixels, count))[0]
        parents[merges] = count + np.arange(count - 1)[:, None]
    nodes, levels = np.arange(count), []
    for scale in SCALES:
        limit = 2 * count - max(round(count * scale), 1)
        while (merged := parents[nodes] < limit).any():
            nodes = np.where(merged, parents[nodes], nodes)
        levels.append(nodes)
    owners = np.unique(levels, return_inverse=True)[1].reshape(len(SCALES), count)
    return Patches(superpixels.astype(np.int32), owners.astype(np.int32))


def _neighbours(superpixels: NDArray, count: int) -> sparse.csr_matrix:
    here = np.append(superpixels[:-1], superpixels[:, :-1])
    there = np.append(superpixels[1:], superpixels[:, 1:])
    border = here != there
    return sparse.csr_matrix((border[border], (here[border], there[border])), (count, count))
