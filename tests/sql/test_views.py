from datetime import date, datetime, time, timedelta
from statistics import stdev

import pytest
from pytest import approx

from florada.storage.database import run
from tests.measured import SLOTS, days, local_now, march, season, store, unusable, without

VIEWS = "SELECT viewname FROM pg_views WHERE schemaname = 'public'"
EVENT = "site camera onset_date peak_date end_date peak_coverage onset_earliest end_latest"
PROMISED = {
    "frame_coverage": "site camera file taken_at local_date local_time slot depression azimuth "
    "lighting quality coverage gcc model",
    "daily_coverage": "site camera local_date coverage frames usable_frames gcc_90",
    "flowering_events": EVENT,
    "site_flowering_events": EVENT.replace("camera", "cameras_seen season_share harvest_from"),
}


def spring(*peaks, **options):
    return season(march(1), march(31), *(peaks or [march(15)]), **options)


def close(rows):
    return [approx(tuple(row), abs=1e-9) for row in rows]


def test_every_view_and_column_has_a_comment(farm):
    comments = farm.rows("""
        SELECT relname, attname, obj_description(attrelid), col_description(attrelid, attnum)
        FROM pg_class JOIN pg_attribute ON attrelid = oid
        WHERE relnamespace = 'public'::regnamespace
    """)
    assert [row for row in comments if None in row] == []
    for view, columns in PROMISED.items():
        assert set(columns.split()) <= {row.attname for row in comments if row.relname == view}


def test_no_view_depends_on_the_connections_time_zone(example):
    def everything(zone):
        with example.workspace.database.connect() as connection:
            run(connection, "SET LOCAL timezone = :zone", zone=zone)
            views = run(connection, VIEWS).scalars().all()
            return {view: set(run(connection, f"SELECT * FROM {view}")) for view in views}

    east = everything("Pacific/Kiritimati")
    assert east == everything("Pacific/Pago_Pago")
    assert [view for view, rows in east.items() if not rows] == ["rejected_files"]


def test_no_flowers_an_unusable_frame_and_no_frame_differ(farm):
    farm.configure("north")
    frames = {
        datetime(2017, 3, 1, 7): {"exif_time": datetime(2017, 3, 1, 7, 2)},
        datetime(2017, 3, 2, 8): unusable("fog"),
        datetime(2017, 3, 3, 8): {"pending": True},
        datetime(2017, 3, 4, 8): {"setup_id": None},
    }
    store(farm.workspace, {"north": frames})
    columns = "taken_at::text, local_date, slot, quality, coverage, time_disagreement"
    assert farm.rows(f"SELECT {columns} FROM frame_coverage ORDER BY 1") == [
        ("2017-02-28 23:00:00+00", march(1), None, "ok", 0, -120),
        ("2017-03-02 00:00:00+00", march(2), time(8), "fog", None, None),
        ("2017-03-04 00:00:00+00", march(4), time(8), "no_region", None, None),
    ]
    daily = "SELECT local_date, coverage, frames, usable_frames FROM daily_coverage ORDER BY 1"
    assert farm.rows(daily) == [(march(1), 0, 1, 1), (march(2), None, 1, 0), (march(4), None, 1, 0)]


@pytest.mark.parametrize(
    ("place", "at_nine"), [({"latitude": 25, "longitude": 120}, "night"), ({}, None)]
)
def test_wrong_clocks_are_flagged(farm, place, at_nine):
    farm.configure("north", **place)
    frames = {
        datetime(2000, 1, 1, 12): {},
        datetime(2017, 3, 1, 0): {},
        datetime(2017, 3, 1, 1): unusable("night"),
        datetime(2017, 3, 1, 12): {},
        datetime(2017, 3, 1, 21): {},
        local_now() + timedelta(days=400): {},
    }
    store(farm.workspace, {"north": frames})
    flags = farm.column("SELECT clock_flag FROM frame_coverage ORDER BY taken_at")
    assert flags == ["reset", "night", None, None, at_nine, "future"]
    health = "SELECT clock_flags, last_frame_date, silent FROM camera_health"
    assert farm.rows(health) == [(3 + bool(at_nine), march(1), True)]


