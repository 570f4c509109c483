"""What is known of a flowering."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A local date with inclusive bounds. A bound is None when the series does not show it."""

    date: datetime.date
    earliest: datetime.date | None
    latest: datetime.date | None


@dataclass(frozen=True)
class Event:
    """A flowering, from its first to its last day with a fifth of the peak's rise."""

    onset: Estimate
    peak: Estimate
    end: Estimate
    peak_coverage: float
    """The highest daily coverage, 0 to 1."""
    intensity: float
    """Coverage above the baseline, summed over the days from onset to end."""
    ongoing: bool
