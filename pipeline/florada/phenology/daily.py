"""One value a day from a camera's frames, allowing for the glare of each slot and lighting.

Coverages are shares of the region, 0 to 1. The factors were tuned on simulated seasons.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from florada.phenology.windows import Floats, Integers, around, count, nearest, quantile, quantiles

SOFT_DAYS = 10
"""How far to look for a day with soft light."""
GLARE_DAYS = 21
"""How far to look for frames that show a slot's glare."""
REACH_DAYS = SOFT_DAYS + GLARE_DAYS
OWN_DAYS = 3
"""Days this near may share a flowering, so they are no evidence of each other's glare."""

WORST_GLARE = 0.018
"""What is assumed of an unknown sun. A poor model read up to 1.5% on sunlit, flower-free grass."""
LEAST_DOUBT = 0.0003
SPREADS = 3.0
FEW = 4.0
"""With only this many samples of glare, the doubt is doubled."""
OUTLIER = 12.0
"""A surplus this many times a low one comes from another flowering, not from glare."""
EVEN = 0.4
"""The share by which a day's slots differ over true flowers."""
LEAK = 0.15
"""The share of a slot's glare that may reach a frame classed as soft."""


@dataclass(frozen=True)
class Daily:
    """One entry for each day with a usable frame."""

    day: Integers
    """Days since 1970, ascending."""
    coverage: Floats
    """The median of the day's slots, in which those with little glare weigh most."""
    level: Floats
    """The same, less each slot's usual glare."""
    doubt: Floats
    """How much of the level may still be glare."""
    slots: Integers
    """How many slots, by lighting, stand behind the day."""
    gain: Floats
    """How much more the day's last slot shows than its first."""

    def __getitem__(self, rows: slice) -> "Daily":
        return Daily(*(column[rows] for column in vars(self).values()))


def summarise(day: Integers, frames: pd.DataFrame) -> Daily:
    """The daily series of usable frames, given each one's day number."""
    days, soft, intense = _by_slot(day, frames)
    shade = _shade(days, soft, intense)[:, None]
    soft_glare, soft_doubt = _glare(days, soft - shade)
    glare, doubt = _glare(days, intense - shade)
    soft_doubt = np.nan_to_num(soft_doubt) / 2 + LEAK * np.nan_to_num(glare + doubt)
    coverage = np.hstack([soft, intense])
    glare = np.nan_to_num(np.hstack([soft_glare, glare]))
    doubt = np.hstack([soft_doubt, np.nan_to_num(doubt, nan=WORST_GLARE)])
    weight = _weights(np.where(np.isnan(coverage), np.nan, doubt))
    cleaned = np.maximum(coverage - glare, np.minimum(coverage, shade))
    low, level, high = (_weighted_quantile(cleaned, weight, share) for share in (0.2, 0.5, 0.8))
    # Flowers show alike in every slot, so slots that disagree betray glare that was not foreseen.
    discord = 2 * (high - low - EVEN * level)
    by_hour = np.fmin(*np.hsplit(cleaned, 2))
    return Daily(
        day=days,
        coverage=_weighted_quantile(coverage, weight, 0.5),
        level=level,
        doubt=np.maximum(_weighted_quantile(doubt, weight, 0.5), np.minimum(discord, level)),
        slots=count(coverage),
        gain=nearest(by_hour[:, ::-1]) - nearest(by_hour),
    )


def _by_slot(day: Integers, frames: pd.DataFrame) -> tuple[Integers, Floats, Floats]:
    """The days, and median coverage by day and nearest hour, in soft and in intense light."""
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
    """What each day would show without glare, from the nearest soft light if there is any."""
    in_soft = quantile(soft, 0.5)
    before = nearest(around(days, in_soft, -SOFT_DAYS, 0)[:, ::-1])
    after = nearest(around(days, in_soft, 0, SOFT_DAYS))
    shade = np.fmin(before, after)
    lowest = quantile(around(days, quantile(intense, 0.25), -SOFT_DAYS, SOFT_DAYS), 0.1)
    return np.where(np.isnan(shade), lowest, shade)


def _glare(days: Integers, surplus: Floats) -> tuple[Floats, Floats]:
    """The usual surplus of each day and slot on other days, and how far it may be exceeded."""
    # The added column, all slots together, stands in for a slot that has few frames of its own.
    surplus = np.column_stack([surplus, quantile(surplus, 0.5)]).clip(min=0)
    before = around(days, surplus, -GLARE_DAYS, -OWN_DAYS - 1)
    after = around(days, surplus, OWN_DAYS + 1, GLARE_DAYS)
    both = np.concatenate([before, after], axis=-1)
    usual, doubt = _spread(both)
    # A change of model may have made the glare worse on one side only.
    for side in (before, after):
        doubt = np.where(count(side) >= 6, np.maximum(doubt, _spread(side)[1]), doubt)
    own = count(both)[:, :-1] >= FEW
    return np.where(own, usual[:, :-1], usual[:, -1:]), np.where(own, doubt[:, :-1], doubt[:, -1:])


def _spread(samples: Floats) -> tuple[Floats, Floats]:
    lowest, lower = quantiles(samples, 0.15, 0.35)
    worst = np.maximum(WORST_GLARE, 3 * lowest)
    most = np.minimum(OUTLIER * lower + 0.001, worst)
    samples = np.where(samples <= most[..., None], samples, np.nan)
    low, usual, high = quantiles(samples, 0.15, 0.5, 0.75)
    doubt = SPREADS * (1 + FEW / np.maximum(count(samples), 1)) * (high - 0.8 * low)
    return usual, np.minimum(doubt, worst - usual)


def _weights(doubt: Floats) -> Floats:
    """Inverse variances, with the best three made equal so that no odd frame decides a day."""
    third_least = np.fmax.reduce(np.sort(doubt)[:, :3], axis=1, keepdims=True)
    return np.nan_to_num((np.maximum(doubt, third_least) + LEAST_DOUBT) ** -2.0)


def _weighted_quantile(values: Floats, weight: Floats, share: float) -> Floats:
    order = np.argsort(values, kind="stable")
    cumulative = np.take_along_axis(weight, order, axis=1).cumsum(axis=1)
    rank = (cumulative >= share * cumulative[:, -1:]).argmax(axis=1)
    rows = np.arange(len(values))
    return values[rows, order[rows, rank]]
