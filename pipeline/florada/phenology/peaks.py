"""Whether a peak of the daily series is a flowering, and its dates."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from florada.phenology.daily import Daily
from florada.phenology.records import Estimate, Event
from florada.phenology.windows import Floats, around, count, quantile

SIDE_DAYS = 24
PEAK_SHIFT_DAYS = 4
REACH_DAYS = SIDE_DAYS + PEAK_SHIFT_DAYS
LEAST_RISE = 0.0015
LONE_RISE = 0.008
LARGEST_TAG = 0.01
EDGE = 0.2
VALLEY = 0.4
LONGEST_GAP = 5
SETTLED_DAYS = 14
COFFEE_DAYS = 4


def baseline(daily: Daily) -> Floats:
    before = around(daily.day, daily.level, -SIDE_DAYS, 0)
    after = around(daily.day, daily.level, 0, SIDE_DAYS)
    levels = np.array([quantile(before, 0.2), quantile(after, 0.2)])
    settled = np.array([count(before), count(after)]) >= SETTLED_DAYS
    return np.where(settled, levels, levels.min(axis=0)).max(axis=0)


def flowerings(daily: Daily, judged) -> list[Event]:
    score = daily.level - daily.doubt / 2
    highest = score >= quantile(around(daily.day, score, -2, 2), 1)
    lowest = quantile(around(daily.day, daily.level, -SIDE_DAYS, SIDE_DAYS), 0.05)
    events = []
    for day in daily.day[judged & highest & (score - lowest > LEAST_RISE)]:
        first, top, stop = np.searchsorted(daily.day, [day - SIDE_DAYS, day, day + SIDE_DAYS + 1])
        if event := _flowering(daily[first:stop], top - first):
            events.append(event)
    return events


def _floor(level: Floats) -> float:
    if len(level) < 5:
        return float(level.min())
    return float(np.sort(np.lib.stride_tricks.sliding_window_view(level, 5))[:, 2].min())


@dataclass(frozen=True)
class _Side:
    """One side of a peak, in days from it."""

    rows: int
    days: int
    least: int
    most: int | None


def _side(side: Daily, base: float) -> _Side:
    distance = np.abs(side.day - side.day[0])
    rise = side.level - base
    edge = EDGE * rise[0]
    beyond = np.maximum.accumulate((rise - side.doubt)[::-1])[::-1]
    limit = np.maximum(edge, VALLEY * np.minimum(rise[0], beyond))
    inside = rise - side.doubt / 3 >= edge
    low = (rise < limit) & ((side.coverage - base < limit) | (side.doubt < rise[0]))
    last = lows = 0
    for row in range(1, len(rise)):
        if distance[row] - distance[last] > LONGEST_GAP:
            break
        if low[row]:
            lows += 1
            if lows == 2:
                break
        elif inside[row]:
            if lows and distance[row] - distance[last] > 3:
                break
            last, lows = row, 0
    while (
        last + 1 < len(rise)
        and distance[last + 1] - distance[last] == 1
        and edge <= rise[last + 1] < rise[last]
        and inside[last + 1]
    ):
        last += 1
    sure = np.flatnonzero((rise - side.doubt / 2)[: last + 1] >= 1.3 * edge)
    over = np.flatnonzero(
        low[last + 1 :] & ((rise[last + 1 :] < 0.75 * edge) | (limit[last + 1 :] > edge))
    )
    most = int(distance[last + 1 + over[0]]) - 1 if len(over) else None
    if most is None and low[last + 1 :].any():
        most = int(distance[-1])
    unseen = int(distance[last + 1] - distance[last] - 1) if last + 1 < len(rise) else 0
    guess = min(unseen // 2, 1) if rise[last] > 0.5 * rise[0] else 0
    return _Side(
        last, int(distance[last]) + guess, int(distance[sure[-1]]) if len(sure) else 0, most
    )


def _flowering(near: Daily, top: int) -> Event | None:
    sides = near[top::-1], near[top:]
    floors = [_floor(side.level) for side in sides]
    base = min(floors)
    for side, floor in zip(sides, floors, strict=True):
        settled = len(side.day) >= SETTLED_DAYS or (
            len(side.day) > 5 and np.median(side.level) - floor < 0.2 * (side.level[0] - floor)
        )
        if settled:
            base = max(base, floor)
    rise = near.level - base
    if rise[top] < LEAST_RISE:
        return None
    before, after = (_side(side, base) for side in sides)
    span = slice(top - before.rows, top + after.rows + 1)
    score = near.level - near.doubt / 2
    if span.start + score[span].argmax() != top:
        return None
    rest = np.delete(near.level, span)
    if len(rest) < 3:
        return None
    noise = float(np.median(np.abs(np.diff(rest))))
    needed = near.doubt + max(LEAST_RISE, 4 * noise, 0.3 * base)
    strength = (rise / needed)[span]
    if strength.max() < 1 and (strength > 0.7).sum() < 2:
        return None
    if near.slots[span][strength > 0.4].sum() < 2 and rise[top] < LONE_RISE:
        return None
    days = near.day[top]
    length = before.days + after.days + 1
    if before.most is None or after.most is None:
        inner = rise[span] if after.most is None else rise[span][::-1]
        shaped = len(inner) > 1 and inner[0] < 0.6 * np.median(inner[1:])
        brief = length <= COFFEE_DAYS and (after.most is not None or rise[top] >= LARGEST_TAG)
        if not (shaped or brief):
            return None

    def on(offset: int) -> date:
        return date(1970, 1, 1) + timedelta(int(days + offset))

    offsets = np.arange(-before.days, after.days + 1)
    curve = np.interp(offsets, near.day[span] - days, np.minimum(rise[span], rise[top]))
    weight = (curve - 0.8 * rise[top]).clip(min=0)
    peak = int(np.clip(np.rint(offsets @ weight / weight.sum()), -PEAK_SHIFT_DAYS, PEAK_SHIFT_DAYS))
    lower = (near.day - days)[rise + near.doubt / 2 < 0.8 * (rise[top] - near.doubt[top] / 2)]
    could = np.append(offsets[curve >= 0.8 * rise[top]], peak)
    first = max(
        lower[lower < could.min()].max(initial=-SIDE_DAYS) + 1,
        -(before.days if before.most is None else before.most),
    )
    last = min(
        lower[lower > could.max()].min(initial=SIDE_DAYS) - 1,
        after.days if after.most is None else after.most,
    )
    return Event(
        onset=Estimate(
            on(-before.days), None if before.most is None else on(-before.most), on(-before.least)
        ),
        peak=Estimate(on(peak), on(min(first, peak)), on(max(last, peak))),
        end=Estimate(
            on(after.days), on(after.least), None if after.most is None else on(after.most)
        ),
        peak_coverage=float(near.coverage[top]),
        intensity=float(curve.clip(min=0).sum()),
        ongoing=after.most is None,
    )
