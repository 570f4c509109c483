"""The whole job, on a rendered season."""

from datetime import date
from typing import Annotated

import typer

from florada.cli.backfill import fill
from florada.cli.output import progress_bars, say
from florada.cli.query import events
from florada.cli.servers import print_login, started
from florada.errors import FloradaError

FIRST, LAST = date(2017, 3, 1), date(2017, 5, 31)


def demo(
    full: Annotated[
        bool, typer.Option("--full", help="Nine cameras at 1080p: 9,108 frames.")
    ] = False,
) -> None:
    """Render a season in this folder, backfill it through Airflow, and print its flowerings."""
    from florada.settings import FILE_NAME, SHOOTING_TIMES
    from florada.steps.workspace import Selection, Workspace
    from florada.synthetic.season import LATITUDE, render_season, views
    from florada.template import settings_text

    size, azimuths = ((1920, 1080), 3) if full else ((640, 360), 1)
    cameras = [{**vars(view), "source": f"frames/{view.name}"} for view in views(azimuths)]
    text = settings_text("rendered", "Asia/Shanghai", cameras, latitude=LATITUDE, longitude=108.75)
    folder = Workspace().folder
    file = folder / FILE_NAME
    if file.exists() and file.read_text(encoding="utf-8") != text:
        raise FloradaError(f"{folder} holds another workspace: run this demo in an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")

    with progress_bars() as bars:
        count = len(cameras) * ((LAST - FIRST).days + 1) * len(SHOOTING_TIMES)
        bar = bars.add_task("Rendering", total=count)
        render_season(
            folder / "frames",
            size=size,
            azimuths=azimuths,
            first=FIRST,
            last=LAST,
            times=SHOOTING_TIMES,
            progress=lambda frames: bars.advance(bar, frames),
        )
    workspace = started(with_airflow=True)
    fill(workspace, Selection(first=FIRST, last=LAST), local=False)
    say()
    events()
    say()
    say("These frames are rendered, not photographed. The flowerings were found from their pixels.")
    print_login(workspace)
    say(f"The servers keep running until you run florada down in {folder}")
