"""From a camera's raw reading to an instant, a local day, a slot and the height of the sun."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from astral import Observer
from astral.sun import elevation

from florada.settings import ClockCorrection, Site

# A clock that lost its power counts on from 1970, 1980 or 2000; one that ran under zero, from 2106.
BELIEVABLE_YEARS = range(2001, 2099)


@dataclass(frozen=True)
class Placement:
    taken_at: datetime
    """Aware, in UTC."""
    local_date: date
    local_time: time
    slot: time | None
    """None for a frame off the schedule."""
    sun_elevation: float | None
    """Degrees above the horizon; None for a site without coordinates."""
    clock_suspect: bool
    """The time, even after correction, is that of a clock that was reset."""

    @property
    def local(self) -> datetime:
        return datetime.combine(self.local_date, self.local_time)


def place(camera_time: datetime, corrections: Sequence[ClockCorrection], site: Site) -> Placement:
    """Place a naive reading of the site's clock.

    A reading that daylight saving skips or repeats takes the offset in force before the change.
    """
    corrected = _corrected(camera_time, corrections)
    taken_at = corrected.replace(tzinfo=site.zone).astimezone(UTC)
    local = taken_at.astimezone(site.zone).replace(tzinfo=None, fold=0)
    sun = None
    if site.latitude is not None and site.longitude is not None:
        sun = elevation(Observer(site.latitude, site.longitude), taken_at)
    return Placement(
        taken_at, local.date(), local.time(), _slot(local, site), sun, looks_reset(corrected)
    )


def looks_reset(reading: datetime) -> bool:
    return reading.year not in BELIEVABLE_YEARS


def _corrected(reading: datetime, corrections: Sequence[ClockCorrection]) -> datetime:
    for correction in corrections:
        if correction.covers(reading):
            return reading + correction.shift
    return reading


def _slot(local: datetime, site: Site) -> time | None:
    """The nearest shooting time of the same day; the earlier of two that are equally near."""
    distance, slot = min(
        (abs(datetime.combine(local, slot) - local), slot) for slot in site.shooting_times
    )
    return slot if distance <= timedelta(minutes=site.slot_tolerance_minutes) else None
