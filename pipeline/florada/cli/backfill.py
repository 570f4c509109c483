"""The command that stores and measures past days."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from florada.cli import options
from florada.cli.output import complain, plural, progress_bars, say
from florada.cli.servers import started
from florada.errors import FloradaError

if TYPE_CHECKING:
    from florada.steps.plan import Tally
    from florada.steps.workspace import Selection, Workspace

DAG = "florada_archive"


def backfill(
    first: options.First = None,
    last: options.Last = None,
    site: options.SiteName = None,
    cameras: options.CameraNames = None,
    local: Annotated[bool, typer.Option("--local", help="Work here, without Airflow.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the work.")] = False,
    retry_crashed: Annotated[
        bool, typer.Option("--retry-crashed", help="Also measure the frames that crashed before.")
    ] = False,
    stop: Annotated[
        bool, typer.Option("--stop", help="Only stop the backfills that Airflow runs.")
    ] = False,
) -> None:
    """Store and measure the frames of past days, and find their flowerings."""
    from florada.steps.plan import forget_crashes, rehearse
    from florada.steps.workspace import Selection, Workspace

    if stop:
        airflow = started(with_airflow=True).airflow
        stopped = airflow.stop(DAG) + airflow.cancel_backfills(tag="florada")
        say(f"Stopped {plural(stopped, 'backfill')}. Live runs still measure what is stored.")
        return
    selection = Selection(site, cameras or (), first or date.min, last or date.max)
    if not Workspace().settings.select(selection.site, selection.cameras):
        raise FloradaError("florada.toml has no cameras: add one under [[sites.cameras]]")
    workspace = started(with_airflow=not (local or dry_run))
    if dry_run:
        for line in rehearse(workspace, selection):
            say(line)
        return
    if retry_crashed:
        forget_crashes(workspace, selection)
    fill(workspace, selection, local=local)


def fill(workspace: "Workspace", selection: "Selection", *, local: bool) -> None:
    from florada.steps.plan import empty_sources, tally
    from florada.steps.register import register_sites

    register_sites(workspace)
    before, began = tally(workspace, selection), time.time()
    with _showing_progress(workspace, selection):
        problems = (_here if local else _through_airflow)(workspace, selection)
    _sum_up(before, tally(workspace, selection), time.time() - began)
    for camera in empty_sources(workspace, selection):
        complain(f"Warning: {camera}: its source holds no pictures: is it mounted?")
    for problem in problems:
        complain(f"Error: {problem}")
    if problems:
        raise typer.Exit(1)


def _here(workspace: "Workspace", selection: "Selection") -> list[str]:
    from florada.steps.ingest import ingest
    from florada.steps.measure import measure
    from florada.steps.summarise import summarise

    try:
        problems = ingest(workspace, selection).problems + measure(workspace, selection).problems
        summarise(workspace)
    except KeyboardInterrupt:
        complain("Stopped. What was finished is kept, and the same command does the rest.")
        raise
    return problems


def _through_airflow(workspace: "Workspace", selection: "Selection") -> list[str]:
    from florada.cli.runs import run_dag, selection_form

    try:
        return run_dag(workspace, DAG, selection_form(selection))
    except KeyboardInterrupt:
        complain("From here, this stops it: florada backfill --stop")
        raise


@contextmanager
def _showing_progress(workspace: "Workspace", selection: "Selection") -> Iterator[None]:
    """The database knows how far the work is, whichever process does it."""
    from sqlalchemy.exc import DBAPIError

    from florada.steps.plan import tally

    bars, finished = progress_bars(), threading.Event()
    storing, measuring = (
        bars.add_task("Storing", total=None),
        bars.add_task("Measuring", total=None),
    )

    def refresh() -> float:
        began = time.monotonic()
        with suppress(DBAPIError):  # The work itself reports that.
            now = tally(workspace, selection)
            total = now.frames + now.unread or None
            bars.update(storing, completed=now.frames, total=total)
            bars.update(measuring, completed=now.frames - now.pending, total=total)
        return time.monotonic() - began

    def watch() -> None:
        while not finished.wait(max(1, 50 * refresh())):
            pass

    with bars:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()
        refresh()


def _sum_up(before: "Tally", after: "Tally", seconds: float) -> None:
    new = max(after.frames - before.frames, 0)
    say(
        f"{plural(after.frames, 'frame')} in these days, {new:,} of them new; "
        f"{after.frames - after.pending:,} measured. It took {seconds:.0f} s."
    )
    if left := after.other_days + after.unread:
        say(f"Left for a backfill of other days: {plural(left, 'file')}.")
    elif not after.frames:
        say("To see what the sources hold: florada check")
    reasons = 'For the reasons: florada sql "SELECT * FROM rejected_files"'
    if after.rejected:
        say(f"{plural(after.rejected, 'file')} rejected. {reasons}")
    if after.crashed:
        say(f"{plural(after.crashed, 'frame')} crashed when measured. {reasons}")
