"""Training a new network from scratch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch.optim.swa_utils import AveragedModel

from florada.training.learning import Imitation, Muon, loss, overlap, split_parameters
from florada.training.material import Material, Mix
from florada.training.parallel import forked
from florada.vision.network import WIDTHS, FlowerNet, to_weights


@dataclass(frozen=True)
class Course:
    steps: range
    rounds: int
    """Each begins with a search for the hardest background, and ends with a checkpoint."""
    rates: tuple[float, float]
    """Peak learning rates: Muon's for the kernels, and Adam's for the rest."""
    mix: Mix
    side: int = 256
    widths: tuple[int, int, int] = WIDTHS
    overlap: float = 0.1
    """The weight in the loss of the orchard crops' IoU."""
    folded: bool = True
    """Whether batch normalisation is folded away first, for good."""
    imitation: float = 0
    """The weight in the loss of the lessons."""
    averaged: bool = False
    """Whether the result is the mean of the start and every checkpoint, which errs less."""

    def pace(self, step: int) -> float:
        """The share of the peak rates: it rises, holds, and falls to nothing."""
        done = self.steps.index(step)
        return min((done + 1) / 50, 1, 1.4 * (1 - done / len(self.steps)))


def train(material: Material, courses: Sequence[Course], checkpoints: Path) -> FlowerNet:
    torch.manual_seed(0)
    network = FlowerNet(courses[0].widths)
    network.add_normalisation()
    for course in courses:
        torch.manual_seed(course.steps.start)  # A resumed run must widen in the same way.
        network = widened(network.folded(), course.widths) if course.folded else network
        mean = AveragedModel(network)
        mean.update_parameters(network)
        for each in _rounds(network, course, replace(material, side=course.side), checkpoints):
            mean.update_parameters(each)
        if course.averaged:
            network.load_state_dict(mean.module.state_dict())
    return network.folded()


def widened(network: FlowerNet, widths: Sequence[int]) -> FlowerNet:
    """With the same answers: the new channels are random, and nothing reads them yet."""
    wide = FlowerNet(widths)
    for old, new in zip(network.state_dict().values(), wide.state_dict().values(), strict=True):
        if new.dim() == 4:
            new.normal_(0, 0.7 * old.std().item())[: len(old)] = 0
        else:
            new.zero_()
        new[tuple(map(slice, old.shape))] = old
    return wide


def _rounds(
    network: FlowerNet, course: Course, material: Material, checkpoints: Path
) -> Iterator[FlowerNet]:
    """The same network, after each round."""
    kernels, others = split_parameters(network)
    imitation = Imitation(course.widths)
    optimisers = [
        Muon(kernels, lr=0, decay=0.02),
        torch.optim.Adam([*others, *imitation.parameters()]),
    ]
    for steps in (each.tolist() for each in np.array_split(course.steps, course.rounds)):
        checkpoint = checkpoints / f"{steps[-1] + 1}.safetensors"
        if checkpoint.exists():
            network.load_state_dict(safetensors.torch.load_file(checkpoint))
            yield network
            continue
        if steps[0]:
            material.find_hard_spots(network.folded())
        rngs = [np.random.default_rng([1, step]) for step in steps]
        batches = forked(partial(material.batch, mix=course.mix), rngs)
        losses = []
        for step, (images, labels, lessons) in zip(steps, batches, strict=True):
            decoded = network.decoded(levels := network.levels(images))
            answers = *network.answer(levels, decoded), images, labels
            orchards = (each[: course.mix.orchards] for each in answers)
            error = loss(*answers) + course.overlap * (1 - overlap(*orchards))
            network.zero_grad()
            imitation.zero_grad()
            (error + course.imitation * imitation(decoded, lessons)).backward()
            for optimiser, rate in zip(optimisers, course.rates, strict=True):
                optimiser.param_groups[0]["lr"] = rate * course.pace(step)
                optimiser.step()
            losses.append(error.item())
        checkpoint.write_bytes(to_weights(network, {}))
        print(f"step {checkpoint.stem}: loss {np.mean(losses):.4f}", flush=True)
        yield network
