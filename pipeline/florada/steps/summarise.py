"""The third step: from measurements to days, events and site events."""

from collections import defaultdict
from datetime import date

import pandas as pd
from sqlalchemy import Connection

from florada.phenology.events import REACH, Event, detect
from florada.phenology.greenness import daily_gcc_90
from florada.phenology.sites import join
from florada.steps.event_rows import read_event, replace_events
from florada.steps.relight import relight
from florada.steps.workspace import Workspace
from florada.storage.database import lock, run

# A frame from a clock that was reset would put its flowering in the wrong year.
_SERIES = """
    SELECT
        local_date, extract(epoch FROM local_time)::float / 3600 AS hour, lighting, coverage,
        CASE WHEN coverage IS NOT NULL THEN gcc END AS gcc, brightness, sun_elevation, setup_id
    FROM frame_results
    WHERE camera_id = :camera AND local_date BETWEEN :first AND :last
        AND NOT pending AND clock_flag IS DISTINCT FROM 'reset'
    ORDER BY local_date, local_time
"""
# A new slot leaves most days in its reach as they were, and those are not written again.
_REPLACE_DAYS = """
    WITH new AS (SELECT * FROM json_populate_recordset(NULL::days, :days)), gone AS (
        DELETE FROM days WHERE camera_id = :camera AND local_date BETWEEN :first AND :last
            AND local_date NOT IN (SELECT local_date FROM new)
    )
    INSERT INTO days
    SELECT * FROM new
    EXCEPT SELECT * FROM days WHERE camera_id = :camera AND local_date BETWEEN :first AND :last
    ON CONFLICT (camera_id, local_date) DO UPDATE SET
        (coverage, baseline, judged, frames, usable_frames, gcc_90, setup_id) = (
            excluded.coverage, excluded.baseline, excluded.judged, excluded.frames,
            excluded.usable_frames, excluded.gcc_90, excluded.setup_id
        )
"""


def summarise(workspace: Workspace) -> None:
    """Bring days and events up to date, reading only as far round each change as it can reach."""
    stale_sites = "SELECT DISTINCT site_id FROM stale_days JOIN cameras ON cameras.id = camera_id"
    take_stale = """
        WITH taken AS (
            DELETE FROM stale_days USING cameras WHERE cameras.id = camera_id AND site_id = :site
            RETURNING camera_id, local_date
        )
        SELECT camera_id, min(local_date), max(local_date) FROM taken GROUP BY camera_id
    """
    with workspace.database.connect() as connection:
        sites = run(connection, stale_sites).scalars().all()
    for site in sites:
        with workspace.database.begin() as connection:
            lock(connection, f"summarise {site}")
            changed = [
                _summarise_camera(connection, camera, *relight(connection, camera, first, last))
                for camera, first, last in run(connection, take_stale, site=site).all()
            ]
            if any(changed):
                _summarise_site(connection, site)


def _summarise_camera(connection: Connection, camera: int, first: date, last: date) -> bool:
    """Replace the days and events within reach of these changed days. Did an event change?"""
    first, last = first - REACH, last + REACH
    series = run(connection, _SERIES, camera=camera, first=first - REACH, last=last + REACH)
    numbers = ["hour", "coverage", "gcc", "brightness", "sun_elevation"]
    frames = pd.DataFrame(map(tuple, series), columns=list(series.keys())).astype(
        {"local_date": "datetime64[s]", "setup_id": "Int64", **dict.fromkeys(numbers, float)}
    )
    detection = detect(frames)

    by_day = frames.groupby("local_date")
    days = detection.days.set_index("local_date").assign(
        frames=by_day.size(),
        usable_frames=by_day["coverage"].count(),
        gcc_90=daily_gcc_90(frames),
        setup_id=by_day["setup_id"].last(),
    )
    days = days[pd.Timestamp(first) : pd.Timestamp(last)].reset_index().assign(camera_id=camera)
    window = {"camera": camera, "first": first, "last": last}
    rows = days.to_json(orient="records", date_format="iso", double_precision=15)
    run(connection, _REPLACE_DAYS, days=rows, **window)

    stored = "SELECT * FROM events WHERE camera_id = :camera AND peak_date BETWEEN :first AND :last"
    old = run(connection, f"{stored} ORDER BY peak_date", **window).mappings().all()
    new = [event for event in detection.events if first <= event.peak.date <= last]
    if new == [read_event(row) for row in old]:
        return False
    replace_events(connection, "events", camera, old, new)
    return True


def _summarise_site(connection: Connection, site: int) -> None:
    stored = """
        SELECT events.* FROM events JOIN cameras ON cameras.id = camera_id WHERE site_id = :site
    """
    by_camera: dict[int, dict[Event, int]] = defaultdict(dict)
    for row in run(connection, stored, site=site).mappings():
        by_camera[row["camera_id"]][read_event(row)] = row["id"]
    new = join({camera: list(events) for camera, events in by_camera.items()})
    old = run(connection, "SELECT * FROM site_events WHERE site_id = :site", site=site)
    ids = replace_events(connection, "site_events", site, old.mappings().all(), new)
    for site_event, each in zip(new, ids, strict=True):
        run(
            connection,
            """
            UPDATE events SET site_event_id = :id
            WHERE id = ANY(:members) AND site_event_id IS DISTINCT FROM :id
            """,
            id=each,
            members=[by_camera[camera][event] for camera, event in site_event.members.items()],
        )
