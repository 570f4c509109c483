"""Tuning a network away from a site's false flowers, while holding it to its other answers."""

import copy

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from florada.synthetic.bush import Parts
from florada.training import rendered
from florada.training.crops import crop, paste, pick, rephotograph
from florada.training.learning import Muon, mark_false_flowers, split_parameters, stack
from florada.training.pictures import Cutout, Labelled, Picture
from florada.training.progress import Progress, tracked
from florada.vision.binarise import LIKELY
from florada.vision.network import CELL, FlowerNet

RATE = 2e-3
FROM_SITE, RENDERED = 10, 6
"""Crops in a step."""


def retune(
    rng: Generator,
    network: FlowerNet,
    frames: list[Picture],
    clusters: list[Cutout],
    steps: int,
    progress: Progress,
) -> None:
    original, parts = copy.deepcopy(network), Parts.draw(rng, 8 + steps // 20)
    bushes = [each for _ in range(1 + steps // 120) for each in rendered.bushes(rng, parts)]
    clusters = clusters + [_textured(rng, each, pick(rng, frames)) for each in 2 * clusters]

    def example(pictures: list[Picture]) -> Labelled:
        pixels = crop(rng, pick(rng, pictures))
        return paste(rng, pixels, pick(rng, clusters)) if rng.random() < 0.7 else pixels

    kernels, _ = split_parameters(network)
    optimiser = Muon(kernels, lr=RATE, decay=0)
    for step in tracked(range(steps), "Tuning", progress):
        if step % 125 == 0:
            mark_false_flowers(network, frames, most=60)
        crops = list(map(example, [frames] * FROM_SITE + [bushes] * RENDERED))
        crops[FROM_SITE // 2 :] = [rephotograph(rng, each) for each in crops[FROM_SITE // 2 :]]
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 10, 1 - step / steps)
        network.zero_grad()
        _loss(network, original, *stack(crops)).backward()
        optimiser.step()


def _textured(rng: Generator, cluster: Cutout, frame: Picture) -> Cutout:
    """With the grain of a real photo, or the lesson would be that nothing real is a flower."""
    height, width = cluster.opacity.shape
    side = max(height, width)
    green = crop(rng, frame, max(round(side / rng.uniform(1, 2.5)), 2))[..., 1]
    grain = cv2.resize(green, (side, side))[:height, :width].astype(np.float32)
    grain = (grain - grain.mean()) / (grain.std() + 3)
    pixels = cv2.medianBlur(cluster.pixels, 5).astype(np.float32)
    pixels[..., :3] *= (rng.uniform(0.85, 1.15) + rng.uniform(0.05, 0.2) * grain)[..., None]
    opacity = np.asarray(cv2.medianBlur(cluster.opacity, 5), np.uint8)
    return Cutout(pixels.clip(0, 255).astype(np.uint8), opacity)


def _loss(network: FlowerNet, original: FlowerNet, images: Tensor, labels: Tensor) -> Tensor:
    """Answer as the original does, but with odds just short of likely on the site's own pixels."""
    with torch.no_grad():
        old_odds, old_threshold = original(images)
    odds, threshold = network(images)
    flower_free = functional.max_pool2d(labels, 3 * CELL, CELL, CELL) == 0
    flower_free[FROM_SITE:] = False
    target = torch.where(flower_free, old_odds.clamp(max=LIKELY - 0.5), old_odds)
    drift = (odds - target) ** 2 + (10 * (threshold - old_threshold)) ** 2
    flower_like = torch.sigmoid(torch.maximum(old_odds, odds.detach()) + 4)
    too_low = (odds < target) * torch.where(flower_free, 1, 6)
    mistaken = flower_free & (old_odds > 0)
    return (drift * flower_like * (1 + too_low) * (1 + 3 * mistaken)).mean()
