"""The model card's scores: `python -m florada.training.card DATA [WEIGHTS]`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from florada.training.photos import FOLIAGE, blossom_files, foliage_files, read, read_labelled
from florada.training.pictures import scaled
from florada.training.scores import Scores, score
from florada.vision.arrays import Image
from florada.vision.segmenter import BUNDLED, Segmenter, load

Figures = dict[str, float]

FLOWER_FREE = (
    "coffee/flower-free",
    "series/sunny-grass",
    "series/alpine-drift",
    "series/trail-camera",
    "odd-files",
)


def _tinted(image: Image, warmth: float) -> Image:
    return (image * np.array([1 + warmth, 1, 1 - warmth])).clip(0, 255).astype(np.uint8)


VARIANTS: dict[str, Callable[[Image], np.ndarray]] = {
    "as taken": lambda image: image,
    "half size": lambda image: scaled(image, 1 / 2),
    "third size": lambda image: scaled(image, 1 / 3),
    "sharpened": lambda image: cv2.addWeighted(image, 2, cv2.GaussianBlur(image, (0, 0), 2), -1, 0),
    "warm": lambda image: _tinted(image, 0.12),
    "cool": lambda image: _tinted(image, -0.12),
}


def false_coverage(segmenter: Segmenter, files: Iterable[Path]) -> Figures:
    """Coverage of flower-free photos, in per cent."""
    coverages = [100 * segmenter.segment(read(file)).mean() for file in files]
    return {"photos": len(coverages), "median %": np.median(coverages), "worst %": max(coverages)}


def blossom(segmenter: Segmenter, files: Iterable[Path]) -> Figures:
    """Pooled pixel scores, and the median photo's relative error of coverage."""
    each = [score(segmenter.segment(image), truth) for image, truth in map(read_labelled, files)]
    pooled = sum(each, Scores())
    errors = [abs(one.false - one.missed) / (one.found + one.missed) for one in each]
    figures = {name: getattr(pooled, name) for name in ("precision", "recall", "f1", "iou")}
    return figures | {"coverage error": np.median(errors)}


def coffee(segmenter: Segmenter, data: Path, variant: str) -> Figures:
    """How many marked circles are more than half covered, and the coverage well away from them."""
    folder = data / "coffee/flowering"
    photo = read(folder / "flor.jpg")
    circles = np.loadtxt(folder / "flor_clusters.csv", delimiter=",", skiprows=1, usecols=(0, 1, 2))
    found = segmenter.segment(VARIANTS[variant](photo)).astype(np.uint8)
    mask = cv2.resize(found, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    rows, columns = np.indices(mask.shape)
    radii = np.array([np.hypot(columns - x, rows - y) / radius for x, y, radius in circles])
    return {
        "clusters": sum(mask[distance <= 1].mean() > 0.5 for distance in radii),
        "elsewhere %": 100 * mask[radii.min(axis=0) > 1.5].mean(),
    }


def validation_scores(segmenter: Segmenter, data: Path) -> dict[str, Figures]:
    """Scores on the training photos that the recipe keeps back."""
    return {"blossom, kept back": blossom(segmenter, blossom_files(data, validation=True))} | {
        f"{folder}, kept back": false_coverage(segmenter, foliage_files(data / folder, True))
        for folder in FOLIAGE
    }


def unseen_scores(segmenter: Segmenter, data: Path) -> dict[str, Figures]:
    """Scores on the test photos."""
    return (
        {"blossom/test": blossom(segmenter, (data / "blossom/test/images").glob("*.jpg"))}
        | {f"coffee/flowering, {name}": coffee(segmenter, data, name) for name in VARIANTS}
        | {
            folder: false_coverage(segmenter, (data / folder).glob("*.[jJ][pP][gG]"))
            for folder in FLOWER_FREE
        }
    )


def describe(scores: dict[str, Figures]) -> dict[str, str]:
    return {
        name: ", ".join(f"{label} {value:.3g}" for label, value in figures.items())
        for name, figures in scores.items()
    }


def main(data: Path, weights: Annotated[Path, typer.Argument()] = BUNDLED) -> None:
    """Score WEIGHTS on the photos in DATA that training never sees."""
    segmenter = load(weights.read_bytes())
    scores = validation_scores(segmenter, data) | unseen_scores(segmenter, data)
    for name, line in describe(scores).items():
        print(f"{name:36}{line}")


if __name__ == "__main__":
    typer.run(main)
