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


def quantile(values: Floats, share: float) -> Floats:
    """The value at or just below a quantile of the last axis, ignoring NaN.

    It is many times faster than `np.nanquantile`, which loops over rows in Python.
    """
    rank = (share * np.maximum(count(values) - 1, 0)).astype(np.int64)
    return np.take_along_axis(np.sort(values), np.expand_dims(rank, -1), axis=-1)[..., 0]


def nearest(values: Floats) -> Floats:
    """The first value along the last axis that is not NaN."""
    return np.take_along_axis(values, np.isnan(values).argmin(axis=-1)[..., None], axis=-1)[..., 0]
