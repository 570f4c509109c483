"""A camera's regions, from a mask image or a PhenoCam ROI list."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path

from florada.errors import FloradaError
from florada.settings_values import spelled_on_disk
from florada.spreadsheet import read_rows
from florada.vision.header import BadImage
from florada.vision.region import decode_mask, encode_mask

COLUMNS = ["start_date", "start_time", "end_date", "end_time", "maskfile"]
OPEN_END = 9999
"""The year that PhenoCam writes for a region still in use."""


@dataclass(frozen=True)
class Region:
    png: bytes | None = None
    """A 1-bit PNG, white = measured, however the mask was saved. None is the whole frame."""
    first: datetime | None = None
    """When it starts to apply, by the site's clock. None is no limit."""
    last: datetime | None = None
    """The last moment that it applies, inclusive."""
    sample_image: str | None = None
    """The name of the frame that it was drawn on."""


def read_regions(path: Path | None) -> list[Region]:
    """A mask image's one region (white = measured), or an ROI list's (0 = measured), by date."""
    if path is None:
        return [Region()]
    if path.suffix.lower() != ".csv":
        return [Region(_read_mask(path, measured="white"))]
    regions = []
    for line, row in read_rows(path, COLUMNS):
        try:
            regions.append(_region(row, path.parent))
        except FloradaError as error:
            raise FloradaError(f"{path}, line {line}: {error}") from error
    if not regions:
        raise FloradaError(f"{path} lists no regions; add a row under its header")
    return sorted(regions, key=lambda region: region.first or datetime.min)


def region_at(regions: list[Region], local: datetime) -> Region | None:
    """The region in force at a local time. Of two that overlap, it is the one that starts later."""
    covering = (
        each for each in regions[::-1] if (each.first or local) <= local <= (each.last or local)
    )
    return next(covering, None)


def _read_mask(path: Path, measured: str) -> bytes:
    try:
        white = decode_mask(path.read_bytes())
    except OSError as error:
        raise FloradaError(f"cannot read {path}: {error.strerror}; check the path") from error
    except (BadImage, ValueError) as error:
        raise FloradaError(f"cannot use the mask {path}: {error}") from error
    mask = white if measured == "white" else ~white
    if not mask.any():
        raise FloradaError(f"the mask {path} is empty; paint the part to measure {measured}")
    return encode_mask(mask)


def _region(row: dict[str, str], folder: Path) -> Region:
    if not row.get("maskfile"):
        raise FloradaError("maskfile is missing; name the mask, or start the line with #")
    first, last = _moment(row, "start", time.min), _moment(row, "end", time.max)
    if first and last and last < first:
        raise FloradaError(
            f"the region ends on {last}, before it starts on {first}; mend the dates"
        )
    png = _read_mask(folder / spelled_on_disk(folder, row["maskfile"]), measured="black")
    open_ended = last is None or last.year == OPEN_END
    return Region(png, first, None if open_ended else last, row.get("sample_image") or None)


def _moment(row: dict[str, str], edge: str, default: time) -> datetime | None:
    day, clock = row.get(f"{edge}_date"), row.get(f"{edge}_time")
    return datetime.combine(_date(day), _time(clock) if clock else default) if day else None


def _date(text: str) -> date:
    """Spreadsheets rewrite dates in the local order, which is accepted when only one fits."""
    numbers = re.sub(r"[/.]", "-", re.sub(r"[ T]00?:00(:00)?$", "", text))
    forms = ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d %B %Y", "%d %b %Y", "%b %d, %Y"]
    days = sorted({reading.date() for reading in _readings(numbers, forms)})
    if not days:
        raise FloradaError(f"cannot read the date {text!r}; write it as YYYY-MM-DD")
    if len(days) > 1 and days[0].year != OPEN_END:
        raise FloradaError(f"{text!r} could be {days[0]} or {days[1]}; write it as YYYY-MM-DD")
    return days[0]


def _time(text: str) -> time:
    if re.fullmatch(r"24:00(:00)?", text):
        return time.max
    if readings := _readings(text, ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"]):
        return readings[0].time()
    raise FloradaError(f"cannot read the time {text!r}; write it as HH:MM:SS")


def _readings(text: str, forms: list[str]) -> list[datetime]:
    readings = []
    for form in forms:
        with suppress(ValueError):
            readings.append(datetime.strptime(text, form))
    return readings
