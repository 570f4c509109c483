"""Flowering events from one camera's frames. The method is described in docs/events.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from florada.phenology import daily, peaks
from florada.phenology.records import Estimate, Event
from florada.phenology.windows import around, count

__all__ = ["REACH", "Detection", "Estimate", "Event", "detect", "match"]

REACH = timedelta(days=daily.REACH_DAYS + peaks.REACH_DAYS)
"""A day's row, and an event that peaks on it, depend only on frames at most this far from it."""

ENOUGH_DAYS, NEARBY_DAYS = 5, 13
"""A day is judged when this many days have a usable frame, within this many days of it."""


@dataclass(frozen=True)
class Detection:
    """A camera's events in order of time, and one row for each day that has frames.

    `days` has the columns `local_date`, `coverage` (NaN without a usable frame), `baseline` (what
    that day's frames would show without flowers) and `judged` (False: too little data to tell).
    """

    events: list[Event]
    days: pd.DataFrame


def detect(frames: pd.DataFrame) -> Detection:
    """Find the flowerings in one camera's frames, given in any order.

    The columns are `local_date` (datetime64), `hour` (local clock time), `lighting` ('soft' or
    'intense') and `coverage` (0 to 1, NaN when the frame is unusable).
    """
    day = frames["local_date"].to_numpy("datetime64[D]").astype(np.int64)
    usable = frames["coverage"].notna().to_numpy()
    days, first = np.unique(day, return_index=True)
    coverage, baseline = np.full((2, len(days)), np.nan)
    judged = np.zeros(len(days), dtype=bool)
    events = []
    if usable.any():
        series = daily.summarise(day[usable], frames[usable])
        rows = np.searchsorted(days, series.day)
        coverage[rows] = series.coverage
        baseline[rows] = peaks.baseline(series) + series.coverage - series.level
        nearby = around(series.day, series.level, -NEARBY_DAYS, NEARBY_DAYS)
        judged[rows] = count(nearby) >= ENOUGH_DAYS
        events = peaks.flowerings(series, judged[rows])
    columns = {"coverage": coverage, "baseline": baseline, "judged": judged}
    dates = pd.to_datetime(frames["local_date"].to_numpy()[first])
    return Detection(events, pd.DataFrame({"local_date": dates, **columns}))


def match(old: Sequence[tuple[date, date]], new: Sequence[tuple[date, date]]) -> list[int | None]:
    """For each new (onset, end) span, the index of the old span whose id it keeps, or None.

    Spans that overlap or touch can be the same event. The pairs that share most days go first, and
    no old span is used twice.
    """
    pairs = sorted(
        (max(onset, old_onset) - min(end, old_end), new_index, old_index)
        for new_index, (onset, end) in enumerate(new)
        for old_index, (old_onset, old_end) in enumerate(old)
    )
    kept: list[int | None] = [None] * len(new)
    for distance, new_index, old_index in pairs:
        if distance.days <= 1 and kept[new_index] is None and old_index not in kept:
            kept[new_index] = old_index
    return kept
