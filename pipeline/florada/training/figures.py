"""The paper's figures: training curves, results side by side, and feature maps."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from florada.training.epochs import Epoch
from florada.training.evaluation import Trial, pool
from florada.training.pictures import scaled

PANEL = 800
"""Pixels along a panel's longer side."""
FEATURE_MAPS = 16


def draw_curves(curves: Sequence[Epoch], file: Path) -> None:
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    numbers = range(1, len(curves) + 1)
    for axes, name in zip(figure.subplots(1, 2), ("loss", "error"), strict=True):
        axes.plot(numbers, [getattr(each, name) for each in curves], "o-", label="training")
        held_out = [getattr(each, f"held_out_{name}") for each in curves]
        axes.plot(numbers, held_out, "s--", label="held out")
        axes.set(xlabel="epoch", ylabel=name, ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend()
    figure.savefig(file)


def draw_trial(trial: Trial, file: Path) -> None:
    """The image, the truth and each model's mask."""
    panels = {"image": trial.image, "truth": trial.truth * np.uint8(255)}
    for result in trial.results:
        title = f"{Path(result.model).name}, IoU {pool([result])['iou']:.2f}"
        panels[f"{len(panels) - 1}. {title}"] = trial.masks[result.model] * np.uint8(255)
    _draw_panels(panels, len(panels) if len(panels) < 5 else 3, file)


def draw_feature_maps(maps: NDArray[np.float32], file: Path) -> None:
    """The channels that vary most over the image, each from black at zero to white at its peak."""
    liveliest = np.argsort(-maps.std(axis=(1, 2)))[:FEATURE_MAPS]
    panels = {f"channel {n}": 255 * maps[n] / max(maps[n].max(), 1e-9) for n in liveliest}
    _draw_panels(panels, 4, file)


def _draw_panels(panels: Mapping[str, NDArray], columns: int, file: Path) -> None:
    shape = next(iter(panels.values())).shape[:2]
    scale, rows = min(PANEL / max(shape), 1), -(-len(panels) // columns)
    height, width = (max(side * scale / 100, 2.5) for side in shape)
    figure = Figure(figsize=(columns * width, rows * (height + 0.4)), dpi=100, layout="constrained")
    for number, (title, pixels) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.imshow(scaled(pixels, scale), cmap="gray", vmin=0, vmax=255)
        axes.set_title(title, parse_math=False)
        axes.set_axis_off()
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file)
