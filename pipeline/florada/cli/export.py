"""The command that writes the results as CSV files."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from florada.cli import options
from florada.cli.output import say, write_csv
from florada.cli.servers import started

if TYPE_CHECKING:
    from florada.steps.export import Table


def export(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("export"),
    first: options.First = None,
    last: options.Last = None,
    site: options.SiteName = None,
    cameras: options.CameraNames = None,
) -> None:
    """Write CSV files of frames, days and events, and each camera's days in PhenoCam's format."""
    from florada.steps.export import tables
    from florada.steps.workspace import Selection

    selection = Selection(site, cameras or (), first or date.min, last or date.max)
    for table in tables(started(), selection):
        _write(table, out / table.path)
        say(str(out / table.path))


def _write(table: "Table", path: Path) -> None:
    """A file that is cut short must not pass for a whole one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(table.preamble)
            write_csv(table.header, table.rows, file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
