"""The command that trains a model of any method."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from florada.cli import learning
from florada.cli.output import complain, say, say_lines
from florada.cli.servers import started

Method = Literal["bin-cnn", "otsu", "paper-cnn", "paper-bin-cnn", "spmg"]


def train(
    folder: learning.LabelledFolder = None,
    method: Annotated[Method, typer.Option(help="bin-cnn fine-tunes the default.")] = "bin-cnn",
    out: Annotated[
        Path | None, typer.Option(help="The model's file. Default: <method>.safetensors.")
    ] = None,
    split: Annotated[
        Literal["day", "camera"] | None,
        typer.Option(help="What to hold out by. Default: day, or camera if there is one day."),
    ] = None,
    start: Annotated[
        str, typer.Option(help="pretrained, gaussian (VGG only), or a model to go on from.")
    ] = "pretrained",
    epochs: Annotated[int, typer.Option(min=0, help="At most. 0 only tunes and scores.")] = 100,
    frozen: Annotated[
        int, typer.Option(min=0, max=5, help="VGG groups to leave as they start: quicker.")
    ] = 0,
    samples: Annotated[
        int, typer.Option(min=100, help="The most windows (VGG) or patches (SPMG) to learn from.")
    ] = 21_087,
    stride: Annotated[int, typer.Option(min=1, max=31, help="Pixels between windows.")] = 31,
    flower_size: learning.FlowerSize = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    device: learning.Device = "auto",
) -> None:
    """Train a model on labelled photos. If it is stopped, the same command goes on."""
    from florada.steps.train import train_model
    from florada.training.recipe import STARTS, Recipe

    first = start if start in STARTS else learning.weights_named(start)
    recipe = Recipe(first, epochs, frozen, samples, stride, split, flower_size, seed, device)
    out = out or Path(f"{method}.safetensors")
    workspace = started() if learning.in_workspace() or not folder else None
    try:
        with learning.showing_stages() as progress:
            if workspace:
                model, trained = train_model(workspace, folder, method, out, recipe, progress)
            elif folder:
                from florada.training.train import train as train_folder

                trained = train_folder(folder, method, out, recipe, progress)
    except KeyboardInterrupt:
        complain("Stopped. The same command goes on from the last finished epoch.")
        raise
    say_lines(trained)
    if workspace:
        say(f"Stored as {model}. To measure with it: florada models --activate {model}")
