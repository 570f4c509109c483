"""The first step: from the cameras' sources to the object store and the `frames` table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any

from florada.cameras.sources import Archive, Snapshot, SourceFile, open_source
from florada.errors import FloradaError
from florada.steps.intake import Accepted, Rejected, take_file, take_snapshot
from florada.steps.register import Registered, register_camera, register_sites
from florada.steps.threads import threads
from florada.steps.workspace import Selection, Workspace
from florada.storage.database import Row, holding, insert, run

THREADS = 8
BATCH = 200
RECENT = timedelta(days=7)
"""Of the files that a source holds when it is first listed, live runs take those this young."""

LIVE_PATIENCE_SECONDS = 15


@dataclass
class Ingested:
    files: int = 0
    """Those read and stored, including any that repeat a known frame."""
    rejected: int = 0
    problems: list[str] = field(default_factory=list)
    """One line for each camera that could not be read."""


def ingest(workspace: Workspace, selection: Selection, *, live: bool = False) -> Ingested:
    """Store the selected days' files that are not stored yet. One camera's fault stops no other.

    A live run takes snapshots, and every file that has turned up since its source was first
    listed, whatever its date. What the source held before then is left to backfills.
    """
    register_sites(workspace)
    chosen = workspace.cameras(selection)
    result = Ingested()

    def ingest_camera(camera_id: int) -> None:
        site, camera = chosen[camera_id]
        patience = LIVE_PATIENCE_SECONDS if live else math.inf
        with holding(workspace.database, f"camera {camera_id}", patience) as held:
            if not held:
                return  # A backfill is at work on it, and the next live run is minutes away.
            problem = None
            try:
                registered = register_camera(workspace, camera_id, site, camera)
                source = open_source(camera)
                if isinstance(source, Archive):
                    _ingest_files(workspace, registered, source, selection, live, files.map, result)
                elif live and _snapshot_is_due(workspace, registered):
                    _ingest_snapshot(workspace, registered, source, result)
                else:
                    return
            except FloradaError as error:
                problem = str(error)
                result.problems.append(f"{camera.name}: {problem}")
            with workspace.database.begin() as connection:
                note = "UPDATE cameras SET problem = :problem WHERE id = :id"
                run(connection, note, problem=problem, id=camera_id)

    # Cameras go side by side too, so that one that does not answer holds up no other.
    with threads(THREADS) as cameras, threads(THREADS) as files:
        list(cameras.map(ingest_camera, chosen))
    return result


def _snapshot_is_due(workspace: Workspace, camera: Registered) -> bool:
    now = camera.locate(datetime.now(camera.site.zone).replace(tzinfo=None))
    if now["slot"] is None or now["local_time"] < now["slot"]:
        return False
    taken = "SELECT 1 FROM frames WHERE (camera_id, local_date, slot) = (:id, :local_date, :slot)"
    with workspace.database.connect() as connection:
        return not run(connection, taken, id=camera.id, **now).first()


def _ingest_snapshot(
    workspace: Workspace, camera: Registered, source: Snapshot, result: Ingested
) -> None:
    snapshot = take_snapshot(source.fetch(), datetime.now(UTC), camera.site)
    place = camera.locate(snapshot.columns["camera_time"])
    _commit(workspace, [], [_store(workspace, camera, snapshot, place)])
    result.files += 1


def _ingest_files(
    workspace: Workspace,
    camera: Registered,
    source: Archive,
    selection: Selection,
    live: bool,
    each: Callable[..., Any],
    result: Ingested,
) -> None:
    arrivals, waiting = _list(workspace, camera.id, source)
    recently = datetime.now(UTC) - RECENT
    wanted = Selection(first=recently.date()) if live else selection
    work = [(file, False) for file in arrivals] + [
        (file, True)
        for file, day in waiting
        if (day in wanted if day else not live or file.modified > recently)
    ]

    def take(file: SourceFile, was_waiting: bool) -> tuple[Row | None, Row | None]:
        """The file's row and its frame's, as far as it has them."""
        row = _file_row(camera.id, file)
        match take_file(source, file, camera.camera, camera.site):
            case Rejected(reason, retry):
                return row | {"rejection": reason} | ({"modified": None} if retry else {}), None
            case Accepted() as accepted:
                place = camera.locate(accepted.columns["camera_time"])
                row["local_date"] = place["local_date"]
                in_scope = place["local_date"] in wanted or place["clock_suspect"]
                if in_scope or (live and not was_waiting):
                    frame = _store(workspace, camera, accepted, place)
                    return row | {"original": frame["original"]}, frame
                if was_waiting:
                    return row, None
        return None, None  # It stays an arrival, for the next run to find.

    for start in range(0, len(work), BATCH):
        taken = list(each(take, *zip(*work[start : start + BATCH], strict=True)))
        rows, frames = (list(filter(None, column)) for column in zip(*taken, strict=True))
        _commit(workspace, rows, frames)
        result.files += len(frames)
        result.rejected += sum(row["rejection"] is not None for row in rows)


def _list(
    workspace: Workspace, camera_id: int, source: Archive
) -> tuple[list[SourceFile], list[tuple[SourceFile, date | None]]]:
    """The files that are new or changed, and those that wait for a backfill, with their days."""
    listed = {file.path: file for file in source.files()}
    with workspace.database.begin() as connection:
        ask = partial(run, connection, id=camera_id)
        if ask("SELECT listed_at IS NULL FROM cameras WHERE id = :id").scalar():
            insert(connection, "files", [_file_row(camera_id, file) for file in listed.values()])
        known = ask("""
            SELECT path, size, modified, local_date, original IS NULL AND rejection IS NULL AS waits
            FROM files WHERE camera_id = :id
        """).all()
        if known and not listed:
            raise FloradaError("its source held files before, and is empty now: is it mounted?")
        gone = [row.path for row in known if row.path not in listed]
        ask("DELETE FROM files WHERE camera_id = :id AND path = ANY(:gone)", gone=gone)
        ask("UPDATE cameras SET listed_at = now() WHERE id = :id")
    waiting = []
    for path, size, modified, day, waits in known:
        file = listed.get(path)
        if file and (file.size, file.modified) == (size, modified):
            del listed[path]
            if waits:
                waiting.append((file, day))
    return list(listed.values()), sorted(waiting, key=lambda pair: pair[0].path)


def _file_row(camera_id: int, file: SourceFile) -> dict[str, Any]:
    facts = {"path": file.path, "size": file.size, "modified": file.modified}
    unknown = dict.fromkeys(["local_date", "original", "rejection"])
    return {"camera_id": camera_id, "seen_at": datetime.now(UTC), **facts, **unknown}


def _store(workspace: Workspace, camera: Registered, accepted: Accepted, place: Row) -> Row:
    original = workspace.store.put("originals", accepted.data, accepted.suffix)
    own = {"camera_id": camera.id, "original": original, "pending": place["setup_id"] is not None}
    return {**accepted.columns, **place, **own}


def _commit(workspace: Workspace, files: list[Row], frames: list[Row]) -> None:
    unmeasurable = [
        {"camera_id": frame["camera_id"], "local_date": frame["local_date"]}
        for frame in frames
        if not frame["pending"]
    ]
    with workspace.database.begin() as connection:
        insert(connection, "frames", frames)
        insert(connection, "files", files, replacing=["camera_id", "path"])
        insert(connection, "stale_days", unmeasurable)
