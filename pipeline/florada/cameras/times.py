"""When a file says that it was taken: its name, its EXIF time, and the rule between them."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from florada.cameras.names import NamedTime, time_in_path
from florada.cameras.patterns import match_pattern
from florada.cameras.schedule import looks_reset
from florada.errors import FloradaError
from florada.settings import Camera, Site

LONGEST_UPLOAD_DELAY = timedelta(days=365)
LONGEST_ZONE_DIFFERENCE = timedelta(days=1)
SAME_MOMENT = timedelta(minutes=2)


@dataclass(frozen=True)
class Reading:
    """Times on the site's clock: naive, and before any clock correction."""

    camera_time: datetime
    time_source: Literal["name", "exif", "modified", "fetched"]
    name_time: datetime | None = None
    exif_time: datetime | None = None


def read_clock(
    path: str, exif_time: datetime | None, modified: datetime, camera: Camera, site: Site
) -> Reading:
    """The camera's raw reading for a file, or FloradaError with the setting that would give one."""
    named = _read_path(path, camera)
    name_time = _name_time(named, site)
    is_set = exif_time and 1900 <= exif_time.year < 2200
    exif_time = _on_site_clock(exif_time, site) if exif_time and is_set else None

    source = camera.time_from
    if source == "auto":
        source = "exif" if exif_time and _exif_wins(exif_time, name_time, named, site) else "name"
    times = {"name": name_time, "exif": exif_time, "modified": _on_site_clock(modified, site)}
    if camera_time := times[source]:
        return Reading(camera_time, source, name_time, exif_time)
    raise FloradaError(_why_not(named, camera))


def fetched_reading(fetched: datetime, site: Site) -> Reading:
    return Reading(_on_site_clock(fetched, site), "fetched")


def possible_days(path: str, modified: datetime, camera: Camera, site: Site) -> tuple[date, date]:
    """The first and last local day that a file can be of, whatever EXIF time is inside it."""
    named = _read_path(path, camera)
    known = _name_time(named, site)
    if camera.time_from == "modified":
        known = _on_site_clock(modified, site)
    exif_may_win = camera.time_from == "auto"
    if (
        not known
        or looks_reset(known)
        or camera.time_from == "exif"
        or (exif_may_win and named.from_folders)
    ):
        return date.min, date.max
    first = known - LONGEST_UPLOAD_DELAY * exif_may_win
    last = known + LONGEST_ZONE_DIFFERENCE * exif_may_win
    corrected = [
        end + correction.shift
        for correction in camera.clock_corrections
        if correction.first <= last and correction.last >= first
        for end in (max(first, correction.first), min(last, correction.last))
    ]
    return min(first, last, *corrected).date(), max(first, last, *corrected).date()


def _name_time(named: NamedTime, site: Site) -> datetime | None:
    is_sure = named.readings and not named.settled_by
    return _on_site_clock(named.readings[0], site) if is_sure else None


def _read_path(path: str, camera: Camera) -> NamedTime:
    if not camera.time_pattern:
        return time_in_path(path, camera.date_order)
    reading = match_pattern(camera.time_pattern, path)
    return NamedTime((reading,) if reading else ())


def _on_site_clock(reading: datetime, site: Site) -> datetime:
    return reading.astimezone(site.zone).replace(tzinfo=None) if reading.tzinfo else reading


def _exif_wins(exif: datetime, name: datetime | None, named: NamedTime, site: Site) -> bool:
    """EXIF is written at the shot, a name perhaps later: EXIF wins unless it cannot be right."""
    if looks_reset(exif):
        return looks_reset(name) if name else not named.settled_by
    if name is None or looks_reset(name) or named.from_folders:
        return True
    offset = site.zone.utcoffset(name)
    exif_is_in_utc = offset and abs(name - offset - exif) <= SAME_MOMENT
    return -LONGEST_ZONE_DIFFERENCE < name - exif < LONGEST_UPLOAD_DELAY and not exif_is_in_utc


def _why_not(named: NamedTime, camera: Camera) -> str:
    if camera.time_from == "exif":
        return 'the file has no EXIF time; set time_from = "auto" to read its name'
    ways = " or ".join(f"{reading:%Y-%m-%d %H:%M}" for reading in named.readings)
    if named.settled_by == "date_order" and not ways:
        return f'the date in the name does not fit date_order = "{camera.date_order}"; correct it'
    if named.settled_by == "date_order":
        return f'the name could mean {ways}; set date_order = "dmy", "mdy" or "ymd"'
    if named.settled_by:
        return f"the name could mean {ways}; set time_pattern to say which"
    and_exif = " and the file has no EXIF time" if camera.time_from == "auto" else ""
    if camera.time_pattern:
        return f'the name does not fit time_pattern = "{camera.time_pattern}"{and_exif}; correct it'
    return (
        f"the name has no date with a time of day{and_exif}; set time_pattern, such as "
        '"%Y%m%d_%H%M", or time_from = "modified" to use the time when the file was written'
    )
