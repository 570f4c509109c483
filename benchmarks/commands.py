"""Seconds for every command, DAG and view of the page: `python -m benchmarks.commands`.

Each column is a new workspace: three rendered cameras at 640 x 360 for 22 days, with two
flowerings, and four days of one camera labelled. Airflow's own schedules run meanwhile, as they do
for a user. `florada demo` is left out: it is rendering, `up`, `backfill` and `events` in a row.
"""

import shlex
import sys
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from playwright.sync_api import Page

from benchmarks.page import chromium, florada, logged_in
from florada.cli.runs import run_dag
from florada.settings import SHOOTING_TIMES
from florada.steps.labels import save_label
from florada.steps.views import records
from florada.steps.workspace import Workspace
from florada.synthetic.season import render_season, views
from florada.vision.region import decode_mask

FIRST, LAST = date(2017, 3, 5), date(2017, 3, 26)
LABELLED = [date(2017, 3, day) for day in (7, 8, 14, 25)]
FLOWER_FREE = "2017-03-14"
CAMERA = views(1)[1].name
FAILED = "failed"

# Each line is run as it stands; after the # is a note for the table.
STORING = [
    "--help",
    "init frames --timezone Asia/Shanghai",
    "check",
    "up # the first time",
    "backfill --dry-run",
    "backfill # runs the DAG `florada_archive`",
    "backfill # again, with nothing new",
]
DAGS = {
    "florada_site_site": {},
    "florada_arrivals": {},
    "florada_tidy": {},
    "florada_adapt": {"first": FLOWER_FREE, "last": FLOWER_FREE, "steps": 60, "activate": False},
    "florada_train": {"method": "otsu"},
}
VIEWS = ["Season", "Frame", "Compare", "Health", "Label"]
USING = [
    "status",
    "airflow version",
    "events",
    "sql 'SELECT * FROM frame_coverage' --csv",
    "connection",
    "export",
    "report",
    "check --store",
    "labels labelled",
    f"segment frames/{CAMERA} --out masks # a third of the frames",
    "evaluate labelled # 6% of the frames",
    "train labelled --epochs 1 # the same frames",
    f"adapt --flower-free {FLOWER_FREE} {FLOWER_FREE} --steps 60 --no-activate",
    "models",
    "models --activate otsu",
    "backfill --local # measures again, with `otsu`",
    "models --back",
    "down",
]
SHOWN = """() => document.querySelector("main section")
    && !document.querySelector("[aria-busy=true], .chart:not(.drawn)")"""

Job = tuple[str, Callable[[], object]]
"""A row's name, and its work, which returns what went wrong."""


def jobs(folder: Path) -> Iterator[Job]:
    """What lies between two jobs is not timed."""
    yield from (command(folder, line) for line in STORING)
    workspace = Workspace(folder)
    label(workspace)
    for dag, form in DAGS.items():
        short = [f"{field} {form[field]}" for field in ("steps", "method") if field in form]
        yield ", ".join([f"DAG `{dag}`", *short]), partial(run_dag, workspace, dag, form)
    with chromium() as browser:
        page = logged_in(browser, workspace)
        yield "Page: Season, on a first visit", partial(show, page, "Season")
        for view in VIEWS:
            page.goto("about:blank")
            yield f"Page: {view}", partial(show, page, view)
    yield from (command(folder, line) for line in USING)


def command(folder: Path, line: str) -> Job:
    words, _, note = line.partition(" # ")
    name = f"`florada {words}`" + (f" ({note})" if note else "")
    return name, partial(florada, folder, *shlex.split(words))


def label(workspace: Workspace) -> None:
    chosen = """
        SELECT frame_id, file FROM frame_coverage WHERE camera = :camera AND local_date = ANY(:days)
    """
    for frame in records(workspace, chosen, camera=CAMERA, days=LABELLED):
        truth = (workspace.folder / "frames/masks" / frame["file"]).with_suffix(".png")
        save_label(workspace, frame["frame_id"], decode_mask(truth.read_bytes()), "renderer")


def show(page: Page, view: str) -> list[str]:
    page.goto(f"/florada/#tab={view.lower()}", wait_until="commit")
    page.wait_for_function(SHOWN)
    return page.locator(".notice").all_inner_texts()


def timed(work: Callable[[], object]) -> str:
    """A job that fails says why, and does not cost the rest of the table."""
    start = time.perf_counter()
    try:
        problems = work()
    except CalledProcessError as error:
        problems = error
    if problems:
        print(problems, file=sys.stderr)
        return FAILED
    return f"{time.perf_counter() - start:.1f}"


def column(folder: Path, shots: int) -> dict[str, str]:
    season = {"first": FIRST, "last": LAST, "times": SHOOTING_TIMES[:shots]}
    render_season(folder / "frames", size=(640, 360), azimuths=1, masks=True, **season)
    seconds = {}
    try:
        for name, work in jobs(folder):
            seconds[name] = timed(work)
            print(f"{seconds[name]:>6}  {name}", file=sys.stderr)
    except BaseException:
        florada(folder, "down")
        raise
    return seconds


def main(
    shots: Annotated[
        list[int] | None,
        typer.Option(min=1, max=11, help="A column's frames a day. Default: 1, and 11."),
    ] = None,
) -> None:
    columns = {}
    for daily in shots or [1, 11]:
        frames = len(views(1)) * ((LAST - FIRST).days + 1) * daily
        with TemporaryDirectory() as folder:
            columns[f"{frames} frames"] = column(Path(folder), daily)
    print(f"| Seconds | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name in next(iter(columns.values())):
        print(f"| {name} | {' | '.join(each[name] for each in columns.values())} |")
    raise typer.Exit(int(any(FAILED in each.values() for each in columns.values())))


if __name__ == "__main__":
    typer.run(main)
