"""The second step: from stored originals to masks and the `measurements` table."""

import time
from dataclasses import dataclass, field

from sqlalchemy import Connection

from florada.steps.listing import ask_sources_again
from florada.steps.meter import Meter
from florada.steps.workspace import SELECTED, Selection, Workspace
from florada.storage.database import Row, insert, run
from florada.storage.objects import MissingObject

FRAMES_PER_THREAD = 32
"""A batch is claimed, measured and committed as one: a crash loses at most this much a thread."""


@dataclass
class Measured:
    frames: int = 0
    problems: list[str] = field(default_factory=list)
    """One line for each object that the store has lost."""


def measure(workspace: Workspace, selection: Selection, most: int | None = None) -> Measured:
    """Measure the selected frames that have no result under their setup, the newest first.

    Any number of calls may run at once: each frame goes to one of them. A call without `most`
    returns only when the others have finished the frames that they hold.
    """
    with Meter(workspace) as meter:
        return _measure_batches(workspace, meter, workspace.scope(selection), most)


def _measure_batches(
    workspace: Workspace, meter: Meter, scope: dict[str, object], most: int | None
) -> Measured:
    claim = f"""
        SELECT id, camera_id, local_date, original, setup_id FROM frames
        WHERE pending AND {SELECTED} AND id <> ALL(:lost)
        ORDER BY local_date DESC LIMIT :size FOR UPDATE SKIP LOCKED
    """
    left = f"SELECT 1 FROM frames WHERE pending AND {SELECTED} AND id <> ALL(:lost) LIMIT 1"
    result = Measured()
    lost: list[int] = []
    originals: list[str] = []
    while most is None or result.frames < most:
        with workspace.database.begin() as connection:
            size = FRAMES_PER_THREAD * meter.threads
            frames = run(connection, claim, lost=lost, size=size, **scope).all()
            if not frames:
                if most or not run(connection, left, lost=lost, **scope).first():
                    break
                time.sleep(0.5)
                continue
            done = []
            for frame, outcome in zip(frames, meter.measure(frames), strict=True):
                if isinstance(outcome, MissingObject):
                    lost.append(frame.id)
                    result.problems.append(str(outcome))
                    if frame.original in str(outcome):
                        originals.append(frame.original)
                else:
                    done.append(outcome)
            _commit(connection, done)
            result.frames += len(done)
    ask_sources_again(workspace, originals)
    result.problems = sorted(set(result.problems))
    return result


def _commit(connection: Connection, measurements: list[Row]) -> None:
    insert(connection, "measurements", measurements)
    run(
        connection,
        """
        WITH done AS (
            UPDATE frames SET pending = false WHERE id = ANY(:ids) RETURNING camera_id, local_date
        )
        INSERT INTO stale_days SELECT DISTINCT camera_id, local_date FROM done
        """,
        ids=[measurement["frame_id"] for measurement in measurements],
    )
