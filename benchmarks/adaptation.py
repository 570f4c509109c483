"""Adapt on the first week of a real camera, and score on its later days and on real blossom.

Run as `python benchmarks/adaptation.py DATA [WEIGHTS]`.
"""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from florada.cli.output import print_table
from florada.training import card, photos
from florada.training.adapt import adapt
from florada.training.crops import crop, paste, pick
from florada.training.pictures import DOUBTFUL, Labelled, Picture, colours, labelled
from florada.training.scores import Scores, score
from florada.vision.segmenter import BUNDLED, FLOWER_SIZE, Segmenter, load, working_image

WEEK = 7
IN_FLOWER = np.s_[810:950, 460:610]
"""Where the frames' one white flower head sways. Model-labelled."""


def pasted(frames: Iterable[Path], orchards: Iterable[Path], count: int = 600) -> list[Labelled]:
    """Pieces of the frames, each with one of the orchards' blossoms at a coffee cluster's size."""
    rng = np.random.default_rng(0)
    grounds = [Picture(labelled(working_image(photos.read(file)))) for file in frames]
    labels = map(photos.read_labelled, orchards)
    blossoms = [each for image, mask in labels for each in photos.blossoms(rng, image, mask)]
    return [paste(rng, crop(rng, pick(rng, grounds)), pick(rng, blossoms)) for _ in range(count)]


def recall(segmenter: Segmenter, pieces: list[Labelled]) -> float:
    masks = (segmenter.segment(colours(each), FLOWER_SIZE) for each in pieces)
    return sum(map(score, masks, (each[..., 3] > DOUBTFUL for each in pieces)), Scores()).recall


def coverages(segmenter: Segmenter, files: list[Path]) -> list[float]:
    """Per cent: the median frame, the worst, and the worst without the flower."""
    masks = np.stack([segmenter.segment(photos.read(file)) for file in files])
    whole = 100 * masks.mean((1, 2))
    masks[:, *IN_FLOWER] = False
    return [np.median(whole), whole.max(), 100 * masks.mean((1, 2)).max()]


def main(data: Path, weights: Annotated[Path, typer.Argument()] = BUNDLED) -> None:
    days = sorted((data / "series/sunny-grass").glob("*.jpg"))
    orchards = sorted((data / "blossom/test/images").glob("*.jpg"))
    began = time.process_time()
    result = adapt(weights.read_bytes(), map(photos.read, days[:WEEK]))
    print(f"Adapting took {time.process_time() - began:.0f} s of processor time.")

    both = [load(each, "cpu") for each in (weights.read_bytes(), result.weights)]
    median, worst, flowerless = zip(*(coverages(each, days[WEEK:]) for each in both), strict=True)
    pieces = pasted(days[WEEK:], orchards)
    rows = {
        "Coverage of the later days, median %": median,
        "Coverage of the later days, worst %": worst,
        "The same without their one white flower": flowerless,
        "Recall on rendered clusters, as reported": [result.recall_before, result.recall_after],
        "Recall on blossom/test": [card.blossom(each, orchards)["recall"] for each in both],
        "Recall on its blossoms, pasted": [recall(each, pieces) for each in both],
        "Coffee clusters found": [card.coffee(each, data, "as taken")["clusters"] for each in both],
    }
    lines = [[name, *(f"{value:.3g}" for value in pair)] for name, pair in rows.items()]
    print_table(["", "before", "after"], lines)


if __name__ == "__main__":
    typer.run(main)
