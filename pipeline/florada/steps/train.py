"""What a workspace adds to training and scoring: its labels, and its store of models."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from florada.errors import FloradaError
from florada.steps.labels import export_labels
from florada.steps.models import add_model
from florada.steps.workspace import Workspace
from florada.training.progress import Progress
from florada.training.recipe import Recipe

if TYPE_CHECKING:
    from florada.training.train import Trained


@contextmanager
def own_labels(workspace: Workspace) -> Iterator[Path]:
    """A passing folder with the frames that were labelled in the page."""
    with TemporaryDirectory() as folder:
        if not export_labels(workspace, Path(folder)):
            raise FloradaError(
                "no frames are labelled: label some in the page, or give a folder with "
                "images/ and masks/"
            )
        yield Path(folder)


def own_flower_size(workspace: Workspace) -> float | None:
    """The cameras' `flower_size`, if they all have the same."""
    sizes = {camera.flower_size for _, camera in workspace.settings.select()}
    return sizes.pop() if len(sizes) == 1 else None


def train_model(
    workspace: Workspace,
    folder: Path | None,
    method: str,
    out: Path,
    recipe: Recipe,
    progress: Progress,
) -> tuple[str, "Trained"]:
    """Train on a folder, or else on the workspace's labels, and store the model. Gives its id."""
    if not folder:
        recipe = replace(recipe, flower_size=recipe.flower_size or own_flower_size(workspace))
    with nullcontext(folder) if folder else own_labels(workspace) as photos:
        from florada.training.train import train

        trained = train(photos, method, out, recipe, progress)
    return add_model(workspace, trained.weights, "trained"), trained
