"""The results as tables to be written out: the views as they are, and PhenoCam's daily format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import chain
from typing import Any

from sqlalchemy import Connection, text

from florada.errors import FloradaError
from florada.phenology.greenness import BRIGHTEST, DARKEST, LOWEST_SUN
from florada.settings import parse_zone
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

PHENOCAM_COLUMNS = (
    "date,year,doy,image_count,midday_filename,midday_r,midday_g,midday_b,midday_gcc,midday_rcc,"
    "r_mean,r_std,g_mean,g_std,b_mean,b_std,gcc_mean,gcc_std,gcc_50,gcc_75,gcc_90,"
    "rcc_mean,rcc_std,rcc_50,rcc_75,rcc_90,max_solar_elev,snow_flag,"
    "outlierflag_gcc_mean,outlierflag_gcc_50,outlierflag_gcc_75,outlierflag_gcc_90"
)
_PHENOCAM_DAYS = f"""
    SELECT
        local_date, count(*) AS image_count,
        (array_agg(regexp_replace(file, '.*/', '') ORDER BY from_noon))[1] AS midday_filename,
        (array_agg(green ORDER BY from_noon))[1] AS midday_g,
        (array_agg(gcc ORDER BY from_noon))[1] AS midday_gcc,
        avg(green) AS g_mean, stddev_pop(green) AS g_std,
        avg(gcc) AS gcc_mean, stddev_pop(gcc) AS gcc_std,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY gcc) AS gcc_50,
        percentile_cont(0.75) WITHIN GROUP (ORDER BY gcc) AS gcc_75,
        percentile_cont(0.9) WITHIN GROUP (ORDER BY gcc) AS gcc_90,
        max(sun_elevation) AS max_solar_elev
    FROM frame_coverage, LATERAL (
        SELECT gcc * brightness, (abs(date_part('epoch', local_time - '12:00')), taken_at)
    ) AS derived (green, from_noon)
    WHERE {_CAMERA} AND {_DAYS} AND quality = 'ok' AND clock_flag IS DISTINCT FROM 'reset'
        AND brightness BETWEEN {DARKEST} AND {BRIGHTEST}
        AND (sun_elevation < {LOWEST_SUN}) IS NOT TRUE
    GROUP BY local_date
"""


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
            if days := run(connection, _PHENOCAM_DAYS, **scope).mappings().all():
                yield _phenocam(camera, {day["local_date"]: day for day in days})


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


def _phenocam(camera: Any, days: dict[date, Any]) -> Table:
    """A row for every day from the first to the last, as the network's own files have."""
    header = PHENOCAM_COLUMNS.split(",")

    def row(day: date) -> list[object]:
        calendar = {"date": day, "year": day.year, "doy": day.timetuple().tm_yday}
        known = {**calendar, "image_count": 0, **days.get(day, {})}
        return [_phenocam_value(known.get(name)) for name in header]

    first, last = min(days), max(days)
    rows = (row(first + timedelta(number)) for number in range((last - first).days + 1))
    # The id keeps apart the names that differ only in case, or in what a file name cannot hold.
    name = f"{_plain(camera.site)}_{_plain(camera.camera)}"
    path = f"phenocam/{name}_{camera.id:04}_1day.csv"
    return Table(path, header, rows, _phenocam_preamble(name, camera))


def _phenocam_value(value: object) -> object:
    if value is None:
        return "NA"
    return f"{value:.5f}" if isinstance(value, float) else value


def _phenocam_preamble(name: str, camera: Any) -> str:
    now = datetime.now(UTC)
    local = now.astimezone(parse_zone(camera.timezone))
    standard_offset = (local.utcoffset() or timedelta()) - (local.dst() or timedelta())
    fields = {
        "Site": name,
        "Veg Type": None,
        "ROI ID Number": f"{camera.id:04}",
        "Lat": camera.latitude,
        "Lon": camera.longitude,
        "Elev": None,
        "UTC Offset": f"{standard_offset / timedelta(hours=1):g}",
        "Image Count Threshold": 1,
        "Aggregation Period": 1,
        "Solar Elevation Min": None if camera.latitude is None else LOWEST_SUN,
        "Time of Day Min": "00:00:00",
        "Time of Day Max": "23:59:59",
        "ROI Brightness Min": round(DARKEST),
        "ROI Brightness Max": round(BRIGHTEST),
        "Creation Date": f"{now:%F}",
        "Creation Time": f"{now:%T}",
        "Update Date": f"{now:%F}",
        "Update Time": f"{now:%T}",
    }
    lines = "".join(f"# {key}: {'NA' if each is None else each}\n" for key, each in fields.items())
    return f"#\n# 1-day summary product time series for {name}\n#\n{lines}#\n"


def _plain(name: str) -> str:
    """Letters, digits and hyphens, few enough that two such names fit in a file's."""
    return re.sub(r"[\W_]+", "-", name)[:28].strip("-") or "unnamed"
