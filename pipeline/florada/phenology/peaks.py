"""Which peaks of a camera's daily level are flowerings, and their dates.

Each peak is judged alone, from the days near it, so that no result depends on distant data.
Coverages are shares of the region, 0 to 1. The factors were tuned on simulated seasons.
"""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from florada.phenology.daily import Daily
from florada.phenology.records import Estimate, Event
from florada.phenology.windows import Floats, around, count, quantile

SIDE_DAYS = 24
"""How far each side of a peak is looked at: a three-week bloom, and a few days beyond it."""
PEAK_SHIFT_DAYS = 4
"""How far the peak's date may lie from the highest day."""
REACH_DAYS = SIDE_DAYS + PEAK_SHIFT_DAYS

SETTLED_DAYS = 14
"""A side with this many days shows the baseline, as no bloom holds its peak for so long."""
COFFEE_DAYS = 4
"""The longest coffee flowering."""
LONGEST_GAP_DAYS = 8
"""Two raised days further apart than this belong to different events."""

LEAST_RISE = 0.0015
"""Half of the weakest flowering, which covers 0.3% of a frame."""
LEAST_HINT = 0.0002
LARGEST_TAG = 0.01
"""A larger rise overnight is more likely flowers than something that has come to stay."""
BY_DAY = 0.6
"""Flowers open at dawn. A rise with this share between a day's first and last frame is suspect."""
LARGEST_VISITOR = 0.015
"""A larger rise in a day's only frame is more likely flowers than a bird or a person."""

EDGE = 0.2
"""The share of the peak's rise at which an event begins and ends. White buds stay below it."""
VALLEY = 0.4
"""A dip to this share of the lower of two peaks parts them."""
SUMMIT = 0.8
"""A day with this share of the highest rise may be the true peak."""
NOISES = 4.0
DRIFT = 0.3
"""The share by which a baseline that is not zero may wander."""
EVIDENCE = 1.8
"""What an event's two best days must add up to, in units of the rise that each needs."""


def baseline(daily: Daily) -> Floats:
    """Each day's level without flowers: the higher of the low levels before and after it."""
    sides = np.array(
        [
            around(daily.day, daily.level, -SIDE_DAYS, 0),
            around(daily.day, daily.level, 0, SIDE_DAYS),
        ]
    )
    low = quantile(sides, 0.2)
    return np.where(count(sides) >= SETTLED_DAYS, low, low.min(axis=0)).max(axis=0)


def flowerings(daily: Daily, judged: NDArray[np.bool_]) -> list[Event]:
    """The events whose highest day is a judged one, in order of time."""
    score = _score(daily)
    highest = score >= quantile(around(daily.day, score, -2, 2), 1)
    lowest = quantile(around(daily.day, daily.level, -SIDE_DAYS, SIDE_DAYS), 0.05)
    events = []
    for day in daily.day[judged & highest & (score - lowest > LEAST_RISE)]:
        first, top, stop = np.searchsorted(daily.day, [day - SIDE_DAYS, day, day + SIDE_DAYS + 1])
        near, top = daily[first:stop], top - first
        for base in _bases(near, top):
            peak = _outline(near, top, base)
            if peak and _stands_out(peak) and _is_no_step(peak):
                events.append(_event(peak))
                break
    return events


@dataclass(frozen=True)
class _Side:
    """How far a peak reaches on one side: in rows, and in days with the least and most possible."""

    rows: int
    days: int
    least: int
    most: int | None
    """None when the level is not seen to come down."""


@dataclass(frozen=True)
class _Peak:
    near: Daily
    top: int
    base: float
    rise: Floats
    span: slice
    before: _Side
    after: _Side
    noise: float
    """The usual change from one day to the next, outside the span."""

    @property
    def hints(self) -> NDArray[np.bool_]:
        """The days that are raised at all, as they are by white buds or wilting flowers."""
        least = max(LEAST_HINT, 3 * self.noise, DRIFT / 2 * self.base)
        return self.rise > np.maximum(self.near.doubt, least)


def _score(daily: Daily) -> Floats:
    """Ranks the days so that a clear one goes before a slightly higher one in glare."""
    return daily.level - daily.doubt / 2


def _bases(near: Daily, top: int) -> list[float]:
    """The baselines to try, highest first.

    After a step the two sides differ, and the higher one holds. But a short side may be raised by
    the flowering itself, so it is only tried when it is flat, and is not the last word.
    """
    sides = near.level[top::-1], near.level[top:]
    floors = [_floor(side) for side in sides]
    side, high, low = sides[int(np.argmax(floors))], max(floors), min(floors)
    if len(side) >= SETTLED_DAYS:
        return [high]
    flat = len(side) > 5 and np.median(side) - high < EDGE * (side[0] - high)
    return [high, low] if flat else [low]


def _floor(level: Floats) -> float:
    """The usual level of the quietest days. A day or two dimmed by fog do not count."""
    if len(level) < 5:
        return float(level.min())
    lowest = np.sort(sliding_window_view(level, 5))[:, 2].min()
    return float(np.median(level[level <= 1.5 * lowest + LEAST_HINT]))


def _outline(near: Daily, top: int, base: float) -> _Peak | None:
    """The peak's extent, or None if it is too low, or only the shoulder of a higher one."""
    rise = near.level - base
    if rise[top] < LEAST_RISE:
        return None
    before, after = _side(near[top::-1], base), _side(near[top:], base)
    span = slice(top - before.rows, top + after.rows + 1)
    rest = np.delete(near.level, span)
    if span.start + _score(near)[span].argmax() != top or len(rest) < 3:
        return None
    noise = float(quantile(np.abs(np.diff(rest)), 0.4))
    return _Peak(near, top, base, rise, span, before, after, noise)


