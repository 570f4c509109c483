"""The recipe for the bundled weights: `python -m florada.training.bundled DATA`."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from florada.synthetic.bush import Parts
from florada.training import photos, rendered
from florada.training.crops import crop, paste, pick, rephotograph
from florada.training.learning import Muon, loss, mark_false_flowers, stack
from florada.training.photos import FOLIAGE, blossom_files, foliage_files
from florada.training.pictures import Cutout, Labelled, Picture, labelled, scaled
from florada.vision.network import FlowerNet

BATCH = 24


@dataclass
class Material:
    orchards: list[Picture]
    foliage: list[list[Picture]]
    bushes: list[Picture]
    blossoms: list[Cutout]
    clusters: list[Cutout]
    leaves: list[Cutout]
    decoys: list[Cutout]

    def example(self, rng: Generator) -> Labelled:
        kind = rng.random()
        if kind < 0.25:
            pixels, flowering = crop(rng, pick(rng, self.orchards)), 0.15
        elif kind < 0.45:
            pixels, flowering = crop(rng, pick(rng, self.bushes)), 0.3
        else:
            shares = np.array(list(FOLIAGE.values()))
            pictures = self.foliage[rng.choice(len(shares), p=shares / shares.sum())]
            pixels, flowering = crop(rng, pick(rng, pictures)), 0.45
        for cutouts, chance in [
            (self.decoys, 0.2),
            (self.leaves, 0.2),
            (self.blossoms, 0.6 * flowering),
            (self.clusters, flowering),
            (self.clusters, 0.3 * flowering),
            (self.leaves, 0.08),
        ]:
            if rng.random() < chance:
                pixels = paste(rng, pixels, pick(rng, cutouts))
        return rephotograph(rng, pixels)


def gather(rng: Generator, data: Path, amount: int = 100) -> Material:
    """Read the photos and render the rest; `amount` is the number of plantations."""
    orchards, blossoms = [], []
    for file in blossom_files(data, validation=False):
        image, flowers = photos.read_labelled(file)
        orchards.append(photos.orchard(image, flowers))
        blossoms.extend(photos.blossoms(rng, image, flowers))
    foliage = [
        [
            Picture(scaled(pixels, scale))
            for pixels in map(labelled, map(photos.read, foliage_files(data / folder, False)))
            for scale in (1, 0.55, 0.3)
            if min(pixels.shape[:2]) * scale > 120
        ]
        for folder in FOLIAGE
    ]
    parts = Parts.draw(rng, 4 * amount)
    return Material(
        orchards,
        foliage,
        [picture for _ in range(amount) for picture in rendered.bushes(rng, parts)],
        blossoms,
        [cutout for _ in range(8 * amount) for cutout in rendered.sprigs(rng, parts, True)],
        [cutout for _ in range(3 * amount) for cutout in rendered.sprigs(rng, parts, False)],
        [rendered.decoy(rng) for _ in range(15 * amount)],
    )


def train(rng: Generator, material: Material, steps: int) -> Iterator[tuple[int, float, FlowerNet]]:
    """Train from scratch; every thousand steps and at the end, yield the step, loss and network."""
    network = FlowerNet()
    network.add_normalisation()
    kernels = [each for each in network.parameters() if each.dim() == 4 and len(each) > 2]
    others = [each for each in network.parameters() if each.dim() < 4 or len(each) == 2]
    optimisers = [Muon(kernels, lr=0.012, decay=0.03), torch.optim.Adam(others, lr=0.006)]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 50, 1, 1.4 * (1 - step / steps))
        )
        for optimiser in optimisers
    ]
    losses = []
    for step in range(1, steps + 1):
        images, labels = stack([material.example(rng) for _ in range(BATCH)])
        error = loss(*network(images), images, labels)
        network.zero_grad()
        error.backward()
        for stepper in (*optimisers, *schedules):
            stepper.step()
        losses.append(error.item())
        if step % 1000 == 0 or step == steps:
            finished = copy.deepcopy(network)
            finished.fold_normalisation()
            yield step, float(np.mean(losses[-1000:])), finished
            mark_false_flowers(finished, (each for group in material.foliage for each in group))
