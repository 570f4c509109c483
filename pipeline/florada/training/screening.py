"""Learning which of the network's finds at a site are lookalikes, and not flowers."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from florada.training.crops import crop, dapple, paste, pick, rephotograph
from florada.training.learning import mark_false_flowers, stack
from florada.training.pictures import Cutout, Labelled, Picture, colours
from florada.training.progress import Progress, tracked
from florada.vision.binarise import CELL, LIKELY
from florada.vision.lookalikes import Lookalikes
from florada.vision.network import FlowerNet, describe_places, place_peaks

WINDOW = 256
NEARLY = LIKELY - 1
"""Places above these log-odds could read as flowers in another light."""
CAUTION = 1.0
"""Taken off a lookalike's log-odds. With less, a faint flowering loses clusters."""


def learn_lookalikes(
    rng: Generator,
    network: FlowerNet,
    frames: list[Picture],
    flowers: list[list[Cutout]],
    steps: int,
    progress: Progress,
) -> None:
    """Add to the network a classifier of its finds in the frames, against each kind of `flowers`.

    What it finds in scenes of other colours counts as a flower too, so that only what is seen at
    this site is screened out.
    """
    mark_false_flowers(network, frames, most=60)
    false = [_places(network, frame.pixels, NEARLY, most=1000) for frame in frames]
    kinds: list[list[Tensor]] = [[] for _ in range(len(flowers) + 2)]
    for _ in tracked(range(steps), "Finding lookalikes", progress):
        for _ in range(2):
            window = _window(rng, pick(rng, frames))
            window = dapple(rng, window) if rng.random() < 0.3 else window
            false.append(_places(network, _relit(rng, window), NEARLY, most=100))
        ground = crop(rng, pick(rng, frames), WINDOW)
        for places, cutouts in zip(kinds, flowers, strict=False):
            places.append(_places(network, _in_bloom(rng, ground, cutouts), only_flowers=True))
        elsewhere = _in_bloom(rng, _recoloured(rng, ground), pick(rng, flowers))
        kinds[-2].append(_places(network, elsewhere))
        kinds[-1].append(_places(network, _relit(rng, _blushed(rng, ground))))
    if len(lookalikes := torch.cat(false)):
        true = [places for places in map(torch.cat, kinds) if len(places)]
        network.lookalikes.append(_fit(rng, lookalikes, true, 500 + 2 * steps))


def _fit(rng: Generator, false: Tensor, true: list[Tensor], steps: int) -> Lookalikes:
    torch.manual_seed(rng.integers(2**32))
    classifier, places = Lookalikes(false.shape[1]), torch.cat([false, *true])
    spread = places.std(0, correction=0)
    classifier.centre, classifier.spread = places.mean(0), spread + 0.1 * spread.mean() + 1e-3
    optimiser = torch.optim.AdamW(classifier.parameters(), weight_decay=0.1)

    def odds(places: Tensor) -> Tensor:
        offsets = places[torch.randint(len(places), (256,))] - classifier.centre
        return classifier(classifier.centre + functional.dropout(offsets, 0.1))

    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 3e-3 * (1 - step / steps)
        optimiser.zero_grad()
        functional.softplus(torch.cat([-odds(false), *map(odds, true)])).mean().backward()
        optimiser.step()
    classifier.get_parameter("layers.2.bias").data -= CAUTION
    return classifier


@torch.no_grad()
def _places(
    network: FlowerNet,
    pixels: Labelled,
    above: float = LIKELY,
    most: int = 200,
    only_flowers: bool = False,
) -> Tensor:
    """Descriptions of the places that read as flowers: a sample, if there are too many."""
    images, labels = stack([pixels])
    levels = network.levels(images)
    chosen = place_peaks(network.answer(levels, network.decoded(levels))[0]) > above
    if only_flowers:
        chosen &= place_peaks(functional.avg_pool2d(labels, CELL)) > 0.2
    places = describe_places(levels, chosen)
    return places[:: 1 + len(places) // most].clone()


def _window(rng: Generator, frame: Picture) -> Labelled:
    """Around one of the frame's spots, and upright: a fixed camera will see it so again."""
    size = np.array(frame.pixels.shape[1::-1])
    sides = np.minimum(size - CELL, WINDOW).clip(CELL)
    centre = frame.spots[rng.integers(len(frame.spots))] if len(frame.spots) else size / 2
    corner = (centre - sides * rng.uniform(0.3, 0.7, 2)).clip(0, size - sides)
    (left, top), (width, height) = corner.astype(int), sides
    return frame.pixels[top : top + height, left : left + width].copy()


def _relit(rng: Generator, pixels: Labelled) -> Labelled:
    return rephotograph(rng, pixels) if rng.random() < 0.7 else pixels


def _in_bloom(rng: Generator, pixels: Labelled, cutouts: list[Cutout]) -> Labelled:
    for _ in range(6):
        pixels = paste(rng, pixels, pick(rng, cutouts))
    return _relit(rng, pixels)


def _recoloured(rng: Generator, pixels: Labelled) -> Labelled:
    """With its channels partly swapped, and out of focus."""
    swapped = np.eye(3)[rng.permutation(3)] * rng.uniform(0.5, 1.1, 3)
    image = cv2.transform(colours(pixels), (swapped + np.eye(3) * rng.uniform(0.4, 1.2)) / 2)
    return np.dstack([cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 3)), pixels[..., 3]])


def _blushed(rng: Generator, pixels: Labelled) -> Labelled:
    """With its brightest parts turned pink: buds and blossom, with a real photo's shapes."""
    image = cv2.GaussianBlur(colours(pixels), (0, 0), rng.uniform(0.5, 2)).astype(np.float32)
    green = image[..., 1:2]
    share = ((green - np.percentile(green, rng.uniform(80, 97))) / 15).clip(0, 1)
    pink = green * rng.uniform(1, 1.4) * np.array([1, 0.8, 0.92]) ** rng.uniform(0.3, 1.5)
    blend = (image + share * (pink - image)).clip(0, 255).astype(np.uint8)
    return np.dstack([blend, pixels[..., 3]])
