"""Soft or intense light, by the standard of one camera's own frames.

Contrast depends on the scene as much as on the light: coffee rows under cloud can show more than a
leafless forest does in sun. Over grass and over a forest, sun raised it by about a half; the
factors were tuned on simulated seasons in which it does the same.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from florada.phenology.windows import Floats, around, quantile

REACH_DAYS = 21
"""A frame's class depends only on frames at most this many days from it."""

SUN = 1.2
"""A frame with this many times the contrast of the dullest days is intense."""
CLOUD = 0.8
"""Otherwise, one with this share of the sunniest days' is soft."""


def is_intense(frames: pd.DataFrame, usual: float) -> NDArray[np.bool_]:
    """For each of a camera's usable frames, with the columns `local_date` and `contrast`.

    `usual` is the contrast that parts the classes in an ordinary scene. It holds while the weather
    stays the same, as the frames then cannot show which weather that is.
    """
    days, row = np.unique(frames["local_date"].to_numpy("datetime64[D]"), return_inverse=True)
    by_day = frames["contrast"].groupby(row)

    def nearby(daily: pd.Series) -> Floats:
        return around(days.astype(np.int64), daily.to_numpy(float), -REACH_DAYS, REACH_DAYS)

    dullest = quantile(nearby(by_day.quantile(0.25, interpolation="lower")), 0.1)
    sunniest = quantile(nearby(by_day.quantile(0.75, interpolation="higher")), 0.9)
    threshold = np.minimum(np.maximum(usual, CLOUD * sunniest), SUN * dullest)
    return frames["contrast"].to_numpy() > threshold[row]
