"""Reading and rendering the material of the bundled weights."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from florada.synthetic import sprites
from florada.synthetic.bush import Parts
from florada.training import painted, photos, rendered, teacher
from florada.training.crops import SIDE, crop, pick
from florada.training.material import Material
from florada.training.parallel import forked
from florada.training.photos import FOLIAGE, blossom_files, foliage_files
from florada.training.pictures import Cutout, Picture, colours, cut_out, scaled
from florada.vision.binarise import whiteness
from florada.vision.cores import cores

Thing = TypeVar("Thing")


def gather(rng: Generator, data: Path, amount: int) -> Material:
    """`amount` is the number of plantations."""

    def many(each: int, make: Callable[[Generator], Iterable[Thing]]) -> list[Thing]:
        """What `make` gives, `each` times for a plantation."""
        lots = forked(
            lambda own: [one for _ in range(each) for one in make(own)], rng.spawn(amount)
        )
        return list(chain(*lots))

    files = blossom_files(data, validation=False)
    with ThreadPoolExecutor(cores()) as pool:
        originals = list(pool.map(photos.read_labelled, files))
        orchards = list(pool.map(lambda each: photos.orchard(*each), originals))
        describe = teacher.dinov2()
        teacher.doubt_unmarked_blossom(orchards, describe)
        near_orchards = list(pool.map(photos.nearer, originals, orchards))
        foliage = [
            list(chain(*pool.map(photos.at_several_scales, foliage_files(data / folder, False))))
            for folder in FOLIAGE
        ]
    lessons = teacher.lessons(originals, describe)
    taught = [
        replace(photos.around_flowers(pixels), lesson=lesson)
        for pixels, lesson in zip(orchards, lessons, strict=True)
    ]
    blossoms = [one for each in originals for one in photos.blossoms(rng, *each)]
    large = [each for each in blossoms if min(each.opacity.shape) > 30]
    weeds = foliage[list(FOLIAGE).index("foliage/weeds")]
    palest = sorted(weeds, key=lambda each: -np.percentile(whiteness(colours(each.pixels)), 25))
    leaves = many(4, lambda rng: [sprites.leaf(rng)])
    parts = Parts(leaves, many(4, lambda rng: [sprites.cluster(rng)]), sprites.stem(rng))
    pompoms = many(30, lambda rng: [painted.pompom(rng, crop(rng, pick(rng, weeds)))])
    stones = many(30, lambda rng: [painted.stone(rng, crop(rng, pick(rng, weeds)))])
    return Material(
        orchards=taught,
        orchard_backgrounds=[Picture(each.pixels, lesson=each.lesson) for each in taught],
        far_orchards=[photos.around_flowers(scaled(each, 0.5)) for each in orchards],
        near_orchards=near_orchards,
        foliage=foliage,
        grounds=palest[:30] + [painted.gravel(rng) for _ in range(30)],
        bushes=many(1, lambda rng: rendered.bushes(rng, parts)),
        blossoms=blossoms,
        bouquets=many(20, lambda rng: [photos.bouquet(rng, large)]),
        clusters=many(8, lambda rng: rendered.sprigs(rng, parts, flowering=True)),
        leaves=many(3, lambda rng: rendered.sprigs(rng, parts, flowering=False)),
        decoys=many(15, lambda rng: [painted.decoy(rng)]),
        scraps=many(40, lambda rng: [_scrap(rng, pick(rng, [*foliage, weeds, weeds]))]),
        pompoms=pompoms,
        stones=stones,
        clods=many(30, lambda rng: [painted.browned(rng, pick(rng, 2 * pompoms + stones))]),
    )


def _scrap(rng: Generator, pictures: list[Picture]) -> Cutout:
    """A ragged piece of a flower-free photo, so that being out of place is no sign of a flower."""
    return cut_out(crop(rng, pick(rng, pictures)), painted.patches(rng, SIDE), rng.uniform(0.35, 1))
