"""How much work there is, how far it has got, and how to split it."""

import math
from dataclasses import dataclass
from datetime import date

from florada.cameras.sources import Archive, open_source
from florada.cameras.times import possible_days
from florada.errors import FloradaError
from florada.steps.workspace import SELECTED, Selection, Workspace
from florada.storage.database import run

BATCH_FRAMES, MOST_BATCHES = 4000, 200
"""A task takes seconds to start and to load the model, so it is given minutes of work."""


@dataclass(frozen=True)
class Tally:
    frames: int
    pending: int
    """Frames that are not measured yet."""
    unread: int
    """Listed files that are, or may be, of the selected days."""
    other_days: int
    """Listed files that wait for a backfill of other days."""
    rejected: int
    crashed: int
    """Frames that crash whatever measures them."""


def tally(workspace: Workspace, selection: Selection) -> Tally:
    counts = f"""
        SELECT * FROM (
            SELECT count(*), count(*) FILTER (WHERE pending) FROM frames WHERE {SELECTED}
        ) AS frames, (
            SELECT
                count(*) FILTER (WHERE rejection IS NULL AND elsewhere IS NOT TRUE),
                count(*) FILTER (WHERE rejection IS NULL AND elsewhere),
                count(rejection)
            FROM files, LATERAL (SELECT local_date NOT BETWEEN :first AND :last) AS day (elsewhere)
            WHERE camera_id = ANY(:cameras) AND original IS NULL
        ) AS files, (
            SELECT count(*) FROM measurements JOIN frames USING (setup_id)
            WHERE frame_id = id AND quality = 'crashed' AND {SELECTED}
        ) AS crashed
    """
    with workspace.database.connect() as connection:
        return Tally(*run(connection, counts, **workspace.scope(selection)).one())


def empty_sources(workspace: Workspace, selection: Selection) -> list[str]:
    """The cameras whose source has never held a picture, as a new or an unmounted one has not."""
    empty = """
        SELECT name FROM cameras
        WHERE id = ANY(:cameras) AND listed_at IS NOT NULL AND problem IS NULL
            AND NOT EXISTS (SELECT FROM files WHERE camera_id = cameras.id)
        ORDER BY name
    """
    with workspace.database.connect() as connection:
        return list(run(connection, empty, **workspace.scope(selection)).scalars())


def has_work(workspace: Workspace) -> bool:
    """Whether anything is left to measure or to summarise."""
    question = """
        SELECT EXISTS (SELECT FROM stale_days) OR EXISTS (
            SELECT FROM frames JOIN cameras ON cameras.id = camera_id WHERE pending AND NOT retired
        )
    """
    with workspace.database.connect() as connection:
        return bool(run(connection, question).scalar())


def forget_crashes(workspace: Workspace, selection: Selection) -> None:
    """Make the selected frames that were blamed for a crash wait to be measured again."""
    forget = f"""
        WITH forgotten AS (
            DELETE FROM measurements USING frames
            WHERE (frame_id, measurements.setup_id) = (frames.id, frames.setup_id)
                AND quality = 'crashed' AND {SELECTED}
            RETURNING frame_id
        )
        UPDATE frames SET pending = true FROM forgotten WHERE id = frame_id
    """
    with workspace.database.begin() as connection:
        run(connection, forget, **workspace.scope(selection))


def batches(workspace: Workspace, selection: Selection) -> list[tuple[date, date]]:
    """The first and last day of each run of days that one task should measure."""
    per_day = f"""
        SELECT local_date, count(*) FROM frames WHERE pending AND {SELECTED} GROUP BY 1 ORDER BY 1
    """
    with workspace.database.connect() as connection:
        days = run(connection, per_day, **workspace.scope(selection)).all()
    total = sum(count for _, count in days)
    number = min(math.ceil(total / BATCH_FRAMES), MOST_BATCHES)
    spans: dict[int, tuple[date, date]] = {}
    before = 0
    for day, count in days:
        batch = before * number // total
        spans[batch] = spans.get(batch, (day,))[0], day
        before += count
    return list(spans.values())


def rehearse(workspace: Workspace, selection: Selection) -> list[str]:
    """A line for each camera on what a backfill would do. It opens no file and stores nothing."""
    ids = {(s.name, c.name): each for each, (s, c) in workspace.cameras(selection).items()}
    settled = """
        SELECT path, size, modified FROM files WHERE camera_id = :id AND (
            original IS NOT NULL OR rejection IS NOT NULL OR local_date NOT BETWEEN :first AND :last
        )
    """
    lines = []
    for site, camera in workspace.settings.select(selection.site, selection.cameras):
        own = Selection(site.name, [camera.name], selection.first, selection.last)
        with workspace.database.connect() as connection:
            scope = workspace.scope(own) | {"id": ids.get((site.name, camera.name))}
            known = {tuple(row) for row in run(connection, settled, **scope)}
        try:
            source = open_source(camera)
            spans = [
                possible_days(file.path, file.modified, camera, site)
                for file in (source.files() if isinstance(source, Archive) else ())
                if (file.path, file.size, file.modified) not in known
            ]
            new = sum(selection.meets(*span) for span in spans)
            pending = tally(workspace, own).pending
            lines.append(f"{camera.name}: {new:,} files to read, {pending:,} frames to measure")
        except FloradaError as error:
            lines.append(f"{camera.name}: {error}")
    return lines
