"""A camera's daily greenness in the PhenoCam Network's 1-day format."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from florada.phenology.greenness import BRIGHTEST, DARKEST, LOWEST_SUN
from florada.settings_values import parse_zone
from florada.storage.database import run

_HEADER = (
    "date,year,doy,image_count,midday_filename,midday_r,midday_g,midday_b,midday_gcc,midday_rcc,"
    "r_mean,r_std,g_mean,g_std,b_mean,b_std,gcc_mean,gcc_std,gcc_50,gcc_75,gcc_90,"
    "rcc_mean,rcc_std,rcc_50,rcc_75,rcc_90,max_solar_elev,snow_flag,"
    "outlierflag_gcc_mean,outlierflag_gcc_50,outlierflag_gcc_75,outlierflag_gcc_90"
)
COLUMNS = _HEADER.split(",")
_DAYS = f"""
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
    WHERE site = :site AND camera = :camera AND local_date BETWEEN :first AND :last
        AND quality = 'ok' AND clock_flag IS DISTINCT FROM 'reset'
        AND brightness BETWEEN {DARKEST} AND {BRIGHTEST}
        AND (sun_elevation < {LOWEST_SUN}) IS NOT TRUE
    GROUP BY local_date
"""


def rows(connection: Connection, scope: dict[str, Any]) -> list[list[object]]:
    """One for every day from the first that counts to the last, as the network's own files have."""
    days = {day["local_date"]: day for day in run(connection, _DAYS, **scope).mappings()}
    if not days:
        return []

    def row(day: date) -> list[object]:
        calendar = {"date": day, "year": day.year, "doy": day.timetuple().tm_yday}
        known = {**calendar, "image_count": 0, **days.get(day, {})}
        return [_value(known.get(name)) for name in COLUMNS]

    first, last = min(days), max(days)
    return [row(first + timedelta(number)) for number in range((last - first).days + 1)]


def file_name(camera: Any) -> str:
    """The id keeps apart the names that differ only in case, or in what a file name cannot hold."""
    return f"{_name(camera)}_{camera.id:04}_1day.csv"


def preamble(camera: Any) -> str:
    name, now = _name(camera), datetime.now(UTC)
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


def _value(value: object) -> object:
    if value is None:
        return "NA"
    return f"{value:.5f}" if isinstance(value, float) else value


def _name(camera: Any) -> str:
    return f"{_plain(camera.site)}_{_plain(camera.camera)}"


def _plain(name: str) -> str:
    """Letters, digits and hyphens, few enough that two such names fit in a file's."""
    return re.sub(r"[\W_]+", "-", name)[:28].strip("-") or "unnamed"