def test_a_frame_that_failed_to_decode_is_listed_while_its_file_is_unchanged(farm):
    farm.configure("north")
    frame = {**unusable("damaged"), "original": "cut"}
    store(farm.workspace, {"north": {datetime(2017, 3, 1, 12): frame}})
    farm.rows("""
        INSERT INTO files (camera_id, path, size, original)
        SELECT id, 'a.jpg', 9, 'cut' FROM cameras;
        UPDATE measurements SET damage = 'it ends early'
    """)
    assert farm.rows("SELECT file, reason FROM rejected_files") == [("a.jpg", "it ends early")]
    farm.rows("UPDATE files SET original = 'whole'")
    assert farm.rows("SELECT * FROM rejected_files") == []


def test_camera_health(farm):
    farm.configure("busy", "new", "gone", timezone="+08:00", shooting_times=SLOTS)
    now = local_now()
    today = now.date()
    busy = without(season(today - timedelta(20), today - timedelta(1)), today - timedelta(3))
    busy[min(busy)] = busy[max(busy)] = unusable("fog")
    busy[now - timedelta(seconds=1)] = {"shift_x": 30, "shift_y": -40, "moved": True, "slot": None}
    busy[now] = {"pending": True, "slot": None, "file": "newest.jpg"}
    store(farm.workspace, {"busy": busy, "gone": {datetime(2017, 3, 1, 12): {}}})
    farm.configure("busy", "new", timezone="+08:00", shooting_times=SLOTS)
    store(farm.workspace, {})
    farm.rows("""
        UPDATE cameras SET problem = 'no such folder' WHERE name = 'new';
        INSERT INTO files (camera_id, path, size) SELECT id, 'a', 1 FROM cameras WHERE name = 'new'
    """)

    def health(columns):
        return farm.rows(f"SELECT {columns} FROM camera_health ORDER BY camera")

    assert health("camera, last_frame_date, silent, missed_shots, retired, too_little_data") == [
        ("busy", today, False, 3, False, False),
        ("gone", march(1), False, None, True, True),
        ("new", None, True, None, False, True),
    ]
    assert health("frames, unusable_frames, recent_unusable_frames, drift, moved") == [
        (58, 2, 1, 50, True),
        (1, 0, 0, 0, False),
        (0, 0, 0, None, None),
    ]
    assert health("pending_frames, waiting_files, problem") == [
        (1, 0, None),
        (0, 0, None),
        (0, 1, "no such folder"),
    ]


def test_site_events_count_who_could_see_and_share_out_the_season(farm):
    farm.configure("a", "b", "fogged", season_start=7, days_to_ripeness=200, ripeness_margin_days=5)
    span = date(2016, 12, 10), date(2017, 7, 31)
    peaks = date(2016, 12, 31), march(15), date(2017, 7, 10)
    noon = {"slots": ["11:00", "12:00"]}
    fogged = season(*span, **noon) | {
        moment: unusable("fog") for peak in peaks for moment in fortnight(peak, noon)
    }
    frames = {"a": season(*span, *peaks, **noon), "b": season(*span, peaks[0], **noon)}
    store(farm.workspace, {**frames, "fogged": fogged})

    columns = "peak_date, cameras_seen, cameras_able, season, season_share"
    assert farm.rows(f"SELECT {columns} FROM site_flowering_events ORDER BY 1") == close(
        [(peaks[0], 2, 2, 2016, 2 / 3), (peaks[1], 1, 2, 2016, 1 / 3), (peaks[2], 1, 2, 2017, 1)]
    )
    harvest = "SELECT harvest_from - peak_date, harvest_to - peak_date FROM site_flowering_events"
    assert farm.rows(harvest) == [(195, 205)] * 3
    one = "SELECT season_share FROM site_flowering_events WHERE peak_date = :peak"
    assert farm.column(one, peak=peaks[1]) == approx([1 / 3])


def fortnight(middle, options):
    return season(middle - timedelta(7), middle + timedelta(7), **options)


