"""The first step: from the cameras' sources to the object store and the `frames` table."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from florada.cameras.schedule import place
from florada.cameras.sources import Archive, Snapshot, open_source
from florada.cameras.times import fetched_reading, possible_days
from florada.errors import FloradaError
from florada.steps.intake import Accepted, Rejected, take_file, take_snapshot
from florada.steps.listing import Unstored, file_row, list_unstored
from florada.steps.placing import Registered
from florada.steps.register import register_camera, register_sites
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

    def ingest_camera(camera_id: int) -> Ingested:
        site, camera = chosen[camera_id]
        result, problem = Ingested(), None
        patience = LIVE_PATIENCE_SECONDS if live else math.inf
        with holding(workspace.database, f"camera {camera_id}", patience) as held:
            if not held:
                return result  # A backfill is at work on it, and the next live run is minutes away.
            try:
                registered = register_camera(workspace, camera_id, site, camera)
                source = open_source(camera)
                if isinstance(source, Archive):
                    _ingest_files(workspace, registered, source, selection, live, readers, result)
                elif live and _snapshot_is_due(workspace, registered):
                    _ingest_snapshot(workspace, registered, source, result)
                else:
                    return result  # Nothing was tried, so what went wrong last time still stands.
            except FloradaError as error:
                problem = str(error)
                result.problems.append(f"{camera.name}: {problem}")
            with workspace.database.begin() as connection:
                note = "UPDATE cameras SET problem = :problem WHERE id = :id"
                run(connection, note, problem=problem, id=camera_id)
        return result

    # Cameras go side by side too, so that one that does not answer holds up no other.
    with threads(THREADS) as cameras, threads(THREADS) as readers:
        results = list(cameras.map(ingest_camera, chosen))
    return Ingested(
        sum(each.files for each in results),
        sum(each.rejected for each in results),
        [problem for each in results for problem in each.problems],
    )


def _snapshot_is_due(workspace: Workspace, camera: Registered) -> bool:
    now = place(fetched_reading(datetime.now(UTC), camera.site).camera_time, (), camera.site)
    if now.slot is None or now.local_time < now.slot:
        return False
    taken = "SELECT 1 FROM frames WHERE (camera_id, local_date, slot) = (:id, :local_date, :slot)"
    with workspace.database.connect() as connection:
        return not run(connection, taken, id=camera.id, **vars(now)).first()


def _ingest_snapshot(
    workspace: Workspace, camera: Registered, source: Snapshot, result: Ingested
) -> None:
    snapshot = take_snapshot(source, camera.site)
    _commit(workspace, [], [_store(workspace, camera, snapshot, camera.locate(snapshot.columns))])
    result.files += 1


def _ingest_files(
    workspace: Workspace,
    camera: Registered,
    source: Archive,
    selection: Selection,
    live: bool,
    readers: Executor,
    result: Ingested,
) -> None:
    recently = datetime.now(UTC) - RECENT
    days = Selection(first=recently.date()) if live else selection

    def is_worth_reading(each: Unstored) -> bool:
        if live and each.arrived:
            return True
        if each.day:
            return each.day in days
        if live and each.file.modified < recently:
            return False
        file = each.file
        return days.meets(*possible_days(file.path, file.modified, camera.camera, camera.site))

    def take(each: Unstored) -> tuple[Row | None, Row | None]:
        """The file's row and its frame's, as far as it has them."""
        taken = take_file(source, each.file, camera.camera, camera.site)
        row, again = file_row(camera.id, each.file), {"modified": None}
        if taken is None:
            return None, None
        if isinstance(taken, Rejected):
            return row | {"rejection": taken.reason} | (again if taken.retry else {}), None
        placed = camera.locate(taken.columns)
        row["local_date"] = placed["local_date"]
        if (live and each.arrived) or placed["local_date"] in days or placed["clock_suspect"]:
            frame = _store(workspace, camera, taken, placed)
            return row | {"original": frame["original"]}, frame
        # An arrival that a backfill has no use for must still be one to the next live run.
        return row | (again if each.arrived else {}), None

    work = list(filter(is_worth_reading, list_unstored(workspace, camera.id, source)))
    for start in range(0, len(work), BATCH):
        batch = list(readers.map(take, work[start : start + BATCH]))
        rows, frames = [row for row, _ in batch if row], [frame for _, frame in batch if frame]
        _commit(workspace, rows, frames)
        result.files += len(frames)
        result.rejected += sum(row["rejection"] is not None for row in rows)


def _store(workspace: Workspace, camera: Registered, accepted: Accepted, placed: Row) -> Row:
    original = workspace.store.put("originals", accepted.data, accepted.suffix)
    own = {"camera_id": camera.id, "original": original, "pending": placed["setup_id"] is not None}
    return {**accepted.columns, **placed, **own}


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
