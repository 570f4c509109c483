"""What the page and the report read. Rows are plain JSON values, with dates as ISO text."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from florada.errors import FloradaError
from florada.steps.workspace import Workspace
from florada.storage.database import run

Record = dict[str, Any]

REJECTIONS = 200
"""The most that are listed at once."""


def records(workspace: Workspace, query: str, **parameters: object) -> list[Record]:
    """Postgres writes the JSON, many times faster than Python converts rows."""
    as_json = f"SELECT coalesce(json_agg(record), '[]') FROM ({query}) AS record"
    with workspace.database.begin() as connection:
        # Compiling the larger views takes far longer than running them.
        run(connection, "SET LOCAL jit = off")
        return list(run(connection, as_json, **parameters).scalar_one())


def sites(workspace: Workspace) -> list[Record]:
    """Each site with its cameras, and the first and last day of each season that has frames."""
    query = """
        SELECT
            name AS site,
            array(
                SELECT json_build_object('camera', name, 'depression', depression)
                FROM cameras WHERE site_id = sites.id ORDER BY retired, azimuth, depression, name
            ) AS cameras,
            array(
                SELECT json_build_object(
                    'season', min(season_of(local_date, season_start)),
                    'first', min(local_date), 'last', max(local_date)
                )
                FROM (
                    SELECT local_date FROM days JOIN cameras ON cameras.id = camera_id
                    WHERE site_id = sites.id
                    UNION
                    SELECT local_date FROM frames JOIN cameras ON cameras.id = camera_id
                    WHERE site_id = sites.id AND pending AND NOT clock_suspect
                ) AS known
                GROUP BY season_of(local_date, season_start) ORDER BY min(local_date)
            ) AS seasons
        FROM sites
        ORDER BY NOT EXISTS (SELECT FROM cameras WHERE site_id = sites.id AND NOT retired), id
    """
    return records(workspace, query)


def camera_id(workspace: Workspace, site: str, camera: str) -> int:
    query = """
        SELECT cameras.id FROM cameras JOIN sites ON sites.id = site_id
        WHERE sites.name = :site AND cameras.name = :camera
    """
    if not (found := records(workspace, query, site=site, camera=camera)):
        raise FloradaError(f'site "{site}" has no camera "{camera}": reload the page')
    return int(found[0]["id"])


def site_events(workspace: Workspace, site: str, first: date, last: date) -> list[Record]:
    """Those that peak in these days, each with the camera and day that show it best.

    That is the usable day nearest the peak, which may itself fall in a gap or in fog.
    """
    query = """
        SELECT site_event.*, best.camera AS best_camera, best.local_date AS best_day
        FROM site_flowering_events AS site_event
        JOIN LATERAL (
            SELECT name AS camera, local_date FROM events
            JOIN cameras ON cameras.id = camera_id
            JOIN days ON days.camera_id = cameras.id AND usable_frames > 0
                AND local_date BETWEEN onset_date AND end_date
            WHERE site_event_id = site_event.site_event_id
            ORDER BY peak_coverage DESC, abs(local_date - peak_date), coverage DESC, local_date
            LIMIT 1
        ) AS best ON true
        WHERE site = :site AND site_event.peak_date BETWEEN :first AND :last
        ORDER BY site_event.peak_date
    """
    return records(workspace, query, site=site, first=first, last=last)


def series(
    workspace: Workspace, site: str, cameras: Sequence[str], first: date, last: date
) -> list[Record]:
    """Each camera's days, its events, and how many of its frames wait to be measured."""
    query = """
        SELECT
            cameras.name AS camera, depression,
            array(
                SELECT to_json(day) FROM (
                    SELECT local_date, coverage, frames, usable_frames, judged FROM daily_coverage
                    WHERE site = :site AND camera = cameras.name
                        AND local_date BETWEEN :first AND :last
                    ORDER BY local_date
                ) AS day
            ) AS days,
            array(
                SELECT to_json(event) FROM flowering_events AS event
                WHERE site = :site AND camera = cameras.name
                    AND end_date >= :first AND onset_date <= :last
                ORDER BY peak_date
            ) AS events,
            (
                SELECT count(*) FROM frames
                WHERE camera_id = cameras.id AND pending AND local_date BETWEEN :first AND :last
            ) AS pending_frames
        FROM cameras JOIN sites ON sites.id = site_id
        WHERE sites.name = :site AND cameras.name = ANY(:cameras)
        ORDER BY array_position(:cameras, cameras.name)
    """
    return records(workspace, query, site=site, cameras=list(cameras), first=first, last=last)


def frames(workspace: Workspace, site: str, camera: str, first: date, last: date) -> list[Record]:
    """A camera's frames in order. One that waits to be measured has no quality.

    Each day has one `typical` frame, whose coverage is nearest the day's: the highest could be
    glare. `version` changes whenever the frame's picture does.
    """
    query = """
        SELECT
            frame.id AS frame_id, file, local_date, local_time, slot, lighting, frame.coverage,
            CASE WHEN NOT pending THEN coalesce(quality, 'no_region') END AS quality,
            model, labels.frame_id IS NOT NULL AS labelled,
            left(md5(concat(original, frame.mask, region)), 12) AS version,
            row_number() OVER (
                PARTITION BY local_date
                ORDER BY abs(frame.coverage - days.coverage), frame.coverage IS NULL,
                    abs(extract(epoch FROM local_time - '12:00'))
            ) = 1 AS typical
        FROM frame_results AS frame
        LEFT JOIN days USING (camera_id, local_date)
        LEFT JOIN setups ON setups.id = frame.setup_id
        LEFT JOIN labels ON labels.frame_id = frame.id
        WHERE frame.camera_id = :id AND local_date BETWEEN :first AND :last
        ORDER BY local_date, local_time, frame.id
    """
    return records(workspace, query, id=camera_id(workspace, site, camera), first=first, last=last)


def comparisons(workspace: Workspace, site_event_id: int) -> dict[str, list[Record]]:
    """One event by angle, by lighting and by slot."""
    orders = {"angle": "depression", "lighting": "lighting DESC", "slot": "slot"}
    return {
        name: records(
            workspace,
            f"SELECT * FROM coverage_by_{name} WHERE site_event_id = :id ORDER BY {order}",
            id=site_event_id,
        )
        for name, order in orders.items()
    }


def seasons(workspace: Workspace, site: str, camera: str) -> list[Record]:
    query = """
        SELECT * FROM coverage_by_season WHERE site = :site AND camera = :camera ORDER BY season
    """
    return records(workspace, query, site=site, camera=camera)


def health(workspace: Workspace) -> list[Record]:
    return records(workspace, "SELECT * FROM camera_health ORDER BY site, camera")


def rejected_files(workspace: Workspace, site: str, camera: str) -> list[Record]:
    """The latest of them."""
    query = """
        SELECT file, reason FROM rejected_files WHERE site = :site AND camera = :camera
        ORDER BY seen_at DESC, file LIMIT :most
    """
    return records(workspace, query, site=site, camera=camera, most=REJECTIONS)


def models(workspace: Workspace, ids: Sequence[str]) -> list[Record]:
    query = "SELECT id, origin, details FROM models WHERE id = ANY(:ids) ORDER BY added_at"
    return records(workspace, query, ids=list(ids))
