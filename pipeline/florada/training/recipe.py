"""What every method's training takes and gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from florada.training.examples import Division, Split
from florada.training.progress import Progress
from florada.vision.segmenter import Device

if TYPE_CHECKING:
    from florada.training.epochs import Epoch

STARTS = ("pretrained", "gaussian")


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of Wei et al. (2020), where they give one."""

    start: str | bytes = "pretrained"
    """One of `STARTS`, or the weights of a model to go on from."""
    epochs: int = 100
    frozen: int = 0
    """How many of VGG's five convolution groups are left as they start."""
    samples: int = 21_087
    """The most windows or patches to learn from."""
    stride: int = 31
    split: Split | None = None
    flower_size: float | None = None
    """A typical cluster's width in the photos' pixels."""
    seed: int = 0
    device: Device = "auto"


@dataclass(frozen=True)
class Job:
    data: Division
    recipe: Recipe
    cache: Path
    """A folder for superpixels."""
    checkpoint: Path
    progress: Progress


@dataclass(frozen=True)
class Fitted:
    weights: bytes
    curves: list["Epoch"] = field(default_factory=list)
