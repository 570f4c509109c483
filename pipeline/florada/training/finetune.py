"""Fine-tuning the default network on a few labelled photos."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from florada.synthetic.bush import Parts
from florada.training import rendered
from florada.training.crops import crop, pick, rephotograph
from florada.training.epochs import Figures, run_epochs
from florada.training.examples import Example
from florada.training.learning import calibrate, loss, mark_false_flowers, stack
from florada.training.pictures import Labelled, Picture, labelled
from florada.training.progress import tracked
from florada.training.recipe import Fitted, Job
from florada.vision.binarise import binarise
from florada.vision.network import FlowerNet, from_weights, to_weights
from florada.vision.segmenter import BUNDLED

RATE = 1e-4
STEPS = 50
"""In an epoch."""
SIDE = 256
"""Of a crop. In smaller ones, the network unlearns its use of context."""
AT_FLOWERS, AT_FALSE_FLOWERS, RENDERED = 7, 5, 4
"""Crops in a step. The rendered ones keep the network from forgetting other bushes and lights."""
SHARES = 1, 0.5, 0.25, 0
"""How far the weights may go from the start to the tuned ones."""
GAINS, SHIFTS = (1, 0.7, 0.5), (0, 0.5, -0.5, 1, -1, 1.5, -1.5, 2, -2)
"""What every log-odds may be scaled by, and have added to it. Of equals, the first wins."""


def fit_bin_cnn(job: Job) -> Fitted:
    recipe = job.recipe
    start = recipe.start if isinstance(recipe.start, bytes) else BUNDLED.read_bytes()
    network = from_weights(start)
    optimiser = torch.optim.Adam(network.parameters(), lr=RATE)
    flowers = [_at_flowers(each) for each in job.data.training]
    backgrounds = [Picture(each.pixels) for each in flowers]
    gardener = np.random.default_rng(recipe.seed)
    parts = Parts.draw(gardener, 12)
    bushes = [each for _ in range(2) for each in rendered.bushes(gardener, parts)]
    sources = [flowers] * AT_FLOWERS + [backgrounds] * AT_FALSE_FLOWERS + [bushes] * RENDERED

    def attempt(pictures: list[Labelled]) -> tuple[Tensor, float]:
        """The loss, and the share of pixels that are wrong."""
        images, labels = stack(pictures)
        odds, threshold = network(images)
        maps = zip(images.numpy(), odds.detach().numpy(), threshold.detach().numpy(), strict=True)
        wrong = np.stack([binarise(*each) for each in maps]) != (labels > 0.5).numpy()
        return loss(odds, threshold, images, labels), float(wrong.mean())

    def learn(rng: Generator) -> Figures:
        mark_false_flowers(network, backgrounds, most=60)
        figures = []
        for _ in tracked(range(STEPS), "Batches", job.progress):
            crops = [crop(rng, pick(rng, pictures), SIDE) for pictures in sources]
            cost, error = attempt([rephotograph(rng, each) for each in crops[::2]] + crops[1::2])
            optimiser.zero_grad()
            cost.backward()
            optimiser.step()
            figures.append((cost.item(), error))
        return _means(figures)

    def validate() -> Figures:
        results = (attempt([labelled(each.image, each.truth)]) for each in job.data.held_out)
        return _means([(cost.item(), error) for cost, error in results])

    curves = run_epochs(
        network,
        optimiser,
        learn,
        validate,
        epochs=recipe.epochs,
        seed=recipe.seed,
        checkpoint=job.checkpoint,
        progress=job.progress,
    )
    return Fitted(to_weights(_best_blend(start, network, job.data.held_out), {}), curves)


def _best_blend(start: bytes, tuned: FlowerNet, held_out: Sequence[Example]) -> FlowerNet:
    """As much of the tuning as helps, without marking the bare frames.

    Tuning undoes the start's caution about glints, and unlabelled flowers make it timid.
    """
    photos = [(each.image, each.truth) for each in held_out]
    bare = [(rendered.bare_season(), *rendered.BARE_LIMITS)]
    merits = {}
    for share in SHARES:
        blend = from_weights(start)
        for old, new in zip(blend.parameters(), tuned.parameters(), strict=True):
            old.data.lerp_(new.data, share)
        merits[blend] = calibrate(blend, photos, SHIFTS, GAINS, bare)
    return max(merits, key=merits.__getitem__)


def _at_flowers(example: Example) -> Picture:
    spots = np.argwhere(example.truth[::4, ::4])[:, ::-1] * 4
    return Picture(labelled(example.image, example.truth), spots)


def _means(figures: list[Figures]) -> Figures:
    cost, error = np.mean(figures, axis=0).tolist()
    return cost, error
