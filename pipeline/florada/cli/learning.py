"""What the commands that train, adapt and score models share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from florada.cli.output import progress_bars
from florada.cli.servers import started

if TYPE_CHECKING:
    from florada.training.progress import Progress

LabelledFolder = Annotated[
    Path | None,
    typer.Argument(
        metavar="[DIR]",
        help="images/, with masks/ or polygons. Default: the frames labelled in the page.",
    ),
]
FlowerSize = Annotated[
    float | None, typer.Option(min=1, help="A typical cluster's width, in pixels.")
]
Device = Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="Where networks run.")]


def in_workspace() -> bool:
    from florada.settings import FILE_NAME
    from florada.steps.workspace import Workspace

    return (Workspace().folder / FILE_NAME).exists()


def weights_named(name: str) -> bytes:
    """A built-in model or a file needs no servers; other names are the workspace's."""
    from florada.training.registry import BUILT_IN, named_weights

    if name in BUILT_IN or Path(name).is_file() or not in_workspace():
        return named_weights(name)
    from florada.steps.models import find_model, model_weights

    workspace = started()
    return model_weights(workspace, find_model(workspace, name))


@contextmanager
def showing_stages() -> Iterator["Progress"]:
    """A progress bar for each stage, which starts again when its stage does."""
    with progress_bars() as bars:
        tasks = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            elif not done:
                bars.reset(tasks[stage])
            bars.update(tasks[stage], completed=done, total=total)

        yield show
