"""Scoring models against labelled photos, in the paper's tables."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from florada.training.dataset import Photo
from florada.training.scores import Scores, score
from florada.vision.arrays import Image, Mask
from florada.vision.examine import View, examine
from florada.vision.segmenter import Segmenter

ACCURACY = ("precision", "recall", "f1", "iou")
FIGURES = (*ACCURACY, "coverage", "true_coverage", "coverage_error", "seconds", "images")


@dataclass(frozen=True)
class Result:
    """One model on one photo."""

    model: str
    image: str
    depression: float | None
    lighting: str | None
    scores: Scores
    pixels: int
    seconds: float
    """Processor time, without decoding."""


@dataclass(frozen=True)
class Trial:
    """Every model on one photo."""

    photo: Photo
    image: Image
    truth: Mask
    masks: dict[str, Mask]
    results: list[Result]


def trials(
    photos: Iterable[Photo], models: Mapping[str, Segmenter], flower_size: float | None = None
) -> Iterator[Trial]:
    """A photo whose lighting is not listed is classed as the pipeline would class it."""
    for photo in photos:
        image, truth = photo.read()
        lighting = photo.lighting or examine(image, View()).lighting
        masks, results = {}, []
        for name, segmenter in models.items():
            began = time.process_time()
            masks[name] = segmenter.segment(image, flower_size)
            seconds = time.process_time() - began
            scores = score(masks[name], truth)
            results.append(
                Result(name, photo.name, photo.depression, lighting, scores, truth.size, seconds)
            )
        yield Trial(photo, image, truth, masks, results)


def pool(results: Sequence[Result]) -> dict[str, float]:
    """The `FIGURES` of all the results' pixels together.

    A score with nothing to count is 1, as no mistake was made. `coverage_error` is the mean
    photo's difference from its true coverage, in either direction.
    """
    total = sum((each.scores for each in results), Scores())
    pixels = sum(each.pixels for each in results)
    errors = [abs(each.scores.false - each.scores.missed) / each.pixels for each in results]
    return {name: float(np.nan_to_num(getattr(total, name), nan=1)) for name in ACCURACY} | {
        "coverage": (total.found + total.false) / pixels,
        "true_coverage": (total.found + total.missed) / pixels,
        "coverage_error": float(np.mean(errors)),
        "seconds": float(np.mean([each.seconds for each in results])),
        "images": len(results),
    }


def table(results: Iterable[Result], by: Sequence[str] = ()) -> list[dict[str, Any]]:
    """A row for each model and each combination of `by`: image, depression or lighting."""
    groups: dict[tuple, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        groups[tuple(getattr(result, name) for name in by)][result.model].append(result)
    return [
        {"model": model, **pool(members), **dict(zip(by, key, strict=True))}
        for key in sorted(groups, key=lambda key: [(each is None, each) for each in key])
        for model, members in groups[key].items()
    ]
