"""Order statistics over windows of days, for series with gaps."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def around(days: Integers, values: Floats, first: int, last: int) -> Floats:
    """Each day's values from `first` to `last` days later, on a new last axis.

    `days` holds the ascending day number of each row of `values`. A missing day gives NaN.
    """
    wanted = days[:, None] + np.arange(first, last + 1)
    rows = np.searchsorted(days, wanted).clip(max=len(days) - 1)
    padded = np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])
    return np.moveaxis(padded[np.where(days[rows] == wanted, rows, -1)], 1, -1)


def count(values: Floats) -> Integers:
    """How many values along the last axis are not NaN."""
    return np.count_nonzero(~np.isnan(values), axis=-1)


def quantiles(values: Floats, *shares: float) -> Floats:
    """The values at or just below quantiles of the last axis, ignoring NaN, on a new first axis.

    It is many times faster than `np.nanquantile`, which loops over rows in Python.
    """
    ranks = np.multiply.outer(np.maximum(count(values) - 1, 0), shares).astype(np.int64)
    return np.moveaxis(np.take_along_axis(np.sort(values), ranks, axis=-1), -1, 0)


def quantile(values: Floats, share: float) -> Floats:
    return quantiles(values, share)[0]


def nearest(values: Floats) -> Floats:
    """The first value along the last axis that is not NaN."""
    return np.take_along_axis(values, np.isnan(values).argmin(axis=-1)[..., None], axis=-1)[..., 0]
