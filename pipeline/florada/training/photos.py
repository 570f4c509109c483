"""Real photographs as training material."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from florada.synthetic.sprites import log_uniform
from florada.training.pictures import (
    DOUBTFUL,
    FLOWER,
    Cutout,
    Picture,
    colours,
    cut_out,
    labelled,
    scaled,
)
from florada.vision.arrays import Image, Mask
from florada.vision.binarise import whiteness
from florada.vision.decode import decode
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


def orchard(image: Image, flowers: Mask) -> Picture:
    """A photo whose mask covers only the nearest trees: blossom behind them is left doubtful."""
    pixels = labelled(image, flowers)
    pixels = scaled(pixels, working_image(image).shape[1] / image.shape[1])
    label = pixels[..., 3]
    near_flower = cv2.dilate(label, np.ones((5, 5), np.uint8)) > 0
    label[_blossom_like(colours(pixels)) & ~near_flower] = DOUBTFUL
    return Picture(pixels, np.argwhere(label[::8, ::8] == FLOWER)[:, ::-1] * 8)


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


def _blossom_like(image: Image) -> Mask:
    """Compact white or pink blobs, large enough that they could be clusters."""
    white = whiteness(image)
    red, green, blue = image.astype(np.int16).transpose(2, 0, 1)
    bright = cv2.morphologyEx(white, cv2.MORPH_TOPHAT, np.ones((31, 31), np.uint8)) > 55
    pale = (red > green - 12) & (blue > 0.78 * green) & (blue < red + 14)
    blobs = cv2.morphologyEx((bright & pale).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    _, groups, boxes, _ = cv2.connectedComponentsWithStats(blobs)
    longest, area = boxes[:, 2:4].max(axis=1), boxes[:, 4]
    compact = (area >= 30) & (longest < 70) & (longest**2 < 5 * area)
    # Gravel and bark make such blobs too, but darker ones.
    compact &= np.bincount(groups.ravel(), white.ravel()) > 135 * area
    return cv2.dilate(compact[groups].astype(np.uint8), np.ones((7, 7), np.uint8)) > 0
