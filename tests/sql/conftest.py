from datetime import date, datetime, timedelta

import pytest

from tests.measured import SLOTS, local_now, march, season, store, unusable, without

GLARE = 0.001


@pytest.fixture
def example(farm):
    """The example farm: four cameras over two springs, with the faults that real ones have.

    It flowers on 15 March 2017, on 11 April 2017 in dull weather, and on 20 March 2018.
    """
    angles = {"low": 27.5, "mid-north": 52.5, "mid-south": 52.5, "high": 77.5}
    gains = {"low": 0.5, "mid-north": 1.25, "mid-south": 0.75, "high": 0.8}
    cameras = [{"name": name, "depression": angle} for name, angle in angles.items()]
    farm.configure(*cameras, shooting_times=SLOTS, latitude=25, longitude=120)

    frames = {}
    for name, gain in gains.items():
        peaks = [march(15)] if name == "high" else [march(15), date(2017, 4, 11)]
        frames[name] = season(march(1), date(2017, 4, 30), *peaks, gain=gain)
        if name != "high":
            frames[name] |= season(march(1, 2018), march(31, 2018), march(20, 2018), gain=2 * gain)
        for moment, frame in frames[name].items():
            if moment.hour == 12 and not date(2017, 4, 9) <= moment.date() <= date(2017, 4, 13):
                frame |= {"lighting": "intense", "coverage": frame["coverage"] + GLARE}

    frames["low"] = without(frames["low"], march(12), march(13), march(14))
    frames["high"] |= {datetime(2017, 3, day, 9): unusable("fog") for day in (3, 4, 5)}
    frames["low"][datetime(2017, 4, 2, 15)] = unusable("blurred")
    frames["low"][datetime(2000, 1, 1, 9)] = {}
    for moment in season(date(2017, 4, 20), date(2017, 4, 21)):
        frames["mid-south"][moment + timedelta(hours=12)] = frames["mid-south"].pop(moment)
    frames["mid-north"][local_now()] = {"pending": True}
    store(farm.workspace, frames)
    return farm
