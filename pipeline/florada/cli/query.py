"""Commands that read results."""

from typing import Annotated, Any

import typer

from florada.cli import options
from florada.cli.output import as_table, complain, plural, print_table, say, write_csv
from florada.cli.servers import started
from florada.errors import FloradaError

_CAMERAS = "site = ANY(:sites) AND camera = ANY(:cameras)"


def sql(
    query: Annotated[str, typer.Argument(help="A query on the views.")],
    csv: options.Csv = False,
) -> None:
    """Run a query as the read-only role."""
    from psycopg2.extensions import set_wait_callback
    from psycopg2.extras import wait_select
    from sqlalchemy.exc import DBAPIError

    from florada.storage.database import connect
    from florada.storage.reader import reader_url

    url = reader_url(started().database).render_as_string(hide_password=False)
    with connect(url).connect() as connection:
        set_wait_callback(wait_select)  # Or Ctrl-C would wait for the query to end.
        try:
            result = connection.exec_driver_sql(query, execution_options={"no_parameters": True})
        except DBAPIError as error:
            lines = str(error.orig).splitlines()
            hints = [line.removeprefix("HINT:").strip() for line in lines if line[:5] == "HINT:"]
            raise FloradaError(". ".join([lines[0], *hints])) from error
        finally:
            set_wait_callback(None)
        if result.returns_rows:
            (write_csv if csv else print_table)(list(result.keys()), result)


def events(
    site: options.SiteName = None, cameras: options.CameraNames = None, csv: options.Csv = False
) -> None:
    """List the flowerings of each site, or of the named cameras."""
    from florada.settings import NO_CAMERAS
    from florada.storage.database import run

    workspace = started()
    if not (chosen := workspace.settings.select(site, cameras or ())):
        raise FloradaError(NO_CAMERAS)
    names = {"sites": [s.name for s, _ in chosen], "cameras": [c.name for _, c in chosen]}
    query = "SELECT * FROM site_flowering_events WHERE site = ANY(:sites)"
    if cameras:
        query = f"SELECT * FROM flowering_events WHERE {_CAMERAS}"
    with workspace.database.connect() as connection:
        result = run(connection, f"{query} ORDER BY site, peak_date, 2", **names)
        header, rows = list(result.keys()), result.all()
        health = run(connection, f"SELECT * FROM camera_health WHERE {_CAMERAS}", **names).all()
    able = {(row.site, row.camera) for row in health if not row.too_little_data}
    unable = [camera.name for s, camera in chosen if (s.name, camera.name) not in able]
    unmeasured = sum(row.pending_frames + row.waiting_files for row in health)

    if csv:
        write_csv(header, rows)
    elif rows:
        print_table(*as_table([_describe(row._mapping) for row in rows]))
    elif len(unable) < len(chosen):
        say("No flowering was found.")
    if unable:
        complain(f"Too little data to tell, from: {', '.join(unable)}")
    if unmeasured:
        complain(f"Not measured yet: {plural(unmeasured, 'file')}. florada backfill does the rest.")


def _describe(event: Any) -> dict[str, object]:
    def day(moment: str) -> str:
        best, earliest, latest = (
            event[f"{moment}_{end}"] for end in ("date", "earliest", "latest")
        )
        before = f"-{(best - earliest).days}" if earliest else "-?"
        after = f"+{(latest - best).days}" if latest else "+?"
        return f"{best}" if earliest == latest == best else f"{best} ({before}/{after})"

    line = {name: event[name] for name in ("site", "camera") if name in event}
    line |= {"onset": day("onset"), "peak": day("peak")}
    line |= {"end": "still going" if event["ongoing"] else day("end")}
    line |= {"coverage": f"{event['peak_coverage']:.2%}"}
    if "camera" not in event:
        line |= {"cameras": f"{event['cameras_seen']} of {event['cameras_able']}"}
        line |= {"share": f"{event['season_share']:.0%}"}
        line |= {"harvest": f"{event['harvest_from']} to {event['harvest_to']}"}
    return line
