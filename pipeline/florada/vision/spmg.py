"""The paper's baseline: an SVM on the colour and texture of merged superpixels."""

from dataclasses import dataclass, fields

import cv2
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from skimage.feature import local_binary_pattern
from sklearn.metrics.pairwise import rbf_kernel

from florada.vision.arrays import Image, Mask
from florada.vision.binarise import whiteness
from florada.vision.cores import cores
from florada.vision.region import resize_mask
from florada.vision.segmenter import working_image
from florada.vision.superpixels import Patches, find_patches

Floats = NDArray[np.float64]

SURROUNDINGS = 61
"""Pixels across the square that a patch's colour is compared with: two flowers."""


def describe(image: Image, patches: Patches) -> Floats:
    """A row of 24 features for each patch."""
    lab = cv2.split(cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab))
    slope = np.hypot(*(cv2.Sobel(lab[0], -1, *direction) for direction in [(1, 0), (0, 1)]))
    columns = [np.log(patches.areas)]
    for layer in (*lab, whiteness(image).astype(np.float32), slope):
        mean = patches.means(layer)
        columns += [mean, np.sqrt(np.abs(patches.means(layer**2) - mean**2))]
    columns += [patches.means(each - cv2.blur(each, (SURROUNDINGS, SURROUNDINGS))) for each in lab]
    patterns = local_binary_pattern(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), 8, 2, "uniform")
    columns += [patches.means(patterns == pattern) for pattern in range(10)]
    return np.column_stack(columns)


@dataclass(frozen=True)
class Svm:
    """A fitted SVM with a Gaussian kernel, as plain arrays: scikit-learn's own needs a pickle."""

    centre: Floats
    scale: Floats
    """Standardises each feature, and holds the kernel's width too."""
    vectors: Floats
    coefficients: Floats
    intercept: Floats

    def margins(self, features: Floats) -> Floats:
        """Above zero for a flower."""
        batches = np.array_split((features - self.centre) / self.scale, len(features) // 1000 + 1)
        sums = [rbf_kernel(batch, self.vectors, gamma=1) @ self.coefficients for batch in batches]
        return np.concatenate(sums) + self.intercept

    def to_weights(self) -> bytes:
        return safetensors.numpy.save({name: each.copy() for name, each in vars(self).items()})

    @classmethod
    def from_weights(cls, weights: bytes) -> "Svm":
        tensors = safetensors.numpy.load(weights)
        return cls(*(np.asarray_chkfinite(tensors[field.name]) for field in fields(cls)))


class PatchSegmenter:
    def __init__(self, svm: Svm, threshold: float) -> None:
        self.svm, self.threshold = svm, threshold
        self.threads = cores()

    def segment(self, image: Image, flower_size: float | None = None) -> Mask:
        scaled = working_image(image, flower_size)
        patches = find_patches(scaled)
        margins = patches.spread(self.svm.margins(describe(scaled, patches)))
        return resize_mask(margins > self.threshold, *image.shape[:2])
