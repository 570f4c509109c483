"""Names, EXIF times, slots and wrong clocks, through a backfill and the views."""

from datetime import UTC, date, datetime, timedelta

from tests.drawn import shot
from tests.farm import encode, picture

NORTH = {"name": "north", "model": "otsu"}
TIMES = "SELECT (local_date + local_time)::text FROM frame_coverage ORDER BY 1"
MEASURED = "SELECT frame_id, measured_at FROM measurements ORDER BY 1"

NAMES = {
    "2017/03/NEON.D01.HOPB.DP1.20002_2017_03_07_080138.jpg": "08:01:38",
    "192.0.2.7_01_20170307080013183_TIMING.jpg": "08:00:13",
    "north row_F00000001_20170307080004030_TIMING.jpg": "08:00:04",
    "2017-03-07/001/jpg/08/00/15[R][0@0][0].jpg": "08:00:15",
    "2017-03-07/pic_001/08.00.01[R][0@0][0].jpg": "08:00:01",
    "001_20170307080050_[R][0@0][0].jpg": "08:00:50",
    "image17-03-07_08-00-00-12.jpg": "08:00:00",
    "2017/03/07/cam_00_20170307080011.jpg": "08:00:11",
    "snap/MDAlarm_20170307-080005.jpg": "08:00:05",
    "2017/2017_03/2017_03_07/2017_03_07_08/name_2017_03_07_08_00_00_00.jpg": "08:00:00",
    "01-20170307080000-snapshot.jpg": "08:00:00",
    "2017-03-07/08-00-00.jpg": "08:00:00",
    "CAM08__2017-03-07__08-00-00.jpg": "08:00:00",
    "finca_2-north_2017-03-07 08-00-00.JPG": "08:00:00",
}


def test_what_real_cameras_write_needs_no_setting(farm, cli):
    farm.configure(NORTH)
    for number, name in enumerate(NAMES):
        farm.drop(f"north/{name}", shot(number))
    counters = ["WSCT0030.JPG", "RCNX0242.JPG", "03070020.JPG", "100_BTCF/IMG_1109.JPG"]
    for name in counters:
        farm.drop(f"north/{name}", shot(name, datetime(2017, 3, 7, 8, 2)))
    (farm.folder / "north/lastsnap.jpg").symlink_to("01-20170307080000-snapshot.jpg")
    cli("backfill", "--local", "--from", "2017-03-07", "--to", "2017-03-07")
    times = farm.rows("SELECT file, local_time::text FROM frame_coverage WHERE slot = '08:00'")
    assert dict(times) == NAMES | dict.fromkeys(counters, "08:02:00")


def test_a_time_is_an_instant_whatever_the_connections_zone(farm, cli):
    farm.configure(NORTH, latitude=25.0, longitude=98.9)
    farm.drop("north/WSCT0030.JPG", shot(taken=datetime(2017, 3, 7, 7)))
    farm.drop("north/WSCT0031.JPG", shot(taken=datetime(2017, 3, 20, 13, 32)))
    cli("backfill", "--local")
    frames = "SELECT taken_at, local_date, sun_elevation FROM frame_coverage ORDER BY 1"
    (*dawn, below), (*_, equinox_noon) = farm.rows(frames)
    assert dawn == [datetime(2017, 3, 6, 23, tzinfo=UTC), date(2017, 3, 7)]
    assert below < 0 and round(equinox_noon) == 90 - 25
    for view in ["frame_coverage", "daily_coverage", "camera_health"]:
        east, west = (
            farm.rows(f"SET LOCAL timezone = '{zone}'; SELECT * FROM {view} ORDER BY 3")
            for zone in ["Pacific/Kiritimati", "America/Los_Angeles"]
        )
        assert east == west != []


def test_slots_and_a_name_that_disagrees_with_exif(farm, cli):
    farm.configure(NORTH)
    for number, time in enumerate(["1658", "1709", "1715", "1721", "1736"]):
        farm.drop(f"north/20170307_{time}.jpg", shot(number))
    farm.drop("north/20170328_1800.jpg", shot(taken=datetime(2017, 3, 7, 18)))
    cli("backfill", "--local")
    slots = (
        "SELECT to_char(slot, 'HH24:MI') FROM frame_coverage WHERE coverage > 0 ORDER BY taken_at"
    )
    assert farm.column(slots) == ["17:00", "17:00", None, "17:30", "17:30", None]
    (late,) = farm.rows("SELECT * FROM frame_coverage WHERE exif_time IS NOT NULL")
    assert (late.local_date, late.time_source) == (date(2017, 3, 7), "exif")
    assert (late.name_time, late.time_disagreement) == (datetime(2017, 3, 28, 18), 21 * 86400)


