import numpy as np
import pandas as pd
import pytest

from florada.phenology.lighting import is_intense

USUAL = 0.49


def intense_days(dull, sunny):
    """Of 40 days with three frames each, in a scene with that contrast under cloud."""
    day = np.repeat(np.arange(40), 3)
    contrast = dull * np.where(np.isin(day, sunny), 1.5, 1)
    contrast *= np.random.default_rng(0).uniform(0.93, 1.07, len(day))
    frames = pd.DataFrame({"local_date": pd.to_datetime(day, unit="D"), "contrast": contrast})
    return day[is_intense(frames, USUAL)].tolist()


@pytest.mark.parametrize("dull", [0.25, 0.42, 0.7], ids=["flat", "ordinary", "deep"])
@pytest.mark.parametrize("sunny", [np.r_[5:9, 20:23, 31:37], np.r_[0:8, 13:30, 35:40]])
def test_sunny_spells_are_found_in_any_scene(dull, sunny):
    assert intense_days(dull, sunny) == sunny.repeat(3).tolist()


def test_the_first_sun_is_found_in_a_flat_scene():
    assert intense_days(0.25, [39]) == [39] * 3


def test_sun_at_noon_alone_is_found_in_a_deep_scene():
    frames = pd.DataFrame({"local_date": pd.date_range("2017-03-01", periods=9).repeat(3)})
    intense = is_intense(frames.assign(contrast=[0.7, 1.0, 0.65] * 9), USUAL)
    assert intense.tolist() == [False, True, False] * 9


def test_weather_that_never_changes_is_not_split_in_two():
    assert intense_days(0.42, []) == []
    assert len(intense_days(0.42, range(40))) == 120
