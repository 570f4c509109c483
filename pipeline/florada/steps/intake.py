"""What becomes of one file: a frame, a rejection, or nothing yet."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from florada.cameras.sources import Archive, SourceFile
from florada.errors import FloradaError
from florada.settings import Camera, Site
from florada.steps.register import reading_columns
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
        if _is_changing(source, file):
            return None
        return Rejected(str(error), retry=not isinstance(error, BadImage))
    try:
        reading = reading_columns(file.path, header.exif_time, file.modified, camera, site)
    except FloradaError as error:
        return Rejected(str(error))
    return _accept(data, header, file.path, file.modified, reading)


def take_snapshot(data: bytes, fetched: datetime, site: Site) -> Accepted:
    """A live picture is stamped with the moment that it was fetched, whatever it says itself."""
    local = fetched.astimezone(site.zone).replace(tzinfo=None)
    reading = {"camera_time": local, "time_source": "fetched", "name_time": None, "exif_time": None}
    return _accept(data, read_header(data), f"snapshot {local:%F %T}", fetched, reading)


def _accept(
    data: bytes, header: Header, path: str, modified: datetime, reading: dict[str, Any]
) -> Accepted:
    facts = {"file": path, "modified": modified, "width": header.width, "height": header.height}
    exif = header.exif_time and header.exif_time.isoformat()
    return Accepted(data, SUFFIXES[header.format], facts | reading | {"exif_reading": exif})


def _is_changing(source: Archive, file: SourceFile) -> bool:
    if file.path.endswith("/"):
        return False
    age = (datetime.now(UTC) - file.modified).total_seconds()
    if -1 < age < SETTLE_SECONDS:
        time.sleep(SETTLE_SECONDS - age)
    try:
        now = source.stat(file.path)
    except FloradaError:
        return False
    # S3 gives milliseconds in a listing, and whole seconds for one object.
    return not now or now.size != file.size or (now.modified - file.modified).total_seconds() >= 1
