"""Real photographs as training material."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from florada.synthetic.light import flower_mask
from florada.synthetic.sprites import log_uniform, unit
from florada.training.crops import pick
from florada.training.pictures import (
    DOUBTFUL,
    FLOWER,
    Cutout,
    Labelled,
    Picture,
    cut_out,
    labelled,
    scaled,
)
from florada.vision.arrays import Image, Mask
from florada.vision.decode import decode
from florada.vision.region import resize_mask
from florada.vision.segmenter import working_image

VALIDATION_PHOTOS = ("20190426_35_1", "20190419_35_2", "tree_2_03-04-19_a")
FOLIAGE = {
    "foliage/apple": 3,
    "foliage/pear": 2,
    "foliage/cherry": 2,
    "foliage/weeds": 4,
    "foliage/coffee-branches": 1.5,
    "series/dukehw": 1.5,
}
"""Folders of flower-free photos, and how often each is drawn."""


def blossom_files(data: Path, validation: bool) -> list[Path]:
    files = sorted((data / "blossom/train/images").glob("*.jpg"))
    return [file for file in files if (file.stem in VALIDATION_PHOTOS) == validation]


def foliage_files(folder: Path, validation: bool) -> list[Path]:
    """Every tenth photo is kept back."""
    files = sorted(folder.glob("*.jpg"))
    return [file for number, file in enumerate(files) if (number % 10 == 5) == validation]


def read(path: Path) -> Image:
    return decode(path.read_bytes())


def read_labelled(path: Path) -> tuple[Image, Mask]:
    """A photo in `images/`, and the mask of the same name in `masks/` beside it."""
    mask = read(path.parents[1] / "masks" / f"{path.stem}.png")
    return read(path), mask[..., 1] > 127


def at_several_scales(file: Path) -> list[Picture]:
    """A flower-free photo as the network sees it, and as if from further away."""
    pixels = labelled(working_image(read(file)))
    scales = [scale for scale in (1, 0.65, 0.35) if min(pixels.shape[:2]) * scale > 120]
    return [Picture(scaled(pixels, scale)) for scale in scales]


def orchard(image: Image, flowers: Mask) -> Labelled:
    """A photo and its mask, at the scale that the network sees."""
    return scaled(labelled(image, flowers), working_image(image).shape[1] / image.shape[1])


def nearer(photo: tuple[Image, Mask], orchard: Labelled) -> Picture:
    """The orchard's photo with more of its own detail, and the same doubts."""
    pixels = labelled(*photo)
    pixels = scaled(pixels, min(1.8 * orchard.shape[1] / pixels.shape[1], 1))
    pixels[resize_mask(orchard[..., 3] == DOUBTFUL, *pixels.shape[:2]), 3] = DOUBTFUL
    return Picture(pixels)


def around_flowers(pixels: Labelled) -> Picture:
    return Picture(pixels, np.argwhere(pixels[::8, ::8, 3] == FLOWER)[:, ::-1] * 8)


def blossoms(rng: Generator, image: Image, flowers: Mask) -> Iterator[Cutout]:
    """The photo's blossoms, at the sizes of coffee clusters, and mostly bleached to their white."""
    _, groups, boxes, _ = cv2.connectedComponentsWithStats(flowers.astype(np.uint8))
    for number, (left, top, width, height, area) in enumerate(boxes):
        if number == 0 or area < 900:
            continue
        box = np.s_[top : top + height, left : left + width]
        inside = cv2.erode((groups[box] == number).astype(np.uint8), np.ones((3, 3))) > 0
        for _ in range(4):
            grey = image[box].mean(axis=2, keepdims=True)
            cream = np.array([1, 0.99, 0.94]) ** rng.uniform(0, 3)
            colour = (grey + (image[box] - grey) * rng.beta(0.6, 1.2)) * cream
            pixels = labelled(colour.astype(np.uint8), inside)
            yield cut_out(pixels, inside, log_uniform(rng, 13 / area**0.5, 0.8))


def bouquet(rng: Generator, blossoms: Sequence[Cutout]) -> Cutout:
    """A rope of balls of tiny real blossoms: a coffee cluster's build, with a photo's grain."""
    ball, balls, petals = 80, int(rng.integers(1, 5)), rng.uniform(0.25, 0.6)
    canvas = np.zeros((2 * ball, (balls + 1) * ball, 4), np.uint8)
    white = rng.uniform(200, 340) * np.array([1, 0.99, 0.94]) ** rng.uniform(0, 3)
    spacing = rng.uniform(0.6, 1)
    for light in np.linspace(rng.uniform(0.4, 0.9), 1, round(4 * balls / petals**2)):
        blossom = pick(rng, blossoms)
        scale = ball * petals / max(blossom.opacity.shape)
        grey = np.rot90(scaled(blossom.pixels[..., 1], scale), turns := int(rng.integers(4)))
        inside = np.rot90(scaled(blossom.opacity, scale), turns) > 128
        offset = unit(rng.normal(size=3))[:2] * (1 - petals) / 2
        centre = ball * (1 + offset + [0, spacing * rng.integers(balls)])
        top, left = (centre - np.array(grey.shape) / 2).astype(int)
        shades = light * white * grey[inside, None] / grey.max()
        place = canvas[top : top + grey.shape[0], left : left + grey.shape[1]]
        place[inside] = np.pad(shades.clip(0, 255), ((0, 0), (0, 1)), constant_values=FLOWER)
    inside = flower_mask(canvas[..., 3] > 0, ball)
    canvas[inside & (canvas[..., 3] == 0)] = 60, 65, 35, FLOWER
    return cut_out(canvas, inside, log_uniform(rng, 10, 70) / ball)
