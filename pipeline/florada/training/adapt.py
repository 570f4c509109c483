"""Tuning a model to a site from frames that hold no flowers, with no labelling."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from florada.errors import FloradaError
from florada.synthetic.bush import Parts
from florada.training import rendered
from florada.training.crops import crop, paste, pick, rephotograph
from florada.training.learning import mark_false_flowers, stack
from florada.training.pictures import DOUBTFUL, Cutout, Labelled, Picture, colours, labelled
from florada.training.scores import Scores, score
from florada.vision.arrays import Image
from florada.vision.binarise import LIKELY, binarise
from florada.vision.network import CELL, FlowerNet, from_weights, to_weights
from florada.vision.segmenter import working_image

STEPS = 500
MOST_FRAMES = 24
"""The frames with the most false flowers are learnt from; every frame is checked for bloom."""

RECALL_TOLERANCE = 0.03
IN_FLOWER, DOUBT = 0.003, 3.0
"""A frame is in flower if this share of it stays flower with `DOUBT` taken off its log-odds."""


@dataclass(frozen=True)
class Adaptation:
    """New weights, and what they changed.

    False coverage is the mean over the frames learnt from, 0 to 1. Recall is of rendered
    clusters, other than those trained on, pasted into those frames.
    """

    weights: bytes
    false_coverage_before: float
    false_coverage_after: float
    recall_before: float
    recall_after: float

    @property
    def recall_kept(self) -> bool:
        return self.recall_after >= self.recall_before - RECALL_TOLERANCE


def adapt(
    weights: bytes,
    images: Iterable[Image],
    *,
    flower_size: float | None = None,
    progress: Callable[[int], None] | None = None,
    seed: int = 0,
    steps: int = STEPS,
) -> Adaptation:
    """Teach a model that nothing in `images` is a flower, and hold it to all else that it knew.

    `images` is read once, and may be a generator. `progress` is called with 1 after each step.
    """
    rng = np.random.default_rng(seed)
    original, network = from_weights(weights), from_weights(weights)
    frames = _worst_frames(original, (working_image(image, flower_size) for image in images))
    parts = Parts.draw(rng, 8 + steps // 10)
    bushes = [each for _ in range(1 + steps // 120) for each in rendered.bushes(rng, parts)]
    clusters = _clusters(rng, parts, 8 + steps // 5)
    clusters += [_blushed(rng, each) for each in clusters]

    optimiser = torch.optim.Adam(network.parameters(), lr=1e-4)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 10, 1 - step / steps)
    )
    for step in range(steps):
        if step % 125 == 0:
            mark_false_flowers(network, frames, most=60)
        site = [_with_flowers(rng, crop(rng, pick(rng, frames)), clusters, 0.4) for _ in range(10)]
        others = [_with_flowers(rng, crop(rng, pick(rng, bushes)), clusters, 0.7) for _ in range(6)]
        varied = [rephotograph(rng, each) for each in site[5:] + others]
        optimiser.zero_grad()
        _loss(network, original, *stack(site[:5] + varied), from_site=len(site)).backward()
        optimiser.step()
        schedule.step()
        if progress:
            progress(1)

    unseen = _clusters(rng, Parts.draw(rng, 16), 16)
    trial = [_with_flowers(rng, crop(rng, pick(rng, frames)), unseen, 1) for _ in range(200)]
    figures = {
        "false_coverage_before": _false_coverage(original, frames),
        "false_coverage_after": _false_coverage(network, frames),
        "recall_before": _recall(original, trial),
        "recall_after": _recall(network, trial),
    }
    parent = hashlib.sha256(weights).hexdigest()[:12]
    notes = {name: f"{value:.3g}" for name, value in figures.items()}
    notes["origin"] = f"Adapted from {parent} on {len(frames)} flower-free frames"
    return Adaptation(to_weights(network, notes), **figures)


def _worst_frames(network: FlowerNet, images: Iterable[Image]) -> list[Picture]:
    worst: list[tuple[float, Image]] = []
    for number, image in enumerate(images, 1):
        odds, threshold = network.maps(image)
        if (cover := binarise(image, odds - DOUBT, threshold).mean()) > IN_FLOWER:
            raise FloradaError(
                f"These days look as if they were in flower ({cover:.1%} of frame {number}): "
                "choose days with no flowers."
            )
        worst.append((float(np.logaddexp(0, odds).mean()), image))
        worst = sorted(worst, key=lambda entry: -entry[0])[:MOST_FRAMES]
    if not worst:
        raise FloradaError("There are no frames to adapt to: choose days that have usable frames.")
    return [Picture(labelled(image)) for _, image in worst]


def _clusters(rng: Generator, parts: Parts, sprigs: int) -> list[Cutout]:
    return [each for _ in range(sprigs) for each in rendered.sprigs(rng, parts, flowering=True)]


def _blushed(rng: Generator, cluster: Cutout) -> Cutout:
    """Smoother and pinker: a stand-in for the real blossom that the model must not forget."""
    smooth = cv2.medianBlur(cluster.pixels, int(rng.choice([3, 5])))
    tint = np.array([1, 0.9, 0.98, 1]) ** rng.uniform(0, 1.5)
    return Cutout((smooth * tint).astype(np.uint8), cluster.opacity)


def _with_flowers(
    rng: Generator, pixels: Labelled, clusters: list[Cutout], chance: float
) -> Labelled:
    return paste(rng, pixels, pick(rng, clusters)) if rng.random() < chance else pixels


def _loss(
    network: FlowerNet, original: FlowerNet, images: Tensor, labels: Tensor, from_site: int
) -> Tensor:
    """Answer as the original does, but with odds just short of likely on the site's own pixels.

    Pushing them further would teach that whatever looks real, rather than rendered, is no flower.
    """
    with torch.no_grad():
        old_odds, old_threshold = original(images)
    odds, threshold = network(images)
    flower_free = functional.max_pool2d(labels, 3 * CELL, CELL, CELL) == 0
    flower_free[from_site:] = False
    target = torch.where(flower_free, old_odds.clamp(max=LIKELY - 0.5), old_odds)
    drift = (odds - target) ** 2 + (10 * (threshold - old_threshold)) ** 2
    flower_like = torch.sigmoid(torch.maximum(old_odds, odds.detach()) + 4)
    overshot, mistaken = odds < target, flower_free & (old_odds > 0)
    return (drift * flower_like * (1 + overshot) * (1 + 3 * mistaken)).mean()


def _scores(network: FlowerNet, pixels: Labelled) -> Scores:
    image = colours(pixels)
    return score(binarise(image, *network.maps(image)), pixels[..., 3] > DOUBTFUL)


def _false_coverage(network: FlowerNet, frames: list[Picture]) -> float:
    shares = [_scores(network, each.pixels).false / each.pixels[..., 3].size for each in frames]
    return float(np.mean(shares))


def _recall(network: FlowerNet, trial: list[Labelled]) -> float:
    return sum((_scores(network, pixels) for pixels in trial), Scores()).recall
