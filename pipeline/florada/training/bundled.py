"""The recipe for the bundled weights: `python -m florada.training.bundled DATA`."""

from collections.abc import Iterator
from datetime import datetime
from itertools import product
from pathlib import Path

import numpy as np
import torch
import typer

from florada.synthetic.season import Scene, views
from florada.training import photos, rendered
from florada.training.card import describe, unseen_scores, validation_scores
from florada.training.course import Course, train
from florada.training.gathering import gather
from florada.training.learning import calibrate
from florada.training.material import Mix
from florada.training.photos import FOLIAGE, blossom_files, foliage_files
from florada.vision.arrays import Image, Mask
from florada.vision.devices import CpuSegmenter
from florada.vision.network import FlowerNet, to_weights
from florada.vision.region import resize_mask
from florada.vision.segmenter import BUNDLED, working_image

NARROW = 40, 64, 96
COURSES = (
    Course(range(52_000), 26, (7e-3, 4e-3), Mix(6, 18, 0), 128, NARROW, 0.04, folded=False),
    Course(range(52_000, 66_000), 7, (2e-3, 1e-3), Mix(6, 9, 9), 128, NARROW, 0.04, folded=False),
    Course(range(66_000, 98_000), 4, (2e-3, 5e-4), Mix(5, 4, 3), 192, NARROW),
    Course(range(98_000, 118_000), 6, (1e-3, 2.5e-4), Mix(4, 6, 2), 192, NARROW),
    Course(range(118_000, 154_000), 10, (2e-3, 5e-4), Mix(4, 6, 2)),
    Course(range(154_000, 174_000), 10, (2.5e-3, 5e-4), Mix(5, 5, 2), imitation=0.2),
    Course(range(174_000, 194_000), 10, (1.5e-3, 4e-4), Mix(5, 4, 3), imitation=0.2, averaged=True),
)


def in_flower(data: Path) -> Iterator[tuple[Image, Mask]]:
    """Kept-back orchards, whose IoU hardly depends on the sensitivity, and rendered coffee."""
    for image, truth in map(photos.read_labelled, blossom_files(data, validation=True)):
        working = working_image(image)
        yield working, resize_mask(truth, *working.shape[:2])
    for view, hour in product(views(1), (8, 13)):
        yield Scene(view, (960, 540)).frame(datetime(2017, 4, 11, hour))


def flower_free(data: Path) -> Iterator[tuple[list[Image], float, float]]:
    """Kept-back foliage and bare rendered bushes, with their limits: at worst, and on average."""
    files = [file for each in FOLIAGE for file in foliage_files(data / each, validation=True)]
    yield [working_image(photos.read(file)) for file in files], 0.003, 0.0003
    yield rendered.bare_season(), *rendered.BARE_LIMITS


def set_sensitivity(network: FlowerNet, data: Path) -> None:
    shifts = [quarters / 4 for quarters in range(-6, 5)]
    calibrate(network, in_flower(data), shifts, (1, 0.85, 0.7, 0.6, 0.5), flower_free(data))


def with_scores(network: FlowerNet, data: Path, steps: int) -> bytes:
    segmenter = CpuSegmenter(network)
    scores = describe(validation_scores(segmenter, data) | unseen_scores(segmenter, data))
    origin = f"Bundled: {steps} steps on rendered coffee, apple blossom and flower-free foliage"
    return to_weights(network, {"origin": origin, **scores})


def main(
    data: Path,
    out: Path = BUNDLED,
    plantations: int = 56,
    checkpoints: Path = Path("build/checkpoints"),
) -> None:
    """Train on the photos in DATA. A stopped run goes on from its checkpoints."""
    # Gradients of confident pixels underflow, and denormal arithmetic is slow.
    torch.set_flush_denormal(True)
    checkpoints.mkdir(parents=True, exist_ok=True)
    material = gather(np.random.default_rng(0), data, plantations)
    network = train(material, COURSES, checkpoints)
    set_sensitivity(network, data)
    out.write_bytes(with_scores(network, data, COURSES[-1].steps.stop))


if __name__ == "__main__":
    typer.run(main)
