"""Real photographs, from `florada init` to the views. What they show is model-labelled."""

import pytest


@pytest.fixture
def backfilled(farm, cli, photos):
    def backfill(folder, columns):
        assert "Left out" not in cli("init", photos / folder, "--timezone", "-05:00").out
        cli("backfill", "--local")
        return farm.rows(f'SELECT {columns} FROM frame_coverage ORDER BY file COLLATE "C"')

    return backfill


def test_sunny_grass(backfilled, farm):
    rows = backfilled("series/sunny-grass", "local_date, slot::text, quality, lighting")
    assert [(day.day, *rest) for day, *rest, _ in rows] == [
        (day, "12:00:00", "ok") for day in range(3, 24)
    ]
    sunny = [row.local_date.day for row in rows if row.lighting == "intense"]
    assert sunny == [3, 4, 8, 9, 10, 16, 18, 21]
    assert farm.rows("SELECT * FROM flowering_events") == []


def test_alpine_drift(backfilled):
    rows = backfilled("series/alpine-drift", "quality, shift_x, shift_y, time_source")
    assert [row.quality for row in rows] == ["ok", "snow", "ok", "blank", "overexposed", "ok"]
    assert rows[2][1:3] == pytest.approx((-40, -88), abs=6)
    assert rows[5][1:3] == pytest.approx((-80, -160), abs=6)
    assert {row.time_source for row in rows} == {"exif"}


def test_trail_camera(backfilled):
    rows = backfilled("series/trail-camera", "quality, time_source, coverage")
    assert len(rows) == 8 and rows[-1] == ("monochrome", "exif", None)


def test_odd_files(farm, cli, photos):
    farm.configure({"name": "odd", "source": str(photos / "odd-files"), "model": "otsu"})
    cli("backfill", "--local")
    frames = "SELECT camera_time::text, time_source, quality FROM frame_coverage ORDER BY 1"
    assert farm.rows(frames) == [
        ("2016-01-01 06:00:00", "name", "night"),
        ("2016-01-02 18:00:00", "name", "monochrome"),
        ("2016-08-01 06:00:00", "name", "ok"),
        ("2017-08-25 12:00:08", "name", "ok"),
        ("2021-04-11 20:43:09", "exif", "monochrome"),
    ]
    ((file, reason),) = farm.rows("SELECT file, reason FROM rejected_files")
    assert file == "Reconyx_HC500_Hyperfire.jpg" and "has no EXIF time" in reason


def test_harvard(backfilled):
    ((time, gcc),) = backfilled("phenocam/harvard", "local_time::text, gcc")
    assert (time, gcc) == ("12:01:38", pytest.approx(0.43026, abs=5e-6))