def test_a_name_is_refused_until_a_setting_says_how_to_read_it(farm, cli):
    farm.configure(NORTH)
    farm.drop("north/07-03-2017_08-00-00.jpg", shot(0))
    farm.drop("north/plot_2_2017066_0900.jpg", shot(1))
    cli("backfill", "--local")
    two_ways, unknown = farm.column("SELECT reason FROM rejected_files ORDER BY file")
    assert "set date_order" in two_ways and "set time_pattern" in unknown
    assert farm.column(TIMES) == []

    for order, day in [("mdy", "2017-07-03"), ("dmy", "2017-03-07")]:
        farm.configure(NORTH | {"date_order": order})
        cli("backfill", "--local")
        assert farm.column(TIMES) == [f"{day} 08:00:00"]
        assert farm.column("SELECT local_date::text FROM daily_coverage") == [day]
    farm.configure(NORTH | {"time_pattern": "%Y%j_%H%M"})
    cli("backfill", "--local")
    assert farm.column(TIMES) == ["2017-03-07 08:00:00", "2017-03-07 09:00:00"]
    assert farm.rows("SELECT * FROM rejected_files") == []


def test_changed_time_settings_move_frames_without_measuring_again(farm, cli):
    farm.configure(NORTH)
    farm.drop("north/20170328_0820.jpg", shot(taken=datetime(2017, 3, 7, 8)))
    cli("backfill", "--local")
    measured = farm.rows(MEASURED)
    farm.configure(NORTH | {"time_from": "name"}, timezone="-03:00", slot_tolerance_minutes=25)
    cli("backfill", "--local")
    moved = farm.rows("SELECT taken_at, slot::text FROM frame_coverage")
    assert moved == [(datetime(2017, 3, 28, 11, 20, tzinfo=UTC), "08:00:00")]
    assert farm.rows(MEASURED) == measured


def test_a_backfill_finds_the_files_that_a_correction_moves_into_its_days(farm, cli):
    farm.configure(NORTH)
    farm.drop("north/20140307_0800.jpg", shot())
    days = ["--from", "2017-03-07", "--to", "2017-03-07"]
    cli("backfill", "--local", *days)
    truth = {"clock_read": "2014-03-01T08:00:00", "really_was": "2017-03-01T08:00:00"}
    farm.configure(NORTH | {"clock_corrections": [{"to": "2014-12-31", **truth}]})
    cli("backfill", "--local", *days)
    assert farm.column(TIMES) == ["2017-03-07 08:00:00"]


def test_corrections_move_frames_days_and_events_without_measuring_again(farm, cli):
    farm.configure("north")
    days = [datetime(2017, 3, 30, 12) + timedelta(number) for number in range(24)]
    fast = [day for day in days if 8 <= day.day <= 14]
    for day in days:
        reading = day + timedelta(hours=12) * (day in fast)
        reading = datetime(2000, 1, 1, 0, 5) if day == days[-1] else reading
        farm.drop(f"north/{reading:%Y%m%d_%H%M%S}.jpg", encode(picture(day)))
    cli("backfill", "--local", "--from", "2017-03-01")
    flags = "SELECT clock_flag, count(*) FROM frame_coverage WHERE clock_flag <> '' GROUP BY 1"
    assert dict(farm.rows(flags)) == {"night": 7, "reset": 1}
    assert farm.column("SELECT peak_date FROM flowering_events") == [date(2017, 4, 12)]
    measured = farm.rows(MEASURED)

    corrections = [
        {"from": "2017-04-08", "to": "2017-04-15T06:00:00", "shift_hours": -12},
        {"to": "2000-12-31", "clock_read": "2000-01-01T00:05:00", "really_was": days[-1]},
    ]
    farm.configure({"name": "north", "clock_corrections": corrections})
    cli("backfill", "--local", "--from", "2017-03-01")
    assert (farm.rows(flags), farm.rows(MEASURED)) == ([], measured)
    assert farm.column(TIMES) == list(map(str, days))
    assert farm.column("SELECT min(camera_time) FROM frame_coverage") == [
        datetime(2000, 1, 1, 0, 5)
    ]
    daily = farm.rows("SELECT local_date, frames FROM daily_coverage ORDER BY 1")
    assert daily == [(day.date(), 1) for day in days]
    for view in ["flowering_events", "site_flowering_events"]:
        assert farm.column(f"SELECT peak_date FROM {view}") == [date(2017, 4, 11)]
