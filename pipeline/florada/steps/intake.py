"""What becomes of one file: a frame, a rejection, or nothing yet."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from florada.cameras.sources import Archive, Snapshot, SourceFile
from florada.cameras.times import Reading, fetched_reading, read_clock
from florada.errors import FloradaError
from florada.settings import Camera, Site
from florada.vision.header import BadImage, Header, read_header

SETTLE_SECONDS = 3
"""A broken file that is younger than this is watched that long, in case it is being uploaded."""

SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tif", "WEBP": ".webp"}


@dataclass(frozen=True)
class Accepted:
    data: bytes
    suffix: str
    columns: dict[str, Any]
    """Those of its frame that the file alone decides."""


@dataclass(frozen=True)
class Rejected:
    reason: str
    retry: bool = False
    """The fault may pass while the file stays as it is, as a lack of permission can."""


def take_file(
    source: Archive, file: SourceFile, camera: Camera, site: Site
) -> Accepted | Rejected | None:
    """None for a file that is still being written, or has gone since it was listed."""
    try:
        data = source.read(file.path)
        header = read_header(data)
    except FloradaError as error:
        age = (datetime.now(UTC) - file.modified).total_seconds()
        if -1 < age < SETTLE_SECONDS:
            time.sleep(SETTLE_SECONDS - age)
        if _has_changed(source, file):
            return None
        return Rejected(str(error), retry=not isinstance(error, BadImage))
    if camera.time_from == "modified" and _has_changed(source, file):
        return None  # The next shot has overwritten it, and must not get this one's time.
    try:
        reading = read_clock(file.path, header.exif_time, file.modified, camera, site)
    except FloradaError as error:
        return Rejected(str(error))
    return _accept(data, header, file.path, file.modified, reading)


def take_snapshot(source: Snapshot, site: Site) -> Accepted:
    """A live picture is stamped with the moment that it was fetched, whatever it says itself."""
    data, fetched = source.fetch(), datetime.now(UTC)
    reading = fetched_reading(fetched, site)
    name = f"snapshot {reading.camera_time:%Y-%m-%d %H:%M:%S}"
    return _accept(data, read_header(data), name, fetched, reading)


def _accept(
    data: bytes, header: Header, path: str, modified: datetime, reading: Reading
) -> Accepted:
    facts = {"file": path, "modified": modified, "width": header.width, "height": header.height}
    exif = header.exif_time and header.exif_time.isoformat()
    return Accepted(data, SUFFIXES[header.format], facts | vars(reading) | {"exif_reading": exif})


def _has_changed(source: Archive, file: SourceFile) -> bool:
    try:
        return source.stat(file.path) != file
    except FloradaError:
        return False
