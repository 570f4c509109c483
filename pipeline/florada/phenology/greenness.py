"""PhenoCam's daily greenness."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # An export needs only the limits, and pandas is slow to import.
    import pandas as pd

LOWEST_SUN = 10.0
DARKEST, BRIGHTEST = 100.0, 665.0


def daily_gcc_90(frames: "pd.DataFrame") -> "pd.Series":
    """The 90th percentile of each day's green chromatic coordinate, indexed by `local_date`.

    `frames` has the columns `local_date`, `gcc`, `brightness` (mean R + G + B, 0 to 765) and
    `sun_elevation` (degrees; NaN is not filtered). The limits are those of PhenoCam's vegindex.
    A day on which no frame passes them gives NaN.
    """
    passes = frames["brightness"].between(DARKEST, BRIGHTEST) & ~(
        frames["sun_elevation"].astype(float) < LOWEST_SUN
    )
    gcc = frames["gcc"].astype(float).where(passes)
    return gcc.groupby(frames["local_date"]).quantile(0.9).rename("gcc_90")
