import tracemalloc
from datetime import datetime
from pathlib import Path

import pandas as pd
from pytest import approx

from florada.steps import export
from tests.measured import march, season, store, unusable, without


def read(name, **options):
    return pd.read_csv(Path("export") / name, **options)


def test_frames_days_and_events_come_with_units_model_and_region(farm, cli):
    farm.configure("north", "south")
    north = season(march(1), march(20), march(10))
    north[datetime(2017, 3, 1, 9)] = unusable("fog")
    store(farm.workspace, {"north": north, "south": season(march(1), march(20))})
    farm.rows("UPDATE setups SET region = 'regions/north.png'")
    written = cli("export").out.split()

    assert sorted(written) == sorted(map(str, Path("export").rglob("*.*")))
    frames, days, events = (read(f"{name}.csv") for name in ("frames", "days", "events"))
    assert (len(frames), len(days), len(events), len(read("site_events.csv"))) == (120, 40, 1, 1)
    assert frames["coverage"][:2].tolist() == approx([float("nan"), 0], nan_ok=True)
    assert frames["taken_at"][0] == "2017-03-01 01:00:00+00:00"
    assert events.loc[0, ["peak_date", "peak_coverage"]].tolist() == ["2017-03-10", 0.04]
    [model] = farm.column("SELECT DISTINCT model FROM setups")
    for name in ("frames.csv", "days.csv", "events.csv"):
        table = read(name, dtype=str)
        assert set(zip(table["model"], table["region"], strict=True)) == {
            (model, "regions/north.png")
        }

    columns = read("columns.csv").set_index(["file", "column"])
    assert columns.loc["frames.csv"].index.tolist() == frames.columns.tolist()
    assert columns.loc[("days.csv", "coverage"), "unit"] == "fraction"
    assert columns["meaning"].notna().all()


def test_a_selection_and_a_retired_camera(farm, cli):
    farm.configure("north", "gone")
    assert "run florada backfill" in cli("export", code=1).err
    frames = season(march(1), march(20), march(10))
    store(farm.workspace, {"north": frames, "gone": frames})
    farm.configure("north")

    cli("export", "--from", "2017-03-11", "--to", "2017-03-12", "--camera", "north")
    assert read("days.csv")["local_date"].tolist() == ["2017-03-11", "2017-03-12"]
    assert read("events.csv")["camera"].tolist() == ["north"]
    cli("export", "--from", "2017-03-12", "--site", "hillside")
    assert read("days.csv")["camera"].unique().tolist() == ["gone", "north"]
    assert read("events.csv").empty


def test_odd_names_stay_text_and_make_safe_file_names(farm, cli):
    names = ["=SUM(1,2)", "../../up", "North", "north", "北" * 200, "..", 'a, "b"']
    farm.configure(*({"name": name, "source": "photos"} for name in names))
    frame = {datetime(2017, 3, 1, 12): {"file": "=cmd.jpg"}}
    store(farm.workspace, dict.fromkeys(names, frame))
    cli("export")

    frames = read("frames.csv")
    assert set(frames["camera"]) == {"'=SUM(1,2)", *names[1:]}
    assert set(frames["file"]) == {"'=cmd.jpg"}
    files = list(farm.folder.parent.rglob("*_1day.csv"))
    assert {file.parent for file in files} == {farm.folder / "export" / "phenocam"}
    assert len({file.name.lower() for file in files}) == len(names)


def test_phenocam_days_have_gaps_as_rows_and_the_views_gcc_90(farm, cli):
    farm.configure("north")
    frames = without(season(march(1), march(3)), march(2))
    for frame, gcc in zip(frames.values(), [0.3, 0.4, 0.5, 0.4, 0.9, 0.9], strict=True):
        frame["gcc"] = gcc
    frames[datetime(2017, 3, 3, 12)] |= unusable("snow")
    frames[datetime(2017, 3, 3, 15)]["brightness"] = 99
    store(farm.workspace, {"north": frames})
    cli("export")

    name = "phenocam/hillside_north_0001_1day.csv"
    days = read(name, comment="#")
    assert days["image_count"].tolist() == [3, 0, 1]
    assert (
        days["gcc_90"].dropna().tolist()
        == approx([0.48, 0.4])
        == read("days.csv")["gcc_90"].tolist()
    )
    lines = (Path("export") / name).read_text().splitlines()
    assert "# UTC Offset: 8" in lines
    assert lines[-2] == "2017-03-02,2017,61,0" + ",NA" * 28


def test_phenocam_days_equal_the_networks_own(farm, cli, photos):
    folder = photos / "phenocam" / "harvard" / "ROI"
    shots, published = (
        pd.read_csv(folder / f"harvard_DB_0001_{name}.csv", comment="#")
        for name in ("roistats", "1day")
    )
    frames = {
        datetime.fromisoformat(f"{shot.date} {shot.local_std_time}"): {
            "file": shot.filename,
            "gcc": shot.gcc,
            "brightness": shot.r_mean + shot.g_mean + shot.b_mean,
            "sun_elevation": shot.solar_elev,
        }
        for shot in shots[shots["b_5_qtl"] <= 90].itertuples()
    }
    farm.configure("harvard", timezone="-05:00")
    store(farm.workspace, {"harvard": frames})
    cli("export")

    ours = read("phenocam/hillside_harvard_0001_1day.csv", comment="#")
    assert ours.columns.tolist() == published.columns.tolist()
    assert ours["gcc_90"].count() == 355
    ours = ours.dropna(axis="columns", how="all")
    green = ["midday_g", "g_mean", "g_std"]
    # Both files have five decimals, and ours gets its green from a rounded gcc.
    pd.testing.assert_frame_equal(ours[green], published[green], rtol=0, atol=0.005)
    rest = ours.columns.drop(green)
    pd.testing.assert_frame_equal(ours[rest], published[rest], rtol=0, atol=1.5e-5)


def test_memory_does_not_grow_with_the_frames(farm, cli, monkeypatch):
    farm.configure("north")
    store(farm.workspace, {"north": season(march(1), march(1))})
    farm.rows("""
        INSERT INTO frames (
            camera_id, original, file, width, height, modified, camera_time, time_source,
            taken_at, local_date, local_time, clock_suspect, pending
        )
        SELECT
            camera_id, id || '-' || copy, repeat(file, 500), width, height, modified, camera_time,
            time_source, taken_at, local_date, local_time, false, false
        FROM frames, generate_series(1, 400) AS copy
    """)
    monkeypatch.setattr(export, "BATCH_ROWS", 20)
    tracemalloc.start()
    cli("export")
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < Path("export/frames.csv").stat().st_size / 4
