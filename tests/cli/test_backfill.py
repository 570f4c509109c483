from datetime import date, datetime

import pytest

from florada.steps import plan
from florada.steps.ingest import ingest
from florada.steps.workspace import Selection


@pytest.fixture
def four_days(farm):
    farm.configure("north", "south")
    for camera in ("north", "south"):
        for day in range(1, 5):
            farm.shoot(camera, datetime(2017, 3, day, 12))
    return farm


def test_only_the_named_camera_and_days_are_taken_and_the_rest_is_counted(four_days, cli):
    words = "--from", "2017-03-02", "--to", "2017-03-03", "--camera", "south"

    out = cli("backfill", "--local", *words).out

    assert four_days.rows("SELECT camera, local_date FROM frame_coverage ORDER BY 2") == [
        ("south", date(2017, 3, 2)),
        ("south", date(2017, 3, 3)),
    ]
    assert "2 frames in these days, 2 of them new; 2 measured" in out
    assert "other days: 2 files" in out


def test_a_dry_run_counts_what_is_left_and_stores_nothing(four_days, cli):
    ingest(four_days.workspace, Selection(cameras=["south"]))

    assert cli("backfill", "--dry-run").out.splitlines() == [
        "north: 4 files to read, 0 frames to measure",
        "south: 0 files to read, 4 frames to measure",
    ]
    assert four_days.column("SELECT count(*) FROM frames WHERE pending") == [4]


def test_a_source_that_never_held_a_picture_is_named_and_fails_nothing(farm, cli):
    farm.configure({"name": "north", "model": "otsu"}, "unmounted")
    farm.shoot("north", datetime(2017, 3, 7, 12))

    err = cli("backfill", "--local").err

    assert [line for line in err.splitlines() if "Warning" in line] == [
        "Warning: unmounted: its source holds no pictures: is it mounted?"
    ]


def test_batches_share_the_pending_days_evenly(four_days, monkeypatch):
    monkeypatch.setattr(plan, "BATCH_FRAMES", 5)
    ingest(four_days.workspace, Selection())

    assert plan.batches(four_days.workspace, Selection()) == [
        (date(2017, 3, 1), date(2017, 3, 2)),
        (date(2017, 3, 3), date(2017, 3, 4)),
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--from", "2017-03-05", "--to", "2017-03-01"], "is after the last"),
        (["--camera", "nord"], 'no camera "nord"'),
    ],
)
def test_a_mistake_gets_one_line(farm, cli, words, cause):
    farm.configure("north")

    [line] = cli("backfill", "--local", *words, code=1).err.splitlines()

    assert cause in line


def test_a_database_that_is_down_gets_one_line_without_its_password(farm, cli, monkeypatch):
    farm.configure("north")
    monkeypatch.setenv("FLORADA_DATABASE_URL", "postgresql://me:hunter2@/db?host=/nowhere")

    [line] = cli("backfill", "--local", code=1).err.splitlines()

    assert line.startswith("Error: Postgres failed")
    assert "hunter2" not in line


def test_the_demo_leaves_another_workspace_alone(farm, cli):
    farm.configure("north")
    before = (farm.folder / "florada.toml").read_text()

    assert "another workspace" in cli("demo", code=1).err
    assert (farm.folder / "florada.toml").read_text() == before
