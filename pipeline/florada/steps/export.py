"""The results as tables to be written out: the views as they are, and PhenoCam's daily format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from sqlalchemy import Connection, text

from florada.errors import FloradaError
from florada.steps import phenocam
from florada.steps.workspace import Selection, Workspace
from florada.storage.database import run

BATCH_ROWS = 5000

_CAMERA = "site = :site AND camera = :camera"
_DAYS = "local_date BETWEEN :first AND :last"
_EVENTS = "end_date >= :first AND onset_date <= :last"
TABLES = {
    "frames.csv": ("frame_coverage", f"{_CAMERA} AND {_DAYS} ORDER BY taken_at, file"),
    "days.csv": ("daily_coverage", f"{_CAMERA} AND {_DAYS} ORDER BY local_date"),
    "events.csv": ("flowering_events", f"{_CAMERA} AND {_EVENTS} ORDER BY peak_date"),
    "site_events.csv": ("site_flowering_events", f"site = :site AND {_EVENTS} ORDER BY peak_date"),
}
"""Each file's view, and the rows that it takes from there for one camera or site."""

UNITS = {
    "fraction": ["coverage", "peak_coverage", "baseline", "gcc", "gcc_90", "season_share"],
    "fraction x days": ["intensity"],
    "degrees": ["depression", "azimuth", "sun_elevation"],
    "pixels": ["shift_x", "shift_y", "width", "height"],
    "seconds": ["time_disagreement"],
    "digital number": ["brightness"],
}


@dataclass(frozen=True)
class Table:
    path: str
    """Within the export's folder."""
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    """Fetched as they are read, so they must be read before the next table is asked for."""
    preamble: str = ""


def tables(workspace: Workspace, selection: Selection) -> Iterator[Table]:
    """Every file of an export, from one snapshot of the database."""
    span = {"first": selection.first, "last": selection.last}
    engine = workspace.database.execution_options(isolation_level="REPEATABLE READ")
    with engine.connect() as connection:
        cameras = _cameras(connection, workspace, selection)
        each_camera = [{"site": row.site, "camera": row.camera, **span} for row in cameras]
        each_site = list({scope["site"]: scope for scope in each_camera}.values())
        glossary = []
        for path, (view, rows) in TABLES.items():
            columns = _columns(connection, view)
            glossary += [(path, *column) for column in columns]
            header = [name for name, _, _ in columns]
            scopes = each_camera if "camera" in header else each_site
            query = f"SELECT * FROM {view} WHERE {rows}"
            yield Table(path, header, _stream(connection, query, scopes))
        yield Table("columns.csv", ["file", "column", "unit", "meaning"], glossary)
        for camera, scope in zip(cameras, each_camera, strict=True):
            if days := phenocam.rows(connection, scope):
                path = f"phenocam/{phenocam.file_name(camera)}"
                yield Table(path, phenocam.COLUMNS, days, phenocam.preamble(camera))


def _cameras(connection: Connection, workspace: Workspace, selection: Selection) -> list[Any]:
    """The selected cameras. Unless some are named, the retired ones are among them."""
    everything = """
        SELECT cameras.id, sites.name AS site, cameras.name AS camera, latitude, longitude, timezone
        FROM cameras JOIN sites ON sites.id = site_id ORDER BY site, camera
    """
    ids = workspace.cameras(selection)
    sites = {site.name for site, _ in ids.values()}
    cameras = [
        row
        for row in run(connection, everything)
        if row.id in ids or (not selection.cameras and (not selection.site or row.site in sites))
    ]
    if not cameras:
        raise FloradaError("there is nothing to export yet: run florada backfill first")
    return cameras


def _columns(connection: Connection, view: str) -> list[tuple[str, str | None, str]]:
    """Each column's name, unit and meaning."""
    comments = """
        SELECT attname, col_description(attrelid, attnum) FROM pg_attribute
        WHERE attrelid = to_regclass(:view) ORDER BY attnum
    """
    unit = {column: unit for unit, columns in UNITS.items() for column in columns}
    return [(name, unit.get(name), said) for name, said in run(connection, comments, view=view)]


def _stream(connection: Connection, query: str, scopes: list[dict[str, Any]]) -> Iterator[Any]:
    statement = text(query).execution_options(yield_per=BATCH_ROWS)
    return chain.from_iterable(connection.execute(statement, scope) for scope in scopes)
