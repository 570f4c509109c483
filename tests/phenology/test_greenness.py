import numpy as np
import pandas as pd
import pytest

from florada.phenology.greenness import daily_gcc_90


def test_filters_dark_bright_and_low_sun_frames():
    frames = pd.DataFrame(
        [
            ("2017-03-01", 0.3, 100, 10),
            ("2017-03-01", 0.4, 665, np.nan),
            ("2017-03-01", 0.9, 99, 40),
            ("2017-03-01", 0.9, 666, 40),
            ("2017-03-02", 0.9, 300, 9.9),
        ],
        columns=["local_date", "gcc", "brightness", "sun_elevation"],
    )
    assert daily_gcc_90(frames).tolist() == pytest.approx([0.39, np.nan], nan_ok=True)


def test_equals_the_published_harvard_series(photos):
    folder = photos / "phenocam" / "harvard" / "ROI"
    frames, days = (
        pd.read_csv(folder / f"harvard_DB_0001_{name}.csv", comment="#", parse_dates=["date"])
        for name in ("roistats", "1day")
    )
    frames = frames[frames["b_5_qtl"] <= 90]
    ours = daily_gcc_90(
        frames.assign(
            local_date=frames["date"],
            brightness=frames["r_mean"] + frames["g_mean"] + frames["b_mean"],
            sun_elevation=frames["solar_elev"],
        )
    ).dropna()
    published = days.set_index("date")["gcc_90"].dropna()
    assert len(published) == 355
    assert ours.index.tolist() == published.index.tolist()
    # The file has five decimals, so it is exact to half of the last one.
    assert ours.to_numpy() == pytest.approx(published.to_numpy(), abs=5.001e-6)
