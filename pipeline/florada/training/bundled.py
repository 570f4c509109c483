"""The recipe for the bundled weights: `python -m florada.training.bundled DATA`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
import typer
from numpy.random import Generator
from torch import Tensor

from florada.synthetic.bush import Parts
from florada.training import photos, rendered
from florada.training.card import describe, unseen_scores, validation_scores
from florada.training.crops import SIDE, crop, dapple, glaze, paste, pave, pick, rephotograph
from florada.training.learning import (
    Muon,
    calibrate,
    loss,
    mark_false_flowers,
    overlap,
    split_parameters,
    stack,
)
from florada.training.photos import FOLIAGE, blossom_files, foliage_files
from florada.training.pictures import Cutout, Labelled, Picture, colours, cut_out, labelled, scaled
from florada.vision.arrays import Image, Mask
from florada.vision.binarise import whiteness
from florada.vision.devices import CpuSegmenter
from florada.vision.network import FlowerNet, to_weights
from florada.vision.region import resize_mask
from florada.vision.segmenter import BUNDLED, working_image

AS_TAKEN, COMPOSED = 6, 18
"""Crops in a step: of the orchard photos with their own masks, and with cut-outs pasted on."""
ROUND = 1500
RATES = 0.01, 0.005
"""Peak learning rates: Muon's for the kernels, and Adam's for the rest."""


@dataclass
class Material:
    orchards: list[Picture]
    orchard_backgrounds: list[Picture]
    foliage: list[list[Picture]]
    grounds: list[Picture]
    bushes: list[Picture]
    blossoms: list[Cutout]
    clusters: list[Cutout]
    leaves: list[Cutout]
    decoys: list[Cutout]
    scraps: list[Cutout]

    def find_hard_spots(self, network: FlowerNet) -> None:
        mark_false_flowers(network, self.orchard_backgrounds, most=150)
        for pictures in self.foliage:
            mark_false_flowers(network, pictures)

    def batch(self, rng: Generator) -> tuple[Tensor, Tensor]:
        crops = [self._as_taken(rng) for _ in range(AS_TAKEN)]
        return stack(crops + [self._composed(rng) for _ in range(COMPOSED)])

    def _as_taken(self, rng: Generator) -> Labelled:
        pictures = self.orchards if rng.random() < 0.75 else self.orchard_backgrounds
        pixels = crop(rng, pick(rng, pictures))
        return rephotograph(rng, pixels) if rng.random() < 0.5 else pixels

    def _composed(self, rng: Generator) -> Labelled:
        kind = rng.random()
        if kind < 0.08:
            pixels, flowering = crop(rng, pick(rng, self.orchard_backgrounds)), 0.25
        elif kind < 0.3:
            pixels, flowering = crop(rng, pick(rng, self.bushes)), 0.3
        else:
            shares = np.array(list(FOLIAGE.values()))
            pictures = self.foliage[rng.choice(len(shares), p=shares / shares.sum())]
            pixels, flowering = crop(rng, pick(rng, pictures)), 0.35
        disguise = 1 if pixels[..., 3].any() else rng.random()
        if disguise < 0.25:
            pixels = glaze(rng, pixels)
        elif disguise < 0.4:
            pixels = pave(rng, pixels, crop(rng, pick(rng, self.grounds)))
        for cutouts, chance in [
            (self.scraps, 0.25),
            (self.decoys, 0.17),
            (self.leaves, 0.2),
            (self.blossoms, 0.5 * flowering),
            (self.clusters, flowering),
            (self.clusters, 0.3 * flowering),
            (self.leaves, 0.08),
        ]:
            if rng.random() < chance:
                pixels = paste(rng, pixels, pick(rng, cutouts))
        return rephotograph(rng, dapple(rng, pixels) if rng.random() < 0.25 else pixels)


def _scrap(rng: Generator, picture: Picture) -> Cutout:
    """A ragged piece of a flower-free photo, so that being out of place is no sign of a flower."""
    return cut_out(crop(rng, picture), rendered.patches(rng, SIDE), rng.uniform(0.35, 1))


def gather(rng: Generator, data: Path, amount: int) -> Material:
    """Read the photos and render the rest; `amount` is the number of plantations."""
    orchards: list[Picture] = []
    blossoms: list[Cutout] = []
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
    weeds = foliage[list(FOLIAGE).index("foliage/weeds")]
    palest = sorted(weeds, key=lambda each: -np.percentile(whiteness(colours(each.pixels)), 25))
    parts = Parts.draw(rng, 4 * amount)
    return Material(
        orchards,
        [Picture(each.pixels) for each in orchards],
        foliage,
        palest[:30] + [rendered.gravel(rng) for _ in range(30)],
        [picture for _ in range(amount) for picture in rendered.bushes(rng, parts)],
        blossoms,
        [cutout for _ in range(8 * amount) for cutout in rendered.sprigs(rng, parts, True)],
        [cutout for _ in range(3 * amount) for cutout in rendered.sprigs(rng, parts, False)],
        [rendered.decoy(rng) for _ in range(15 * amount)],
        [_scrap(rng, pick(rng, pick(rng, [*foliage, weeds, weeds]))) for _ in range(40 * amount)],
    )


def train(material: Material, steps: int, checkpoints: Path) -> FlowerNet:
    """Train from scratch, in rounds that each begin by looking for the hardest background."""
    torch.manual_seed(0)
    network = FlowerNet()
    network.add_normalisation()
    kernels, others = split_parameters(network)
    optimisers = [Muon(kernels, lr=RATES[0], decay=0.03), torch.optim.Adam(others, lr=RATES[1])]
    for start in range(0, steps, ROUND):
        end = min(start + ROUND, steps)
        checkpoint = checkpoints / f"{end}.safetensors"
        if checkpoint.exists():
            network.load_state_dict(safetensors.torch.load_file(checkpoint))
            continue
        if start:
            material.find_hard_spots(network.folded())
        rng, losses = np.random.default_rng([1, start]), []
        for step in range(start, end):
            images, labels = material.batch(rng)
            odds, threshold = network(images)
            answers = odds, threshold, images, labels
            error = loss(*answers) + 0.04 * (1 - overlap(*(each[:AS_TAKEN] for each in answers)))
            network.zero_grad()
            error.backward()
            for optimiser, rate in zip(optimisers, RATES, strict=True):
                share = min((step + 1) / 50, 1, 1.4 * (1 - step / steps))
                optimiser.param_groups[0]["lr"] = rate * share
                optimiser.step()
            losses.append(error.item())
        checkpoint.write_bytes(to_weights(network, {}))
        print(f"step {end} of {steps}: loss {np.mean(losses):.4f}", flush=True)
    return network.folded()


def kept_back(data: Path) -> Iterator[tuple[Image, Mask]]:
    for image, truth in map(photos.read_labelled, blossom_files(data, validation=True)):
        working = working_image(image)
        yield working, resize_mask(truth, *working.shape[:2])


def with_scores(network: FlowerNet, data: Path, steps: int) -> bytes:
    segmenter = CpuSegmenter(network)
    scores = describe(validation_scores(segmenter, data) | unseen_scores(segmenter, data))
    origin = f"Bundled: {steps} steps on rendered coffee, apple blossom and flower-free foliage"
    return to_weights(network, {"origin": origin, **scores})


def main(
    data: Path,
    out: Path = BUNDLED,
    steps: int = 27_000,
    plantations: int = 100,
    checkpoints: Path = Path("build/checkpoints"),
) -> None:
    """Train on the photos in DATA. A stopped run goes on from its checkpoints."""
    # Gradients of confident pixels underflow, and denormal arithmetic is slow.
    torch.set_flush_denormal(True)
    checkpoints.mkdir(parents=True, exist_ok=True)
    material = gather(np.random.default_rng(0), data, plantations)
    network = train(material, steps, checkpoints)
    calibrate(network, kept_back(data), [quarters / 4 for quarters in range(-8, 9)])
    out.write_bytes(with_scores(network, data, steps))


if __name__ == "__main__":
    typer.run(main)
