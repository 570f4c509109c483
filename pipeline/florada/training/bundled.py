"""The recipe for the bundled weights: `python -m florada.training.bundled DATA`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
import typer
from torch import Tensor
from torch.utils.data import DataLoader

from florada.synthetic.season import Scene, share_in_flower, views
from florada.training import photos
from florada.training.card import describe, unseen_scores, validation_scores
from florada.training.learning import Muon, calibrate, loss, overlap, split_parameters
from florada.training.material import AS_TAKEN, Material, gather
from florada.training.photos import FOLIAGE, blossom_files, foliage_files
from florada.vision.arrays import Image, Mask
from florada.vision.devices import CpuSegmenter
from florada.vision.network import FlowerNet, to_weights
from florada.vision.region import resize_mask
from florada.vision.segmenter import BUNDLED, working_image

ROUND = 2000


@dataclass(frozen=True)
class Course:
    steps: range
    rates: tuple[float, float]
    """Peak learning rates: Muon's for the kernels, and Adam's for the rest."""
    hard: int
    """How many of a step's crops are of the harder kind."""

    def pace(self, step: int) -> float:
        """The share of the peak rates: it rises, holds, and falls to nothing."""
        done = self.steps.index(step)
        return min((done + 1) / 50, 1, 1.4 * (1 - done / len(self.steps)))


COURSES = (
    Course(range(52_000), (0.007, 0.004), hard=0),
    Course(range(52_000, 66_000), (0.002, 0.001), hard=9),
)


def train(material: Material, courses: Iterable[Course], checkpoints: Path) -> FlowerNet:
    torch.manual_seed(0)
    network = FlowerNet()
    network.add_normalisation()
    for course in courses:
        _follow(network, course, material, checkpoints)
    return network.folded()


def _follow(network: FlowerNet, course: Course, material: Material, checkpoints: Path) -> None:
    """In rounds that each begin by looking for the hardest background."""
    kernels, others = split_parameters(network)
    optimisers = [Muon(kernels, lr=0, decay=0.02), torch.optim.Adam(others)]
    for start in course.steps[::ROUND]:
        steps = range(start, min(start + ROUND, course.steps.stop))
        checkpoint = checkpoints / f"{steps.stop}.safetensors"
        if checkpoint.exists():
            network.load_state_dict(safetensors.torch.load_file(checkpoint))
            continue
        if start:
            material.find_hard_spots(network.folded())
        losses = []
        for step, batch in zip(steps, _batches(material, steps, course.hard), strict=True):
            answers = *network(batch[0]), *batch
            error = loss(*answers) + 0.04 * (1 - overlap(*(each[:AS_TAKEN] for each in answers)))
            network.zero_grad()
            error.backward()
            for optimiser, rate in zip(optimisers, course.rates, strict=True):
                optimiser.param_groups[0]["lr"] = rate * course.pace(step)
                optimiser.step()
            losses.append(error.item())
        checkpoint.write_bytes(to_weights(network, {}))
        print(f"step {steps.stop}: loss {np.mean(losses):.4f}", flush=True)


def _batches(material: Material, steps: range, hard: int) -> Iterable[tuple[Tensor, Tensor]]:
    """One for each step, made on another core."""
    return DataLoader(
        [np.random.default_rng([1, step]) for step in steps],  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=partial(material.batch, hard=hard),
        num_workers=1,
        prefetch_factor=16,
        multiprocessing_context="fork",
    )


def kept_back(data: Path) -> Iterator[tuple[Image, Mask]]:
    for image, truth in map(photos.read_labelled, blossom_files(data, validation=True)):
        working = working_image(image)
        yield working, resize_mask(truth, *working.shape[:2])


def flower_free(data: Path) -> Iterator[tuple[Image, float]]:
    """Kept-back foliage and bare rendered bushes, with the most that may be marked of each."""
    for folder in FOLIAGE:
        for file in foliage_files(data / folder, validation=True):
            yield working_image(photos.read(file)), 0.009
    days = [date(2017, month, day) for month in (3, 4, 5) for day in (2, 12, 22)]
    bare = [day for day in days if not share_in_flower(day)]
    for view in views(1):
        scene = Scene(view, (640, 360))
        for day in bare:
            yield scene.frame(datetime.combine(day, time(11)))[0], 0.001


def set_sensitivity(network: FlowerNet, data: Path) -> None:
    shifts = [quarters / 4 for quarters in range(-6, 5)]
    calibrate(network, kept_back(data), shifts, (1, 0.85, 0.7, 0.6, 0.5), flower_free(data))


def with_scores(network: FlowerNet, data: Path, steps: int) -> bytes:
    segmenter = CpuSegmenter(network)
    scores = describe(validation_scores(segmenter, data) | unseen_scores(segmenter, data))
    origin = f"Bundled: {steps} steps on rendered coffee, apple blossom and flower-free foliage"
    return to_weights(network, {"origin": origin, **scores})


def main(
    data: Path,
    out: Path = BUNDLED,
    plantations: int = 100,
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
