"""The command that scores models against labelled photos."""

from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from florada.cli import learning, options
from florada.cli.output import as_table, complain, print_table, progress_bars, write_csv
from florada.cli.servers import started
from florada.errors import FloradaError

if TYPE_CHECKING:
    from florada.training.evaluation import Result, Trial

TABLES = {
    "pooled": [],
    "by-image": ["image"],
    "by-depression": ["depression"],
    "by-lighting": ["lighting"],
    "by-depression-and-lighting": ["depression", "lighting"],
}


class By(StrEnum):
    image = "image"
    depression = "depression"
    lighting = "lighting"


def evaluate(
    folder: learning.LabelledFolder = None,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="MODEL",
            help="May be repeated. Default: bin-cnn, or with no DIR the models in use.",
        ),
    ] = None,
    by: Annotated[
        list[By] | None, typer.Option(help="A row for each of these. May be repeated.")
    ] = None,
    csv: options.Csv = False,
    out: Annotated[
        Path | None, typer.Option(help="A folder for every table, and a picture of each photo.")
    ] = None,
    feature_maps: Annotated[
        bool, typer.Option("--feature-maps", help="Also draw VGG's third convolution group.")
    ] = False,
    flower_size: learning.FlowerSize = None,
    device: learning.Device = "auto",
) -> None:
    """Score models side by side on labelled photos, with their pixels pooled."""
    from florada.training.dataset import list_photos
    from florada.training.evaluation import table, trials
    from florada.vision.methods import DEFAULT, WINDOW_METHODS, load, method_of

    if not folder:
        from florada.steps.models import list_models
        from florada.steps.train import own_flower_size, own_labels

        workspace = started()
        names = names or [model.id for model in list_models(workspace) if model.cameras]
        flower_size = flower_size or own_flower_size(workspace)
    with nullcontext(folder) if folder else own_labels(workspace) as labelled:
        photos = list_photos(labelled)
        weights = {name: learning.weights_named(name) for name in names or [DEFAULT]}
        models = {name: load(each, device) for name, each in weights.items()}
        windowed = [models[name] for name in models if method_of(weights[name]) in WINDOW_METHODS]
        if feature_maps and not (out and windowed):
            raise FloradaError("--feature-maps needs --out, and a paper-cnn or paper-bin-cnn model")
        results = []
        with progress_bars() as bars:
            for trial in trials(bars.track(photos, description="Scoring"), models, flower_size):
                results += trial.results
                if out:
                    _draw(trial, out, windowed[0] if feature_maps else None, flower_size)
    if out:
        _write_tables(results, out)
        complain(f"The tables and pictures are in {out}")
    grouping = [each.value for each in dict.fromkeys(by or [])]
    rows = table(results, grouping)
    if csv:
        write_csv(*as_table(rows))
    else:
        header = list(dict.fromkeys([*grouping, *rows[0]]))
        print_table(header, [[_rounded(name, row[name]) for name in header] for row in rows])


def _rounded(name: str, value: object) -> object:
    if "coverage" in name:
        return f"{value:.3%}"
    return f"{value:.3f}" if isinstance(value, float) and name != "depression" else value


def _draw(trial: "Trial", out: Path, vgg: Any, flower_size: float | None) -> None:
    from florada.training.figures import draw_feature_maps, draw_trial
    from florada.vision.segmenter import working_image

    draw_trial(trial, out / "pictures" / f"{trial.photo.name}.png")
    if vgg:
        maps = vgg.feature_maps(working_image(trial.image, flower_size))
        draw_feature_maps(maps, out / "feature-maps" / f"{trial.photo.name}.png")


def _write_tables(results: list["Result"], out: Path) -> None:
    from florada.training.evaluation import table

    for name, grouping in TABLES.items():
        path = out / f"{name}.csv"
        with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
            write_csv(*as_table(table(results, grouping)), file)
