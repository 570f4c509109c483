from datetime import UTC, date, datetime, time

import pytest

from florada.cameras.schedule import place
from florada.settings import Camera, Site


def placed(reading, corrections=(), timezone="Asia/Shanghai", **keys):
    camera = Camera(name="north", source="photos", clock_corrections=corrections)
    site = Site(name="hillside", timezone=timezone, **keys)
    return place(datetime.fromisoformat(reading), camera.clock_corrections, site)


@pytest.mark.parametrize("timezone", ["Asia/Shanghai", "+08:00"])
def test_seven_in_china_is_the_day_before_in_utc_and_keeps_its_local_date(timezone):
    frame = placed("2017-03-07 07:00", timezone=timezone)
    assert frame.taken_at == datetime(2017, 3, 6, 23, tzinfo=UTC)
    assert frame.taken_at.tzinfo is UTC
    assert (frame.local_date, frame.local_time) == (date(2017, 3, 7), time(7))
    assert (frame.slot, frame.sun_elevation, frame.clock_suspect) == (None, None, False)


@pytest.mark.parametrize(
    ("clock", "tolerance", "slot"),
    [
        ("07:50:00", 10, time(8)),
        ("08:10:01", 10, None),
        ("17:04:00", 10, time(17)),
        ("17:27:00", 10, time(17, 30)),
        ("17:15:00", 10, None),
        ("17:15:00", 45, time(17)),
        ("17:15:01", 45, time(17, 30)),
    ],
)
def test_the_nearest_slot_within_the_tolerance(clock, tolerance, slot):
    assert placed(f"2017-03-07 {clock}", slot_tolerance_minutes=tolerance).slot == slot


@pytest.mark.parametrize(
    ("reading", "utc", "local"),
    [
        pytest.param("2017-10-15 00:30", "2017-10-15 03:30", "2017-10-15 01:30", id="skipped"),
        pytest.param("2017-02-18 23:30", "2017-02-19 01:30", "2017-02-18 23:30", id="repeated"),
        pytest.param("2017-01-10 12:00", "2017-01-10 14:00", "2017-01-10 12:00", id="summer"),
        pytest.param("2017-07-10 12:00", "2017-07-10 15:00", "2017-07-10 12:00", id="winter"),
    ],
)
def test_daylight_saving(reading, utc, local):
    frame = placed(reading, timezone="America/Sao_Paulo")
    assert f"{frame.taken_at:%F %H:%M}" == utc
    assert f"{frame.local_date} {frame.local_time:%H:%M}" == local


def test_the_sun_at_the_equinox():
    site = {"latitude": 25.0, "longitude": 98.9}
    # Solar noon: 12:00, plus 84 minutes west of the zone's meridian, plus 7 of equation of time.
    assert placed("2017-03-20 13:31", **site).sun_elevation == pytest.approx(65, abs=0.3)
    assert placed("2017-03-20 01:31", **site).sun_elevation == pytest.approx(-65, abs=0.5)


def test_a_week_twelve_hours_off_is_mended_and_its_neighbours_stay():
    week = [{"from": date(2017, 3, 10), "to": date(2017, 3, 16), "shift_hours": -12}]
    assert placed("2017-03-10 20:00", week) == placed("2017-03-10 08:00")
    assert placed("2017-03-11 05:30", week) == placed("2017-03-10 17:30")
    assert placed("2017-03-16 23:59:59", week) == placed("2017-03-16 11:59:59")
    for untouched in ("2017-03-09 23:59:59", "2017-03-17 00:00"):
        assert placed(untouched, week) == placed(untouched)


def test_a_reset_clock_is_flagged_until_it_is_corrected():
    reset = [
        {"to": "2000-12-31", "clock_read": "2000-01-01 00:20", "really_was": "2017-04-02 09:00"}
    ]
    assert placed("2000-01-02 00:20").clock_suspect
    assert placed("1970-01-01 00:00").clock_suspect
    assert placed("2106-02-07 06:28").clock_suspect
    assert not placed("2016-01-01 00:00").clock_suspect
    assert placed("2000-01-02 00:20", reset) == placed("2017-04-03 09:00")
    assert placed("2017-03-01 09:00", reset).local_date == date(2017, 3, 1)
