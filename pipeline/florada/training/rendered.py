"""Rendered training material, varied far more widely than any one plantation."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from florada.synthetic import sprites
from florada.synthetic.bush import LEAF_GREEN, Grower, Parts, upward
from florada.synthetic.canvas import blank
from florada.synthetic.light import develop, flower_mask, skylight, sunlight
from florada.synthetic.sprites import Surface, log_uniform, noise
from florada.training.pictures import DOUBTFUL, Cutout, Labelled, Picture, cut_out, labelled, scaled
from florada.vision.arrays import Mask

SMALLEST, LARGEST = 8, 80
"""Cluster widths in pixels."""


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


def blossom(rng: Generator) -> Cutout:
    """A few broad, smooth, white or pink flowers, as on a fruit tree or a soft-focused bush."""
    side, radius = 160, 18
    shades = np.zeros((side, side), np.uint8)
    centre = np.full(2, side / 2)
    for _ in range(int(log_uniform(rng, 1, 9))):
        for turn in np.arange(5) * 2 * np.pi / 5 + rng.normal(0, 0.4, 5):
            outward = np.array([np.cos(turn), np.sin(turn)])
            middle = centre + rng.uniform(0.3, 0.8) * radius * outward
            petal = middle.tolist(), (rng.uniform(0.5, 1.3, 2) * radius).tolist(), np.degrees(turn)
            cv2.ellipse(shades, petal, int(rng.uniform(185, 255)), -1)
        centre = (centre + rng.normal(0, radius, 2)).clip(1.5 * radius, side - 1.5 * radius)
    inside = shades > 0
    soft = cv2.GaussianBlur(cv2.dilate(shades, np.ones((5, 5))), (0, 0), rng.uniform(1, 3))
    light = rng.uniform(0.7, 1.1) + rng.uniform(0.02, 0.1) * noise(rng, shades.shape, 9)
    blush = (noise(rng, shades.shape, 20) + rng.random()).clip(0) * rng.beta(0.5, 1.5)
    cream = np.array([1, 0.99, 0.94]) ** rng.uniform(-1, 3)
    image = (soft * light)[..., None] * cream * np.array([1, 0.8, 0.9]) ** blush[..., None]
    pixels = labelled(image.clip(0, 255).astype(np.uint8), inside)
    return cut_out(pixels, inside, log_uniform(rng, 0.25, 1))


def patches(rng: Generator, side: int) -> Mask:
    """A few ragged shapes in a square, like lying snow or gaps between leaves."""
    grain, roughness = log_uniform(rng, 0.08, 0.35) * side, rng.uniform(0.35, 0.6)
    ragged = sum(roughness**n * noise(rng, (side, side), grain / 2**n) for n in range(4))
    from_centre = (np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j] ** 2).sum(axis=0)
    return ragged - 3 * from_centre**2 > rng.uniform(-0.8, 0.7)


def gravel(rng: Generator) -> Picture:
    """Sand, gravel or concrete: pale ground with a grain finer than a petal."""
    shape, grain = (200, 200), log_uniform(rng, 1.2, 3.5)
    stones = noise(rng, shape, grain) + rng.uniform(0, 0.5) * noise(rng, shape, 4 * grain)
    shades = np.dstack([stones + 0.15 * noise(rng, shape, 2 * grain) for _ in range(3)])
    image = 150 * (1 + log_uniform(rng, 0.06, 0.25) * shades)
    return Picture(labelled(image.clip(0, 255).astype(np.uint8)))


def decoy(rng: Generator) -> Cutout:
    """Something pale that is no flower: snow, sky, a tag or post, straw, or lettering."""
    side = 256
    shape = (side, side)
    stencil = np.zeros(shape, np.uint8)
    colour = rng.uniform(150, 290) * np.exp(rng.normal(0, 0.015, 3))
    colour *= np.array([0.94, 0.99, 1.05]) ** rng.normal(0.3, 1)
    shading = 1 + rng.uniform(0, 0.08) * noise(rng, shape, rng.uniform(20, 90))
    kind = rng.choice(["patches", "board", "straw", "lettering"], p=[0.4, 0.2, 0.25, 0.15])
    if kind == "patches":
        stencil[patches(rng, side)] = 1
    elif kind == "board":
        cv2.rectangle(stencil, (0, 0), (int(rng.uniform(30, side)), int(rng.uniform(8, 60))), 1, -1)
    elif kind == "straw":
        colour *= np.array([1, 1, 0.75]) ** rng.uniform(0, 1.5) * [rng.uniform(0.88, 1), 1, 1]
        for _ in range(rng.integers(1, 25)):
            start, heading, bend = rng.normal([[128, 128], [0, 60], [0, 0]], [[40], [45], [25]])
            step = np.linspace(-1, 1, 12)[:, None]
            path = (start + heading * step + bend * step**2).astype(np.int32)
            cv2.polylines(stencil, [path], False, 1, int(rng.integers(1, 7)))
    else:
        text = "".join(rng.choice(list("0123456789:/- ACEFMPRTXaemo*%"), 14))
        font, weight = int(rng.choice([0, 2, 3])), int(rng.integers(1, 6))
        cv2.putText(stencil, text, (2, 150), font, rng.uniform(1, 3), 1, weight)
    inside = stencil > 0
    image = (shading[..., None] * colour * inside[..., None]).clip(0, 255).astype(np.uint8)
    if kind == "lettering" and rng.random() < 0.6:
        inside[75:170] = True
        image = np.maximum(image, rng.integers(0, 70, 3, np.uint8))
    return cut_out(labelled(image), inside, log_uniform(rng, 0.25, 0.8))
