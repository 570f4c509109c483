"""Which of a source's files are not stored yet, from one listing and the `files` table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from posixpath import splitext
from typing import Any

from florada.cameras.sources import Archive, SourceFile
from florada.errors import FloradaError
from florada.steps.workspace import Workspace
from florada.storage.database import insert, run


@dataclass(frozen=True)
class Unstored:
    file: SourceFile
    arrived: bool
    """It is new or changed since its source was first listed. Any other waits for a backfill."""
    day: date | None = None
    """Its local date, if it has been read before."""


def list_unstored(workspace: Workspace, camera_id: int, source: Archive) -> list[Unstored]:
    """In the order of their names, `a.jpg` before `a (1).jpg`: of two copies the first is kept."""
    listed = {file.path: file for file in source.files()}
    with workspace.database.begin() as connection:
        ask = partial(run, connection, id=camera_id)
        if ask("SELECT listed_at IS NULL FROM cameras WHERE id = :id").scalar():
            insert(connection, "files", [file_row(camera_id, file) for file in listed.values()])
        known: Sequence[Any] = ask("""
            SELECT path, size, modified, local_date, original IS NULL AND rejection IS NULL AS waits
            FROM files WHERE camera_id = :id
        """).all()
        if known and not listed:
            raise FloradaError("its source held files before, and is empty now: is it mounted?")
        gone = [row.path for row in known if row.path not in listed]
        ask("DELETE FROM files WHERE camera_id = :id AND path = ANY(:gone)", gone=gone)
        ask("UPDATE cameras SET listed_at = now() WHERE id = :id")
    unstored = []
    for path, size, modified, day, waits in known:
        file = listed.get(path)
        if file and (file.size, file.modified) == (size, modified):
            del listed[path]
            if waits:
                unstored.append(Unstored(file, arrived=False, day=day))
    unstored += [Unstored(file, arrived=True) for file in listed.values()]
    return sorted(unstored, key=lambda each: splitext(each.file.path))


def ask_sources_again(workspace: Workspace, originals: list[str]) -> None:
    """Make the next ingest store these lost originals again, where a source still has them."""
    if originals:
        with workspace.database.begin() as connection:
            forget = "UPDATE files SET modified = NULL WHERE original = ANY(:originals)"
            run(connection, forget, originals=originals)


def file_row(camera_id: int, file: SourceFile) -> dict[str, Any]:
    """The row of a file that has not been read. With `modified` as NULL it stays an arrival."""
    facts = {"path": file.path, "size": file.size, "modified": file.modified}
    unknown = dict.fromkeys(["local_date", "original", "rejection"])
    return {"camera_id": camera_id, "seen_at": datetime.now(UTC), **facts, **unknown}
