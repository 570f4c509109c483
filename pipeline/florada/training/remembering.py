"""Choosing which false flowers to remember, and how closely a place must resemble each."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from florada.training.crops import paste, pick, rephotograph
from florada.training.learning import mark_false_flowers, stack
from florada.training.pictures import Cutout, Labelled, Picture
from florada.training.progress import Progress, tracked
from florada.vision.lookalikes import FEATURES, Lookalikes
from florada.vision.network import CELL, FlowerNet, describe_places, place_peaks

WINDOW = 320
"""Each step looks at a square of this side, in another light, without flowers and with them."""
MOST_KEYS = 2000
LOOSEST = 0.6
"""The least cosine that counts as a match. At 0.5, too much real blossom matches."""
SPARE = 1.3
"""A false place gets no key of its own once it matches another's this many times over."""


def remember(
    rng: Generator,
    network: FlowerNet,
    frames: list[Picture],
    clusters: list[Cutout],
    steps: int,
    progress: Progress,
) -> Lookalikes:
    """A memory of what the network takes for flowers in the frames."""
    mark_false_flowers(network, frames, most=60)
    false, true = [_places(network, frame.pixels, most=1000) for frame in frames], []
    for _ in tracked(range(steps), "Remembering", progress):
        window = _window(rng, pick(rng, frames))
        false.append(_places(network, _relit(rng, window), most=100))
        for _ in range(6):
            window = paste(rng, window, pick(rng, clusters))
        true.append(_places(network, _relit(rng, window), most=100, flowers=True))
    return _memory(torch.cat(false), torch.cat(true))


def _memory(false: Tensor, true: Tensor) -> Lookalikes:
    """A memory that matches the `false` places, and none of the `true` flowers."""
    memory = Lookalikes(0)
    if not len(false):
        return memory
    places = torch.cat([false, true])
    memory.centre = places.mean(0)
    spread, axes = torch.linalg.eigh(places.T.cov(correction=0))
    memory.whitening = axes / (spread + 0.1 * spread.mean() + 1e-6).sqrt()

    left, flowers = memory.directions(false), memory.directions(true)
    keys = torch.empty(0, FEATURES)
    while len(left) and len(keys) < MOST_KEYS:
        first, left = left[0], left[1:]
        key = first / functional.pad(flowers @ first, (0, 1), value=LOOSEST).max()
        keys, left = torch.cat([keys, key[None]]), left[left @ key < SPARE]
    memory.keys = keys
    return memory


def _window(rng: Generator, frame: Picture) -> Labelled:
    """Around one of the frame's spots, and upright: a fixed camera will see it so again."""
    size = np.array(frame.pixels.shape[1::-1])
    sides = np.minimum(size - CELL, WINDOW).clip(CELL)
    centre = frame.spots[rng.integers(len(frame.spots))] if len(frame.spots) else size / 2
    corner = (centre - sides * rng.uniform(0.3, 0.7, 2)).clip(0, size - sides)
    (left, top), (width, height) = corner.astype(int), sides
    return frame.pixels[top : top + height, left : left + width].copy()


def _relit(rng: Generator, pixels: Labelled) -> Labelled:
    return rephotograph(rng, pixels) if rng.random() < 0.7 else pixels


@torch.no_grad()
def _places(network: FlowerNet, pixels: Labelled, most: int, flowers: bool = False) -> Tensor:
    """Descriptions of the network's surest false flowers, or else of its least sure true ones."""
    images, labels = stack([pixels])
    levels = network.levels(images)
    odds = place_peaks(network.answer(levels)[0])
    chosen = (odds > 0) & ((place_peaks(functional.avg_pool2d(labels, CELL)) > 0.6) == flowers)
    return describe_places(levels, chosen)[odds[chosen].argsort(descending=not flowers)[:most]]
