"""From a folder of labelled photos to a model's file, for every method."""

import csv
import hashlib
import shutil
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path

import numpy as np

from florada.errors import FloradaError
from florada.training.dataset import list_photos
from florada.training.epochs import Epoch
from florada.training.evaluation import ACCURACY, table, trials
from florada.training.examples import Example, divide, write_whole
from florada.training.finetune import fit_bin_cnn
from florada.training.progress import Progress, tracked
from florada.training.recipe import Fitted, Job, Recipe
from florada.training.registry import named_weights
from florada.training.tuning import best_outline
from florada.vision import methods
from florada.vision.methods import DEFAULT, NO_TENSORS, WINDOW_METHODS, annotated


@dataclass(frozen=True)
class Trained:
    weights: bytes
    files: list[Path]
    split: str
    """Which photos were held out."""
    scores: list[dict]
    """Pooled on those: the new model's, then for a fine-tuned one its start's."""

    def __str__(self) -> str:
        lines = [
            f"  {row['model']}: " + ", ".join(f"{name} {row[name]:.3f}" for name in ACCURACY)
            for row in self.scores
        ]
        if self.scores[0]["iou"] < self.scores[-1]["iou"]:
            lines.append("It does worse than before: check that every flower is labelled.")
        wrote = f"Wrote {', '.join(map(str, self.files))}"
        return "\n".join([f"Held out {self.split}", *lines, wrote])


def train(folder: Path, method: str, out: Path, recipe: Recipe, progress: Progress) -> Trained:
    """Write the model to `out`, and its curves beside it.

    Work in progress is kept in `<out>.unfinished`, where the same call finds it again.
    """
    _check(method, out, recipe)
    photos = tracked(list_photos(folder), "Reading", progress)
    data = divide([Example.read(photo, recipe.flower_size) for photo in photos], recipe.split)
    work = out.with_name(f"{out.name}.unfinished")
    work.mkdir(parents=True, exist_ok=True)
    job = Job(data, recipe, work, work, progress)
    fitted = fit(method, replace(job, checkpoint=work / f"{fingerprint(method, job)}.safetensors"))

    compared = {method: fitted.weights}
    if method == DEFAULT:
        start = recipe.start
        compared["before training"] = start if isinstance(start, bytes) else named_weights(DEFAULT)
    models = {name: methods.load(weights, recipe.device) for name, weights in compared.items()}
    held_out = tracked([each.photo for each in data.held_out], "Scoring", progress)
    tried = trials(held_out, models, recipe.flower_size)
    scores = table(result for trial in tried for result in trial.results)
    weights = annotated(
        fitted.weights,
        method=method,
        origin=f"Trained on {len(data.training)} photos, seed {recipe.seed}",
        held_out=data.description,
        **{name: f"{scores[0][name]:.3g}" for name in ACCURACY},
    )
    write_whole(out, weights)
    curves = write_curves(fitted.curves, out) if fitted.curves else []
    shutil.rmtree(work)
    return Trained(weights, [out, *curves], data.description, scores)


def fit(method: str, job: Job) -> Fitted:
    """The paper's methods are imported only to be used, as their libraries take seconds."""
    if method in WINDOW_METHODS:
        from florada.training.paper_cnn import fit_network, tune_network

        network, curves = fit_network(job)
        return Fitted(tune_network(job, network)[method], curves)
    if method == "spmg":
        from florada.training.svm import fit_spmg

        return fit_spmg(job)
    return {DEFAULT: fit_bin_cnn, "otsu": _fit_otsu}[method](job)


def _fit_otsu(job: Job) -> Fitted:
    """All that there is to learn is which channel to threshold."""
    everywhere = [np.ones(each.truth.shape, np.float32) for each in job.data.training]
    channel, _ = best_outline(everywhere, job.data.training, np.zeros(1))
    return Fitted(annotated(NO_TENSORS, method="otsu", channel=channel))


def fingerprint(method: str, job: Job) -> str:
    """It changes with anything that makes a checkpoint another run's."""
    recipe, data = job.recipe, job.data
    settings = method in WINDOW_METHODS, recipe.frozen, recipe.samples, recipe.seed
    digest = hashlib.sha256(repr((settings, len(data.training))).encode())
    digest.update(recipe.start if isinstance(recipe.start, bytes) else recipe.start.encode())
    for example in data.training + data.held_out:
        digest.update(example.image.tobytes() + example.truth.tobytes())
    return digest.hexdigest()


def write_curves(curves: list[Epoch], model: Path) -> list[Path]:
    from florada.training.figures import draw_curves

    numbers, picture = model.with_suffix(".curves.csv"), model.with_suffix(".curves.png")
    with numbers.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["epoch", *(field.name for field in fields(Epoch))])
        writer.writerows([number, *astuple(epoch)] for number, epoch in enumerate(curves, 1))
    draw_curves(curves, picture)
    return [numbers, picture]


def _check(method: str, out: Path, recipe: Recipe) -> None:
    if out.suffix != ".safetensors" or out.is_dir():
        raise FloradaError(f"--out is {out}: name a file that ends in .safetensors")
    takers: tuple[str, ...] = (method,)
    if isinstance(recipe.start, bytes):
        methods.load(recipe.start, "cpu")
        start = methods.method_of(recipe.start)
        takers = WINDOW_METHODS if start in WINDOW_METHODS else (DEFAULT,) * (start == DEFAULT)
    elif recipe.start == "gaussian":
        takers = WINDOW_METHODS
    if method not in takers:
        raise FloradaError(f"{method} cannot begin from that --start: leave the option out")
