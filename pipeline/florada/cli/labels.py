"""The labels made in the page, as files."""

from pathlib import Path
from typing import Annotated

import typer

from florada.cli.output import plural, say
from florada.cli.servers import started
from florada.errors import FloradaError


def labels(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Export the frames labelled in the Flowering page, as images/ and masks/."""
    from florada.steps.labels import export_labels

    if not (count := export_labels(started(), folder)):
        raise FloradaError("no frame is labelled: run florada up, and open Flowering, then Label")
    say(f"Wrote {plural(count, 'labelled frame')} to {folder}")
