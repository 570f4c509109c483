"""What people mark in the page: flowers in a frame, and a camera's flower-free days."""

import csv
import re
from datetime import date
from pathlib import Path, PurePosixPath

from florada.errors import FloradaError
from florada.steps.views import Record, records
from florada.steps.workspace import Workspace
from florada.storage.database import run
from florada.vision.arrays import Mask
from florada.vision.region import decode_mask, encode_mask, resize_mask

SUGGESTIONS = 12


def save_label(workspace: Workspace, frame_id: int, flowers: Mask, user: str) -> None:
    """Keep a frame's true mask, which is scaled to the frame, in place of any earlier one."""
    with workspace.database.begin() as connection:
        size = run(connection, "SELECT height, width FROM frames WHERE id = :id", id=frame_id).one()
        run(
            connection,
            """
            INSERT INTO labels VALUES (:id, :mask, :user) ON CONFLICT (frame_id)
            DO UPDATE SET mask = :mask, labelled_by = :user, labelled_at = now()
            """,
            id=frame_id,
            mask=workspace.store.put("labels", encode_mask(resize_mask(flowers, *size)), ".png"),
            user=user,
        )


def remove_label(workspace: Workspace, frame_id: int) -> None:
    with workspace.database.begin() as connection:
        run(connection, "DELETE FROM labels WHERE frame_id = :id", id=frame_id)


def suggest_frames(workspace: Workspace, site: str) -> list[Record]:
    """The unlabelled frames that would teach a model most, the best first.

    Frames are of one kind when they share an angle, a lighting, and lying in an event or not.
    The kinds take turns, those with the fewest labels first. Each offers its highest coverage:
    the most flowers in an event, and the likeliest mistake outside one.
    """
    query = """
        WITH usable AS (
            SELECT
                frame_id, camera, local_date, local_time, depression, lighting, coverage,
                labels.frame_id IS NOT NULL AS labelled,
                EXISTS (
                    SELECT FROM flowering_events AS event
                    WHERE (event.site, event.camera) = (frame.site, frame.camera)
                        AND local_date BETWEEN onset_date AND end_date
                ) AS flowering
            FROM frame_coverage AS frame LEFT JOIN labels USING (frame_id)
            WHERE site = :site AND quality = 'ok'
        ), one_a_day AS (
            SELECT DISTINCT ON (camera, local_date, lighting) * FROM usable
            ORDER BY camera, local_date, lighting, labelled DESC, coverage DESC
        ), queued AS (
            SELECT *, row_number() OVER (
                PARTITION BY depression, lighting, flowering
                ORDER BY labelled DESC, coverage DESC, frame_id
            ) AS turn
            FROM one_a_day
        )
        SELECT frame_id, camera, local_date, local_time, depression, lighting, coverage, flowering
        FROM queued WHERE NOT labelled
        ORDER BY turn, flowering DESC, coverage DESC, frame_id LIMIT :most
    """
    return records(workspace, query, site=site, most=SUGGESTIONS)


def export_labels(workspace: Workspace, folder: Path) -> int:
    """Write images/, masks/ and frames.csv into a new or empty folder. Returns how many frames."""
    if folder.exists() and any(folder.iterdir()):
        raise FloradaError(f"{folder} is not empty: name a new folder for the labels")
    query = """
        SELECT
            frames.id, frames.original, labels.mask, cameras.name AS camera, local_date,
            depression, (
                SELECT lighting FROM measurements WHERE frame_id = frames.id
                ORDER BY lighting IS NULL, measured_at DESC LIMIT 1
            )
        FROM labels
        JOIN frames ON frames.id = frame_id
        JOIN cameras ON cameras.id = camera_id
        ORDER BY camera, taken_at
    """
    with workspace.database.connect() as connection:
        frames = run(connection, query).all()
    if not frames:
        return 0
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    with (folder / "frames.csv").open("w", encoding="utf-8", newline="") as listing:
        rows = csv.writer(listing, lineterminator="\n")
        rows.writerow(["file", "camera", "local_date", "depression", "lighting"])
        for frame in frames:
            # Cameras reuse file names, and their own names may hold anything.
            camera = re.sub(r"[^A-Za-z0-9]+", "_", frame.camera)[:60]
            stem = f"{camera}_{frame.local_date}_{frame.id}"
            file = stem + PurePosixPath(frame.original).suffix
            (folder / "images" / file).write_bytes(workspace.store.get(frame.original))
            mask = decode_mask(workspace.store.get(frame.mask))
            (folder / "masks" / f"{stem}.png").write_bytes(encode_mask(mask, one_bit=False))
            rows.writerow([file, frame.camera, frame.local_date, frame.depression, frame.lighting])
    return len(frames)


def flower_free_days(workspace: Workspace, camera_id: int) -> list[date]:
    """The local days on which someone has said that the camera shows no flowers, in order."""
    query = "SELECT local_date FROM flower_free_days WHERE camera_id = :id ORDER BY local_date"
    with workspace.database.connect() as connection:
        return list(run(connection, query, id=camera_id).scalars())


def mark_flower_free(
    workspace: Workspace, camera_id: int, first: date, last: date, user: str
) -> None:
    """Mark the days from `first` to `last` that have frames: nobody has seen the others."""
    days = """
        SELECT DISTINCT camera_id, local_date, :user FROM frames
        WHERE camera_id = :id AND local_date BETWEEN :first AND :last
    """
    given = {"id": camera_id, "first": first, "last": last, "user": user}
    with workspace.database.begin() as connection:
        if not run(connection, days, **given).first():
            raise FloradaError(f"the camera has no frame from {first} to {last}: check the dates")
        run(connection, f"INSERT INTO flower_free_days {days} ON CONFLICT DO NOTHING", **given)


def unmark_flower_free(workspace: Workspace, camera_id: int, first: date, last: date) -> None:
    unmark = """
        DELETE FROM flower_free_days WHERE camera_id = :id AND local_date BETWEEN :first AND :last
    """
    with workspace.database.begin() as connection:
        run(connection, unmark, id=camera_id, first=first, last=last)