def test_angles_are_compared_on_the_same_days_by_cameras_that_have_them_all(farm):
    angles = {"low": 30, "mid": 50, "mid-2": 50, "peak-only": 50, "dead": 70}
    farm.configure(*({"name": name, "depression": each} for name, each in angles.items()), "other")
    standing = {at: {"coverage": frame["coverage"] + 0.001} for at, frame in spring().items()}
    frames = {
        "low": without(standing, march(14)),
        "mid": spring(),
        "mid-2": spring(gain=2),
        "peak-only": without(spring(gain=2), march(16)),
        "other": spring(),
    }
    store(farm.workspace, frames)

    columns = "depression, cameras, matched_days, event_days, frames, coverage, coverage_sd, rise"
    assert farm.rows(f"SELECT {columns} FROM coverage_by_angle ORDER BY 1") == close(
        [
            (30, 1, 2, 3, 6, 0.031, None, 0.03),
            (50, 2, 2, 3, 12, 0.045, stdev([0.03, 0.06]), 0.045),
            (70, 0, 0, 3, 0, None, None, None),
        ]
    )


def test_a_sunny_peak_day_is_not_taken_for_an_effect_of_light(farm):
    farm.configure("north", shooting_times=SLOTS)
    frames = spring(march(8), march(22))
    for moment, frame in frames.items():
        if moment.day == 8 or (moment.hour == 12 and moment.day in (7, 9)):
            frame["lighting"] = "intense"
    frames[datetime(2017, 3, 7, 12)]["coverage"] += 0.001
    frames[datetime(2017, 3, 9, 12)]["coverage"] += 0.003
    store(farm.workspace, {"north": frames})

    columns = "matched_days, frames, unmatched_frames, coverage, difference, difference_sd"
    query = f"SELECT peak_date, lighting, {columns} FROM coverage_by_lighting ORDER BY 1, 2"
    spread = stdev([0.001, 0.003])
    assert farm.rows(query) == close(
        [
            (march(8), "intense", 2, 2, 3, 0.022, 0.002, spread),
            (march(8), "soft", 2, 4, 0, 0.02, -0.002, spread),
            (march(22), "intense", 0, 0, 0, None, None, None),
            (march(22), "soft", 0, 0, 9, None, None, None),
        ]
    )


def test_slots_are_compared_on_days_that_have_all_the_common_ones(farm):
    farm.configure("north", shooting_times=[*SLOTS, "17:30"])
    frames = spring()
    for day in days(march(14), march(16)):
        frames[datetime.combine(day, time(15))]["coverage"] += 0.003
    frames[datetime(2017, 3, 15, 9)] = unusable("fog")
    frames[datetime(2017, 3, 14, 17, 30)] = {"coverage": 0.01}
    store(farm.workspace, {"north": frames})

    columns = "slot, matched_days, unmatched_frames, coverage, difference"
    assert farm.rows(f"SELECT {columns} FROM coverage_by_slot ORDER BY 1") == close(
        [
            (time(9), 2, 0, 0.02, -0.001),
            (time(12), 2, 1, 0.02, -0.001),
            (time(15), 2, 1, 0.023, 0.002),
            (time(17, 30), 0, 1, None, None),
        ]
    )


def test_a_season_watched_in_part_is_compared_on_that_part(farm):
    farm.configure("north")
    first = season(march(1), date(2017, 4, 30), march(15), date(2017, 4, 11), gain=1)
    second = season(march(1, 2018), march(31, 2018), march(20, 2018), gain=1.5)
    third = season(march(1, 2019), march(31, 2019))
    fourth = season(march(1, 2020), march(2, 2020))
    store(farm.workspace, {"north": first | second | third | fourth})

    columns = "judged_days, events, intensity, matched_days, matched_intensity, previous_intensity"
    assert farm.rows(f"SELECT season, {columns} FROM coverage_by_season ORDER BY 1") == close(
        [
            (2017, 61, 2, 0.16, 0, None, None),
            (2018, 31, 1, 0.12, 31, 0.12, 0.08),
            (2019, 31, 0, 0, 31, 0, 0.12),
            (2020, 0, 0, None, 0, None, None),
        ]
    )
