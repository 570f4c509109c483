"""The paper's schedule, in a loop that goes on from its checkpoint after an interruption."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.random import Generator

from florada.errors import FloradaError
from florada.training.examples import write_whole
from florada.training.progress import Progress

GAIN = 0.01
"""Held-out error has levelled off when neither it nor the loss beats its best by this share."""
MOST_DROPS = 3
"""At a thousandth of the first rate nothing more is learnt, and training ends."""

Figures = tuple[float, float]
"""A loss, and an error from 0 to 1."""


@dataclass(frozen=True)
class Epoch:
    rate: float
    loss: float
    error: float
    held_out_loss: float
    held_out_error: float


def drops(curves: list[Epoch]) -> int:
    """How many times the rate has been divided by ten."""
    figures = np.array([(each.held_out_loss, each.held_out_error) for each in curves])
    best = np.minimum.accumulate(figures.reshape(-1, 2))
    return int((best[1:] >= (1 - GAIN) * best[:-1]).all(axis=1).sum())


def run_epochs(
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    learn: Callable[[Generator], Figures],
    validate: Callable[[], Figures],
    *,
    epochs: int,
    seed: int,
    checkpoint: Path,
    progress: Progress,
) -> list[Epoch]:
    """Each epoch has its own seed, so a resumed run ends with the weights of an unbroken one."""
    # Gradients of confident answers underflow, and denormal arithmetic is slow.
    torch.set_flush_denormal(True)
    curves = _restore(checkpoint, network, optimiser) if checkpoint.exists() else []
    while len(curves) < epochs and drops(curves) < MOST_DROPS:
        progress("Epochs", len(curves), epochs)
        rng = np.random.default_rng([seed, len(curves), 1])
        torch.manual_seed(rng.integers(2**63))
        rate = optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] / 10 ** drops(curves)
        network.train()
        figures = learn(rng)
        network.eval()
        with torch.no_grad():
            curves.append(Epoch(rate, *figures, *validate()))
        if not np.isfinite(astuple(curves[-1])).all():
            raise FloradaError("training diverged: try another --seed or --start")
        _save(checkpoint, network, optimiser, curves)
    progress("Epochs", len(curves), len(curves))
    network.eval()
    return curves


def _save(
    file: Path, network: torch.nn.Module, optimiser: torch.optim.Optimizer, curves: list[Epoch]
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": tensor for name, tensor in state.items()}
    tensors["curves/"] = torch.tensor([astuple(each) for each in curves], dtype=torch.float64)
    plain = {name: tensor.contiguous().cpu() for name, tensor in tensors.items()}
    write_whole(file, safetensors.torch.save(plain))


def _restore(file: Path, network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> list[Epoch]:
    parts: dict[str, dict[str, torch.Tensor]] = {}
    for key, tensor in safetensors.torch.load(file.read_bytes()).items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = tensor
    network.load_state_dict(parts.pop("network"))
    curves = [Epoch(*row) for row in parts.pop("curves")[""].tolist()]
    state = {int(number): tensors for number, tensors in parts.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return curves