def _side(side: Daily, base: float) -> _Side:
    """Walk away from the peak in row 0. A day lost in glare counts as neither high nor low."""
    distance = np.abs(side.day - side.day[0])
    rise = side.level - base
    edge = EDGE * rise[0]
    beyond = np.maximum.accumulate((rise - side.doubt)[::-1])[::-1]
    limit = np.maximum(edge, VALLEY * np.minimum(rise[0], beyond))
    high = rise - side.doubt / 3 >= edge
    low = (rise < limit) & ((side.coverage - base < limit) | (side.doubt < rise[0]))

    last = 0
    for row in np.flatnonzero(high & ~low)[1:] if high[0] else ():
        gap, lows = distance[row] - distance[last], low[last:row].sum()
        # One low day between high ones is fog, not the end.
        if gap > LONGEST_GAP_DAYS or lows > 1 or (lows and gap > 3):
            break
        last = row
    outside = slice(last + 1, None)
    # A valley's slope belongs to the peak from which it falls.
    if high[outside][:1].any() and distance[last + 1] == distance[last] + 1:
        last += 1
        outside = slice(last + 1, None)

    surely_high = np.flatnonzero((rise - side.doubt / 2)[: last + 1] >= 1.3 * edge)
    surely_low = distance[outside][(low & ((rise < 0.75 * edge) | (limit > edge)))[outside]]
    most = None
    if low[outside].any():
        most = int(surely_low[0] - 1 if len(surely_low) else distance[-1])
    into_gap = rise[last] > rise[0] / 2 and (distance[outside][:1] > distance[last] + 2).any()
    least = distance[surely_high].max(initial=0)
    return _Side(int(last), int(distance[last] + into_gap), int(least), most)


def _stands_out(peak: _Peak) -> bool:
    """Whether neither glare, noise nor one odd frame explains the rise."""
    near = peak.near
    needed = np.hypot(near.doubt, max(LEAST_RISE, NOISES * peak.noise, DRIFT * peak.base))
    strength = (peak.rise / needed)[peak.span]
    if np.sort(strength)[-2:].sum() < EVIDENCE:
        return False
    if near.slots[peak.span][strength > 0.4].sum() > 1:
        return True
    beside = np.isin(np.abs(near.day - near.day[peak.top]), [1, 2])
    too_large = np.median(near.slots) <= 2 and peak.rise[peak.top] >= LARGEST_VISITOR
    return bool(too_large or peak.hints[beside].any())


def _is_no_step(peak: _Peak) -> bool:
    """Whether the rise comes down on both sides, or else has the shape of a flowering.

    A tag, or a change of white balance or model, comes at once and stays flat.
    """
    if peak.before.most is not None and peak.after.most is not None:
        return True
    ongoing = peak.after.most is None
    inward = peak.rise[peak.span][:: 1 if ongoing else -1]
    days = peak.before.days + peak.after.days + 1
    if days > COFFEE_DAYS:
        middle = np.median(inward)
        gradual = inward[:2].max() < 0.75 * middle or inward[-3:].min() > 1.6 * middle
        return len(inward) > 3 and gradual
    outer = peak.span.start - 1 if ongoing else peak.span.stop
    height, start = peak.rise[peak.top], peak.span.start
    came_by_day = ongoing and peak.near.gain[max(start - 1, 0) : start + 1].max() > BY_DAY * height
    return (
        (height >= LARGEST_TAG and not came_by_day)
        or inward.min() < 0.75 * inward.max() - 3 * peak.noise
        or (0 <= outer < len(peak.rise) and peak.hints[outer])
        # A step so soon after the first frame is rare, and no later frame will settle it.
        or (not ongoing and days <= 2)
    )


def _event(peak: _Peak) -> Event:
    near, before, after = peak.near, peak.before, peak.after
    height = peak.rise[peak.top]
    offset = near.day - near.day[peak.top]
    days = np.arange(-before.days, after.days + 1)
    curve = np.interp(days, offset[peak.span], peak.rise[peak.span].clip(0, height))

    summit = (curve - SUMMIT * height).clip(min=0)
    middle = np.rint(np.average(days, weights=summit)).clip(-PEAK_SHIFT_DAYS, PEAK_SHIFT_DAYS)
    lower = offset[peak.rise + near.doubt / 2 < SUMMIT * (height - near.doubt[peak.top] / 2)]
    first = lower[lower < days[summit > 0][0]].max(initial=-SIDE_DAYS - 1) + 1
    last = lower[lower > days[summit > 0][-1]].min(initial=SIDE_DAYS + 1) - 1
    # An event that the series cuts off may peak outside it, by a coffee flowering's length.
    first = max(first, -(before.days + COFFEE_DAYS - 1 if before.most is None else before.most))
    last = min(last, after.days + COFFEE_DAYS - 1 if after.most is None else after.most)

    def on(days_from_top: int) -> date:
        return date(1970, 1, 1) + timedelta(int(near.day[peak.top] + days_from_top))

    earliest = None if before.most is None else on(-before.most)
    latest = None if after.most is None else on(after.most)
    return Event(
        onset=Estimate(on(-before.days), earliest, on(-before.least)),
        peak=Estimate(on(middle), on(first), on(last)),
        end=Estimate(on(after.days), on(after.least), latest),
        peak_coverage=float(near.coverage[peak.top]),
        intensity=float(curve.sum()),
        ongoing=latest is None,
    )
