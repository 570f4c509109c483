"""Choosing which false flowers to remember, and how closely a place must resemble each."""

import torch
from torch import Tensor
from torch.nn import functional

from florada.vision.lookalikes import FEATURES, Lookalikes

MOST_KEYS = 2000
LOOSEST = 0.5
"""The least cosine that counts as a match."""
SPARE = 1.3
"""A false place gets no key of its own once it matches another's this many times over."""


def remember(false: Tensor, true: Tensor) -> Lookalikes:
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
