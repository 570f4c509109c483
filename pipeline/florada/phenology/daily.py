"""One value a day from a camera's frames, allowing for the glare of each slot and lighting."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from florada.phenology.windows import Floats, Integers, around, count, nearest, quantile

SOFT_DAYS = 10
GLARE_DAYS = 21
REACH_DAYS = SOFT_DAYS + GLARE_DAYS
OWN_DAYS = 3
WORST_GLARE = 0.018
LEAST_DOUBT = 0.0003
SPREADS = 5.0
LEAK = 0.15


@dataclass(frozen=True)
class Daily:
    """One entry for each day with a usable frame. Coverages are shares of the region, 0 to 1."""

    day: Integers
    coverage: Floats
    level: Floats
    doubt: Floats
    slots: Integers

    def __getitem__(self, rows: slice) -> "Daily":
        return Daily(*(column[rows] for column in vars(self).values()))


def summarise(day: Integers, frames: pd.DataFrame) -> Daily:
    days, soft, intense = _by_slot(day, frames)
    shade = _shade(days, soft, intense)[:, None]
    soft_glare, soft_doubt = _glare(days, soft - shade)
    glare, doubt = _glare(days, intense - shade)
    soft_doubt = np.nan_to_num(soft_doubt) + LEAK * np.nan_to_num(glare + doubt)
    coverage = np.hstack([soft, intense])
    glare = np.nan_to_num(np.hstack([soft_glare, glare]))
    doubt = np.hstack([soft_doubt, np.nan_to_num(doubt, nan=WORST_GLARE)])
    weight = _weights(np.where(np.isnan(coverage), np.nan, doubt))
    return Daily(
        day=days,
        coverage=_weighted_median(coverage, weight),
        level=_weighted_median(np.maximum(coverage - glare, np.minimum(coverage, shade)), weight),
        doubt=_weighted_median(doubt, weight),
        slots=count(coverage),
    )


def _by_slot(day: Integers, frames: pd.DataFrame) -> tuple[Integers, Floats, Floats]:
    days, row = np.unique(day, return_inverse=True)
    hours, column = np.unique(np.floor(frames["hour"].to_numpy(float) + 0.5), return_inverse=True)
    intense = frames["lighting"].isin(["intense"]).to_numpy()
    shape = (2, len(days), len(hours))
    cell = np.ravel_multi_index((intense, row, column), shape)
    medians = frames["coverage"].astype(float).groupby(cell).median()
    grid = np.full(shape, np.nan)
    grid.flat[medians.index.to_numpy()] = medians.to_numpy()
    return days, grid[0], grid[1]


def _shade(days: Integers, soft: Floats, intense: Floats) -> Floats:
    in_soft = quantile(soft, 0.5)
    before = nearest(around(days, in_soft, -SOFT_DAYS, 0)[:, ::-1])
    after = nearest(around(days, in_soft, 0, SOFT_DAYS))
    shade = np.fmin(before, after)
    lowest = quantile(around(days, quantile(intense, 0.25), -SOFT_DAYS, SOFT_DAYS), 0.1)
    return np.where(np.isnan(shade), lowest, shade)


def _glare(days: Integers, surplus: Floats) -> tuple[Floats, Floats]:
    surplus = np.column_stack([surplus, quantile(surplus, 0.5)]).clip(min=0)
    before = around(days, surplus, -GLARE_DAYS, -OWN_DAYS - 1)
    after = around(days, surplus, OWN_DAYS + 1, GLARE_DAYS)
    both = np.concatenate([before, after], axis=-1)
    samples = count(both)
    usual = quantile(both, 0.5)
    high = np.fmax(quantile(before, 0.6), quantile(after, 0.6))
    low = quantile(both, 0.15)
    doubt = SPREADS * (1 + 4 / np.maximum(samples, 1)) * (high - 0.8 * low)
    limit = np.maximum(WORST_GLARE, 3 * low)
    usual = np.minimum(usual, limit)
    doubt = np.minimum(doubt, limit - usual)
    own = samples[:, :-1] >= 4
    return np.where(own, usual[:, :-1], usual[:, -1:]), np.where(own, doubt[:, :-1], doubt[:, -1:])


def _weights(doubt: Floats) -> Floats:
    third_least = np.fmax.reduce(np.sort(doubt)[:, :3], axis=1, keepdims=True)
    return np.nan_to_num((np.maximum(doubt, third_least) + LEAST_DOUBT) ** -2.0)


def _weighted_median(values: Floats, weight: Floats) -> Floats:
    order = np.argsort(values, kind="stable")
    cumulative = np.take_along_axis(weight, order, axis=1).cumsum(axis=1)
    middle = (cumulative >= cumulative[:, -1:] / 2).argmax(axis=1)
    rows = np.arange(len(values))
    return values[rows, order[rows, middle]]
