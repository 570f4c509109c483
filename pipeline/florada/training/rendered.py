"""Rendered training material, varied far more widely than any one plantation."""

from collections.abc import Iterator
from datetime import date, datetime, time
from functools import cache
from itertools import filterfalse, product

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from florada.synthetic import sprites
from florada.synthetic.bush import LEAF_GREEN, SOIL, Grower, Parts, upward
from florada.synthetic.canvas import blank
from florada.synthetic.light import develop, flower_mask, skylight, sunlight
from florada.synthetic.season import JPEG_QUALITY, Scene, share_in_flower, sunshine, views
from florada.synthetic.sprites import Surface, log_uniform
from florada.training.crops import compressed
from florada.training.pictures import DOUBTFUL, Cutout, Labelled, Picture, cut_out, labelled, scaled
from florada.vision.arrays import Image

SMALLEST, LARGEST = 8, 80
"""Cluster widths in pixels."""

BARE_LIMITS = 0.001, 0.0003
"""The most that a model may mark of the bare season's worst frame, and of its average one."""


@cache
def bare_season() -> list[Image]:
    """JPEG frames of each view of the rendered season, without flowers, in cloud and sun."""
    days = [date(2017, month, day) for month in (3, 4, 5) for day in range(1, 31)]
    dullest, *_, sunny, sunniest = sorted(filterfalse(share_in_flower, days), key=sunshine)
    scenes = [Scene(view, (640, 360)) for view in views(1)]
    return [
        compressed(scene.frame(datetime.combine(day, time(hour)))[0], JPEG_QUALITY)
        for scene, hour, day in product(scenes, (10, 13, 16), (dullest, sunny, sunniest))
    ]


def photograph(rng: Generator, surface: Surface, up: NDArray, size: float) -> Labelled:
    """The surface in a random light, from flat overcast to a hard sun with clipped glints."""
    sky_colour = np.array([0.8, 0.95, 1.2]) ** rng.uniform(-0.2, 1)
    light = skylight(surface, up, size, log_uniform(rng, 0.04, 0.5)) * sky_colour
    if rng.random() < 0.65:
        sun = up + rng.normal([0, 0, 0.5], 0.5)
        direct = sunlight(surface, sun, size, log_uniform(rng, 15, 200), log_uniform(rng, 0.1, 1.2))
        sun_colour = np.array([1.05, 1, 0.85]) ** rng.uniform(0, 1.5)
        light = light * rng.uniform(0.2, 0.7) + direct * sun_colour * log_uniform(rng, 0.6, 2.2)
    else:
        light = light * log_uniform(rng, 0.25, 1.7)
    pixels = labelled(develop(light), flower_mask(surface[..., sprites.FLOWER] > 0, size))
    lost_in_shade = cv2.blur(pixels[..., 1], (9, 9)) < 45
    pixels[lost_in_shade & (pixels[..., 3] > 0), 3] = DOUBTFUL
    return pixels


def _grower(rng: Generator, parts: Parts, width: int, height: int) -> Grower:
    green = LEAF_GREEN * np.exp(rng.normal(0, [0.25, 0.1, 0.4]) + rng.normal(0, 0.35))
    # Old, dusty or starved leaves are olive to grey.
    green = green + rng.beta(0.5, 2) * np.array([0.16, 0.12, 0.07])
    return Grower(rng, parts, blank(width, height), upward(rng.uniform(20, 85)), green)


def bushes(rng: Generator, parts: Parts) -> Iterator[Picture]:
    """One stretch of plantation in several lights and sizes, bare and in flower."""
    size = 40
    grower = _grower(rng, parts, 800, 640)
    # From grey sand to red laterite.
    grower.soil = log_uniform(rng, 0.6, 2) * SOIL[1] * (SOIL / SOIL[1]) ** rng.uniform(0.3, 1.5)
    grower.plantation(size)
    yield Picture(scaled(photograph(rng, grower.canvas, grower.up, size), rng.uniform(0.16, 0.3)))
    for share in (0, 0, rng.uniform(0.1, 0.4), rng.uniform(0.2, 0.6), rng.uniform(0.4, 1)):
        pixels = photograph(rng, grower.flowered(share), grower.up, size)
        yield Picture(scaled(pixels, log_uniform(rng, 0.25, 0.9)))


def sprigs(rng: Generator, parts: Parts, flowering: bool) -> Iterator[Cutout]:
    """A piece of branch with its leaves, in several lights and sizes."""
    size, nodes = 56, int(rng.integers(1, 6))
    grower = _grower(rng, parts, (nodes + 4) * size, 5 * size)
    start = np.array([size, 2 * size, 0])
    leafiness = rng.uniform(0, 0.7) if flowering else 0.85
    grower.branch(start, np.array([1, 0, rng.normal(0, 0.4)]), size, nodes, leafiness)
    for _ in range(3):
        surface = grower.flowered(flowering)
        inside = surface[..., sprites.HEIGHT] > sprites.EMPTY
        pixels = photograph(rng, surface, grower.up, size)
        if flowering:
            inside |= pixels[..., 3] > 0
            pixels[inside & (surface[..., sprites.HEIGHT] == sprites.EMPTY), :3] = (60, 65, 35)
        for _ in range(2):
            yield cut_out(pixels, inside, (SMALLEST + (LARGEST - SMALLEST) * rng.beta(1, 2)) / size)
