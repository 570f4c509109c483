"""What the bundled weights learn from, and how a step's crops are drawn from it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from torch import Tensor

from florada.synthetic.bush import Parts
from florada.training import painted, photos, rendered, teacher
from florada.training.crops import (
    SIDE,
    crop,
    dapple,
    glaze,
    overshadow,
    paste,
    pave,
    pick,
    rephotograph,
    retouch,
)
from florada.training.learning import mark_false_flowers, stack
from florada.training.photos import FOLIAGE, blossom_files, foliage_files
from florada.training.pictures import Cutout, Labelled, Picture, colours, cut_out, scaled
from florada.vision.binarise import whiteness
from florada.vision.network import FlowerNet

AS_TAKEN, COMPOSED = 6, 18
"""Crops in a step: of the orchard photos with their own masks, and with cut-outs pasted on."""


@dataclass
class Material:
    orchards: list[Picture]
    orchard_backgrounds: list[Picture]
    far_orchards: list[Picture]
    foliage: list[list[Picture]]
    grounds: list[Picture]
    bushes: list[Picture]
    blossoms: list[Cutout]
    bouquets: list[Cutout]
    clusters: list[Cutout]
    leaves: list[Cutout]
    decoys: list[Cutout]
    scraps: list[Cutout]
    near_orchards: list[Picture]
    pompoms: list[Cutout]
    stones: list[Cutout]

    def find_hard_spots(self, network: FlowerNet) -> None:
        for pictures in [self.orchard_backgrounds, self.near_orchards]:
            mark_false_flowers(network, pictures, most=150)
        for pictures in [*self.foliage, self.bushes]:
            mark_false_flowers(network, pictures)

    def batch(self, rng: Generator, hard: int = 0) -> tuple[Tensor, Tensor]:
        """Images and labels, with the orchards first. `hard` of the composed crops are harder.

        All have one size: from the padding at their edges, a network can tell sizes apart.
        """
        draws = [self._as_taken] * AS_TAKEN + [self._composed] * (COMPOSED - hard)
        return stack([draw(rng) for draw in draws + [self._hard] * hard])

    def _as_taken(self, rng: Generator) -> Labelled:
        pictures = self.orchards if rng.random() < 0.75 else self.orchard_backgrounds
        pixels = crop(rng, pick(rng, pictures))
        return rephotograph(rng, pixels) if rng.random() < 0.5 else pixels

    def _composed(self, rng: Generator) -> Labelled:
        kind = rng.random()
        if kind < 0.08:
            pixels, flowering = crop(rng, pick(rng, self.orchard_backgrounds)), 0.25
        elif kind < 0.14:
            pixels, flowering = crop(rng, pick(rng, self.far_orchards)), 0.1
        elif kind < 0.36:
            pixels, flowering = crop(rng, pick(rng, self.bushes)), 0.3
        else:
            pixels, flowering = self._foliage(rng), 0.35
        pixels = _scattered(
            rng,
            self._disguised(rng, pixels),
            (self.scraps, 0.25),
            (self.decoys, 0.17),
            (self.leaves, 0.2),
            (self.blossoms, 0.5 * flowering),
            (self.bouquets, 0.3 * flowering),
            (self.clusters, flowering),
            (self.clusters, 0.3 * flowering),
            (self.leaves, 0.08),
        )
        return rephotograph(rng, dapple(rng, pixels) if rng.random() < 0.3 else pixels)

    def _hard(self, rng: Generator) -> Labelled:
        """Dense clusters, in deep shade or among stones."""
        kind = rng.random()
        if kind < 0.35:
            pixels = crop(rng, pick(rng, self.near_orchards if kind < 0.2 else self.bushes))
        else:
            pixels = self._foliage(rng)
        pixels = _scattered(
            rng,
            self._disguised(rng, pixels),
            (self.scraps, 0.15),
            (self.stones, 0.3),
            (self.leaves, 0.25),
            (self.pompoms, 0.5),
            (self.pompoms, 0.25),
            (self.blossoms, 0.15),
            (self.bouquets, 0.08),
            (self.clusters, 0.1),
        )
        if rng.random() < 0.4:
            pixels = _scattered(rng, overshadow(rng, pixels), (self.leaves, 0.5))
        pixels = rephotograph(rng, pixels)
        return retouch(rng, pixels) if rng.random() < 0.2 else pixels

    def _foliage(self, rng: Generator) -> Labelled:
        shares = np.array(list(FOLIAGE.values()))
        return crop(rng, pick(rng, self.foliage[rng.choice(len(shares), p=shares / shares.sum())]))

    def _disguised(self, rng: Generator, pixels: Labelled) -> Labelled:
        disguise = 1 if pixels[..., 3].any() else rng.random()
        if disguise < 0.25:
            return glaze(rng, pixels)
        if disguise < 0.45:
            return pave(rng, pixels, crop(rng, pick(rng, self.grounds)))
        return pixels


def _scattered(rng: Generator, pixels: Labelled, *layers: tuple[list[Cutout], float]) -> Labelled:
    """With one of each layer's cut-outs pasted on, at that layer's chance."""
    for cutouts, chance in layers:
        if rng.random() < chance:
            pixels = paste(rng, pixels, pick(rng, cutouts))
    return pixels


def _scrap(rng: Generator, picture: Picture) -> Cutout:
    """A ragged piece of a flower-free photo, so that being out of place is no sign of a flower."""
    return cut_out(crop(rng, picture), painted.patches(rng, SIDE), rng.uniform(0.35, 1))


def gather(rng: Generator, data: Path, amount: int) -> Material:
    """Read the photos and render the rest; `amount` is the number of plantations."""
    orchards: list[Labelled] = []
    blossoms: list[Cutout] = []
    for file in blossom_files(data, validation=False):
        image, flowers = photos.read_labelled(file)
        orchards.append(photos.orchard(image, flowers))
        blossoms.extend(photos.blossoms(rng, image, flowers))
    teacher.doubt_unmarked_blossom(orchards, teacher.dinov2())
    large = [each for each in blossoms if min(each.opacity.shape) > 30]
    foliage = [photos.at_several_scales(foliage_files(data / each, False)) for each in FOLIAGE]
    weeds = foliage[list(FOLIAGE).index("foliage/weeds")]
    palest = sorted(weeds, key=lambda each: -np.percentile(whiteness(colours(each.pixels)), 25))
    parts = Parts.draw(rng, 4 * amount)
    return Material(
        [photos.around_flowers(each) for each in orchards],
        [Picture(each) for each in orchards],
        [photos.around_flowers(scaled(each, 0.5)) for each in orchards],
        foliage,
        palest[:30] + [painted.gravel(rng) for _ in range(30)],
        [picture for _ in range(amount) for picture in rendered.bushes(rng, parts)],
        blossoms,
        [photos.bouquet(rng, large) for _ in range(20 * amount)],
        [cutout for _ in range(8 * amount) for cutout in rendered.sprigs(rng, parts, True)],
        [cutout for _ in range(3 * amount) for cutout in rendered.sprigs(rng, parts, False)],
        [painted.decoy(rng) for _ in range(15 * amount)],
        [_scrap(rng, pick(rng, pick(rng, [*foliage, weeds, weeds]))) for _ in range(40 * amount)],
        [*map(photos.nearer, blossom_files(data, validation=False), orchards)],
        [painted.pompom(rng, crop(rng, pick(rng, weeds))) for _ in range(30 * amount)],
        [painted.stone(rng, crop(rng, pick(rng, weeds))) for _ in range(30 * amount)],
    )
