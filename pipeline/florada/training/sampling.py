"""The windows that the paper trains on."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from florada.training.examples import Example
from florada.training.progress import Progress, tracked
from florada.vision.arrays import Mask
from florada.vision.superpixels import Patches
from florada.vision.vgg import WINDOW, Windows, every_window

NEGATIVES_PER_PHOTO = 1500
NEGATIVES_PER_POSITIVE = 18_000 / 3_087
"""Both are from Wei et al. (2020)."""


def flower_centres(patches: Patches, truth: Mask) -> NDArray[np.int64]:
    """The row and column of the centre of each patch that is mostly flower."""
    places = np.indices(truth.shape)
    centres = np.column_stack([patches.means(places[0]), patches.means(places[1])])
    return centres[patches.means(truth) > 0.5].round().astype(np.int64)


def background_centres(rng: Generator, truth: Mask, count: int) -> NDArray[np.int64]:
    """The rows and columns of random windows that hold no flower."""
    clear = np.flatnonzero(cv2.dilate(truth.view(np.uint8), np.ones((WINDOW, WINDOW))) == 0)
    chosen = rng.choice(clear, min(count, len(clear)), replace=False)
    return np.column_stack(np.unravel_index(chosen, truth.shape))


def sample_windows(
    rng: Generator, examples: list[Example], cache: Path, most: int, progress: Progress
) -> tuple[Windows, NDArray[np.int64]]:
    """At most `most` windows in a random order, and their classes: 1 for a flower.

    Where flower-free photos give fewer negatives than the paper's share, the background of the
    others makes up the rest.
    """
    flowering = [each for each in examples if each.truth.any()]
    bare = [each for each in examples if not each.truth.any()]
    centres = [
        (each, flower_centres(each.patches(cache), each.truth))
        for each in tracked(flowering, "Superpixels", progress)
    ]
    positives = sum(len(places) for _, places in centres)
    lacking = max(NEGATIVES_PER_POSITIVE * positives - NEGATIVES_PER_PHOTO * len(bare), 0)
    counts = [(each, NEGATIVES_PER_PHOTO) for each in bare]
    counts += [(each, round(lacking / len(flowering))) for each in flowering]
    centres += [(each, background_centres(rng, each.truth, count)) for each, count in counts]
    windows = np.concatenate([every_window(each.image)[*places.T] for each, places in centres])
    chosen = rng.permutation(len(windows))[:most]
    return windows[chosen], (chosen < positives).astype(np.int64)
