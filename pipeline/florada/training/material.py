"""What the bundled weights learn from, and how a step's crops are drawn from it."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from florada.training.crops import (
    Taught,
    crop,
    crop_with_lesson,
    dapple,
    glaze,
    overshadow,
    paste,
    pave,
    pick,
    rephotograph,
    retouch,
    splice,
)
from florada.training.learning import mark_false_flowers, stack
from florada.training.parallel import forked
from florada.training.photos import FOLIAGE
from florada.training.pictures import Cutout, Labelled, Picture
from florada.vision.network import FlowerNet

CAST = 0.13
"""With less, a network that sees blue glare and cream petals loses flowers in cool light."""


@dataclass(frozen=True)
class Mix:
    """Crops in a step: of the orchard photos with their own masks, and two kinds with cut-outs."""

    orchards: int
    composed: int
    hard: int


@dataclass
class Material:
    orchards: list[Picture]
    orchard_backgrounds: list[Picture]
    far_orchards: list[Picture]
    near_orchards: list[Picture]
    foliage: list[list[Picture]]
    grounds: list[Picture]
    bushes: list[Picture]
    blossoms: list[Cutout]
    bouquets: list[Cutout]
    clusters: list[Cutout]
    leaves: list[Cutout]
    decoys: list[Cutout]
    scraps: list[Cutout]
    pompoms: list[Cutout]
    stones: list[Cutout]
    clods: list[Cutout]
    side: int = 256
    """Of every crop: from the padding at their edges, a network could tell sizes apart."""

    def find_hard_spots(self, network: FlowerNet) -> None:
        searches = [(each, 150) for each in self.orchard_backgrounds + self.near_orchards]
        searches += [(each, 24) for pictures in [*self.foliage, self.bushes] for each in pictures]

        def search(number: int) -> np.ndarray:
            picture, most = searches[number]
            mark_false_flowers(network, [picture], most)
            return picture.spots

        for (picture, _), spots in zip(searches, forked(search, range(len(searches))), strict=True):
            picture.spots = spots

    def batch(self, rng: Generator, mix: Mix) -> tuple[Tensor, Tensor, Tensor]:
        """Images and labels, with the orchards first, and the orchards' lessons."""
        orchards, lessons = zip(*(self._orchard(rng) for _ in range(mix.orchards)), strict=True)
        draws = [self._composed] * mix.composed + [self._hard] * mix.hard
        crops = [*orchards, *(draw(rng) for draw in draws)]
        return *stack(crops), torch.from_numpy(np.stack(lessons))

    def _orchard(self, rng: Generator) -> Taught:
        pictures = self.orchards if rng.random() < 0.75 else self.orchard_backgrounds
        pixels, lesson = crop_with_lesson(rng, pick(rng, pictures), self.side)
        if rng.random() < 0.4:
            other = crop_with_lesson(rng, pick(rng, self.orchards), self.side)
            pixels, lesson = splice(rng, (pixels, lesson), other)
        return rephotograph(rng, pixels, CAST) if rng.random() < 0.65 else pixels, lesson

    def _composed(self, rng: Generator) -> Labelled:
        kind = rng.random()
        if kind < 0.08:
            pixels, flowering = self._crop(rng, self.orchard_backgrounds), 0.25
        elif kind < 0.14:
            pixels, flowering = self._crop(rng, self.far_orchards), 0.1
        elif kind < 0.36:
            pixels, flowering = self._crop(rng, self.bushes), 0.3
        else:
            pixels, flowering = self._foliage(rng), 0.35
        pixels = _scattered(
            rng,
            self._disguised(rng, pixels),
            (self.scraps, 0.25),
            (self.decoys, 0.17),
            (self.clods, 0.08),
            (self.leaves, 0.2),
            (self.blossoms, 0.5 * flowering),
            (self.bouquets, 0.3 * flowering),
            (self.clusters, flowering),
            (self.clusters, 0.3 * flowering),
            (self.leaves, 0.08),
        )
        return rephotograph(rng, dapple(rng, pixels) if rng.random() < 0.3 else pixels, CAST)

    def _hard(self, rng: Generator) -> Labelled:
        """Dense clusters, in deep shade or among stones."""
        kind = rng.random()
        if kind < 0.35:
            pixels = self._crop(rng, self.near_orchards if kind < 0.2 else self.bushes)
        else:
            pixels = self._foliage(rng)
        pixels = _scattered(
            rng,
            self._disguised(rng, pixels),
            (self.scraps, 0.15),
            (self.stones, 0.3),
            (self.clods, 0.2),
            (self.leaves, 0.25),
            (self.pompoms, 0.5),
            (self.pompoms, 0.25),
            (self.blossoms, 0.15),
            (self.bouquets, 0.08),
            (self.clusters, 0.1),
        )
        if rng.random() < 0.4:
            pixels = _scattered(rng, overshadow(rng, pixels), (self.leaves, 0.5))
        pixels = rephotograph(rng, pixels, CAST)
        return retouch(rng, pixels) if rng.random() < 0.2 else pixels

    def _foliage(self, rng: Generator) -> Labelled:
        shares = np.array(list(FOLIAGE.values()))
        return self._crop(rng, self.foliage[rng.choice(len(shares), p=shares / shares.sum())])

    def _disguised(self, rng: Generator, pixels: Labelled) -> Labelled:
        disguise = 1 if pixels[..., 3].any() else rng.random()
        if disguise < 0.25:
            return glaze(rng, pixels)
        if disguise < 0.45:
            return pave(rng, pixels, self._crop(rng, self.grounds))
        return pixels

    def _crop(self, rng: Generator, pictures: list[Picture]) -> Labelled:
        return crop(rng, pick(rng, pictures), self.side)


def _scattered(rng: Generator, pixels: Labelled, *layers: tuple[list[Cutout], float]) -> Labelled:
    """With each layer's cut-outs pasted on at that layer's chance, in more tries if larger."""
    for cutouts, chance in layers:
        for _ in range(rng.binomial(len(pixels) // 80, chance)):
            pixels = paste(rng, pixels, pick(rng, cutouts))
    return pixels
