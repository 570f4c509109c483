"""The report for a grower."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from florada.cli import options
from florada.cli.output import plural, say
from florada.cli.servers import started
from florada.errors import FloradaError


def report(
    out: Annotated[Path, typer.Option("--out", help="The file to write.")] = Path("report.html"),
    site: options.SiteName = None,
    first: options.First = None,
    last: options.Last = None,
) -> None:
    """Write the events, charts and peak photos as one HTML file that opens offline."""
    from florada.steps.report import report_contents
    from florada.steps.workspace import Selection
    from florada.web.report import render_report

    selection = Selection(site, (), first or date.min, last or date.max)
    if not (parts := report_contents(started(), selection)):
        raise FloradaError("there are no frames to report on: check the dates, or florada backfill")
    out.parent.mkdir(parents=True, exist_ok=True)
    size = out.write_bytes(render_report(parts).encode())
    flowerings = plural(sum(len(part["events"]) for part in parts), "flowering")
    say(f"Wrote {out}: {flowerings}, {size / 1e6:.1f} MB")
