"""Tuning a model to a site from frames that hold no flowers, with no labelling."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from florada.errors import FloradaError
from florada.synthetic.bush import Parts
from florada.training import painted, rendered
from florada.training.crops import crop, paste, pick
from florada.training.learning import mark_false_flowers
from florada.training.pictures import DOUBTFUL, Cutout, Labelled, Picture, colours, labelled
from florada.training.progress import Progress
from florada.training.scores import Scores, score
from florada.training.screening import learn_lookalikes
from florada.vision.arrays import Image
from florada.vision.binarise import binarise
from florada.vision.network import FlowerNet, from_weights, to_weights
from florada.vision.segmenter import working_image

STEPS = 500

MOST_FRAMES = 24
"""The frames with the most false flowers are learnt from; every frame is checked for bloom."""

RECALL_TOLERANCE = 0.03
IN_FLOWER, DOUBT = 0.003, 1.25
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
    progress: Progress = lambda stage, done, total: None,
    seed: int = 0,
    steps: int = STEPS,
) -> Adaptation:
    """Teach a model that nothing in `images` is a flower.

    `images` is read once, and may be a generator.
    """
    rng = np.random.default_rng(seed)
    original, network = from_weights(weights), from_weights(weights)
    frames = _worst_frames(original, (working_image(image, flower_size) for image in images))
    clusters = _clusters(rng, Parts.draw(rng, 8 + steps // 10), 8 + steps // 5)
    clusters += [_textured(rng, each, pick(rng, frames)) for each in clusters]
    blossoms = [painted.blossom(rng) for _ in range(16 + steps)]
    learn_lookalikes(rng, network, frames, [clusters, blossoms], steps, progress)

    mark_false_flowers(original, frames, most=60)
    unseen = _clusters(rng, Parts.draw(rng, 16), 16)
    trial = [paste(rng, crop(rng, pick(rng, frames)), pick(rng, unseen)) for _ in range(200)]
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


def _scores(network: FlowerNet, pixels: Labelled) -> Scores:
    image = colours(pixels)
    return score(binarise(image, *network.maps(image)), pixels[..., 3] > DOUBTFUL)


def _false_coverage(network: FlowerNet, frames: list[Picture]) -> float:
    shares = [_scores(network, each.pixels).false / each.pixels[..., 3].size for each in frames]
    return float(np.mean(shares))


def _recall(network: FlowerNet, trial: list[Labelled]) -> float:
    return sum((_scores(network, pixels) for pixels in trial), Scores()).recall
