"""Train every method on DATA/train, score it on DATA/test, and print one table.

Run as `python benchmarks/paper.py DATA`. Models and scores are kept in `--work`, so a second run
does only what is missing, such as the rows of new bundled weights.
"""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated

import cv2
import typer

from florada.cli.output import complain, print_table
from florada.training.dataset import list_photos
from florada.training.evaluation import ACCURACY, table, trials
from florada.training.examples import Example, divide, write_whole
from florada.training.paper_cnn import fit_network, tune_network
from florada.training.recipe import Job, Recipe
from florada.training.registry import named_weights
from florada.training.train import fit, write_curves
from florada.vision import vgg
from florada.vision.methods import WINDOW_METHODS, load
from florada.vision.segmenter import metadata

SETTINGS = ("channel", "threshold", "penalty", "sharpness")


def digest(weights: bytes) -> str:
    return hashlib.sha256(weights).hexdigest()[:12]


def report(stage: str, done: int, total: int) -> None:
    if done == total or stage == "Epochs":
        complain(f"{time.process_time():5.0f} s  {stage} {done} of {total}")


def main(
    data: Path,
    work: Path = Path("build/paper"),
    epochs: int = 6,
    frozen: int = 2,
    samples: int = 10_000,
    start: str = "pretrained",
    strides: Annotated[list[int] | None, typer.Option("--stride", help="Default: 31, 21.")] = None,
) -> None:
    cv2.setNumThreads(1)
    recipe = Recipe(start, epochs, frozen, samples)
    folder = work / f"{start}-{epochs}-{frozen}-{samples}"

    @cache
    def job(name: str) -> Job:
        examples = [Example.read(photo) for photo in list_photos(data / "train")]
        checkpoint = folder / f"{name}.checkpoint"
        return Job(divide(examples, "day"), recipe, work / "superpixels", checkpoint, report)

    def kept(name: str, make: Callable[[], bytes]) -> bytes:
        if not (file := folder / name).exists():
            began = time.process_time()
            write_whole(file, make())
            complain(f"{name} took {time.process_time() - began:.0f} s of one core")
        return file.read_bytes()

    def model(method: str, name: str) -> bytes:
        return kept(f"{name}.safetensors", lambda: fit(method, job(name)).weights)

    def network() -> bytes:
        trained, curves = fit_network(job("vgg"))
        write_curves(curves, folder / "vgg.safetensors")
        return vgg.to_weights(trained)

    def window_models(stride: int) -> dict[str, bytes]:
        """The paper's CNN and its Bin+CNN are one network, tuned in one pass."""

        @cache
        def tuned() -> dict[str, bytes]:
            shared = vgg.from_weights(kept("vgg.safetensors", network))
            return tune_network(replace(job("vgg"), recipe=replace(recipe, stride=stride)), shared)

        return {
            method: kept(f"{method}-{stride}.safetensors", lambda method=method: tuned()[method])
            for method in WINDOW_METHODS
        }

    def scores(weights: bytes) -> bytes:
        each = trials(list_photos(data / "test"), {"": load(weights, "cpu")})
        return json.dumps(table(result for trial in each for result in trial.results)[0]).encode()

    def row(name: str, weights: bytes) -> list[str]:
        figures = json.loads(kept(f"{digest(weights)}.json", lambda: scores(weights)))
        notes = metadata(weights)
        return [
            name,
            *(f"{figures[score]:.2f}" for score in ACCURACY),
            f"{figures['coverage_error']:.2%}",
            f"{figures['seconds']:.3g}",
            ", ".join(f"{setting} {notes[setting]}" for setting in SETTINGS if setting in notes),
        ]

    rows = [row("otsu", named_weights("otsu")), row("otsu, tuned", model("otsu", "otsu"))]
    rows.append(row("spmg", model("spmg", "spmg")))
    for stride in strides or [31, 21]:
        for method, weights in window_models(stride).items():
            rows.append(row(f"{method}, stride {stride}", weights))
    bundled = named_weights("bin-cnn")
    rows.append(row("bin-cnn, bundled", bundled))
    rows.append(row("bin-cnn, fine-tuned", model("bin-cnn", f"bin-cnn-{digest(bundled)}")))
    print_table(["method", *ACCURACY, "coverage error", "seconds a frame", "tuned to"], rows)
    complain(f"This run took {time.process_time():.0f} s of one core.")


if __name__ == "__main__":
    typer.run(main)
