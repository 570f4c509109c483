"""Folders, buckets and snapshot addresses, through ingest and the views."""

import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from io import BytesIO

import PIL.Image
import pytest

from florada.cameras.folder import Folder
from florada.steps.ingest import ingest
from florada.steps.measure import measure
from florada.steps.workspace import Selection
from tests.cameras.fake_camera import serving
from tests.drawn import bloom, leaves, saved, shot, zero_filled

NORTH = {"name": "north", "model": "otsu"}
FILES = "SELECT file FROM frame_coverage ORDER BY taken_at, file"
REJECTED = "SELECT file, reason FROM rejected_files"
MARCH_7 = ["--from", "2017-03-07", "--to", "2017-03-07"]


def live(farm):
    result = ingest(farm.workspace, Selection(), live=True)
    measure(farm.workspace, Selection(), most=100)
    return result


@pytest.fixture
def reads(monkeypatch):
    """The paths that have been read from folders."""
    paths, read = [], Folder.read
    monkeypatch.setattr(Folder, "read", lambda self, path: paths.append(path) or read(self, path))
    return paths


def test_bad_files_are_rejected_until_whole_ones_take_their_place(farm, cli):
    farm.configure(NORTH)
    bad = {9: shot(9)[: len(shot(9)) * 6 // 10], 10: b"", 11: b"Hello", 12: zero_filled(shot())}
    for hour in range(8, 14):
        farm.drop(f"north/20170307_{hour:02}00.jpg", bad.get(hour, shot(hour)))
    for _ in range(2):
        assert "rejected" in cli("backfill", "--local").out
        rows = farm.rows("SELECT quality, coverage > 0 FROM frame_coverage ORDER BY slot")
        assert rows == [("ok", True), ("damaged", None), ("ok", True)]
        reasons = farm.column("SELECT reason FROM rejected_files ORDER BY file")
        for reason, cause in zip(reasons, ["cut", "empty", "not an image", "damaged"], strict=True):
            assert cause in reason

    for hour in bad:
        farm.drop(f"north/20170307_{hour:02}00.jpg", shot(hour))
    cli("backfill", "--local")
    assert farm.rows(REJECTED) == []
    assert farm.column("SELECT usable_frames FROM daily_coverage") == [6]


def test_every_format_gives_the_same_coverage_and_litter_is_passed_over(farm, cli):
    farm.configure({"name": "são joão", "model": "otsu"})
    image = bloom(leaves(0, 90, 160), 0.1, 3)
    kinds = {"JPG": "JPEG", "Png": "PNG", "tiff": "TIFF", "WebP": "WEBP"}
    paths = [f"café 1/20170307_1{hour}00.{suffix}" for hour, suffix in enumerate(kinds)]
    for path, format in zip(paths, kinds.values(), strict=True):
        farm.drop(f"são joão/{path}", saved(image, format))
    for litter in ["Thumbs.db", ".DS_Store", "._20170307_1000.jpg", "a.meta", "a.jpg.part"]:
        farm.drop(f"são joão/{litter}", b"litter")
    farm.drop("são joão/site_IR_2017_03_07_120138.jpg", shot())
    cli("backfill", "--local")
    assert (farm.column(FILES), farm.rows(REJECTED)) == (paths, [])
    jpeg, *lossless = farm.column("SELECT coverage FROM frame_coverage ORDER BY slot")
    assert lossless == [(image.min(axis=2) == 255).mean()] * 3
    assert jpeg == pytest.approx(lossless[0], rel=0.02)
    original = farm.column("SELECT original FROM frame_coverage ORDER BY slot")[0]
    assert farm.workspace.store.get(original) == saved(image)


def test_files_past_the_limits_are_refused(farm, cli):
    farm.configure(NORTH)
    file = BytesIO()
    PIL.Image.new("1", (12_000, 11_000)).save(file, "PNG")
    farm.drop("north/20170307_0800.png", file.getvalue())
    os.truncate(farm.drop("north/20170307_0900.tif", b"II*\0"), 401_000_000)
    os.utime(farm.folder / "north/20170307_0900.tif", (1, 1))
    cli("backfill", "--local")
    pixels, size = farm.column("SELECT reason FROM rejected_files ORDER BY file")
    assert "12000 x 11000" in pixels and "over 400 MB" in size


def test_namesakes_are_two_frames_and_copies_are_one(farm, cli):
    farm.configure(NORTH)
    first, second = shot(taken=datetime(2017, 3, 7, 8)), shot(taken=datetime(2017, 3, 8, 8))
    for name in ["IMG_0001 (1)", "IMG_0001", "IMG_0001 - Copy"]:
        farm.drop(f"north/100_BTCF/{name}.JPG", first)
    farm.drop("north/101_BTCF/IMG_0001.JPG", second)
    cli("backfill", "--local")
    assert farm.column(FILES) == ["100_BTCF/IMG_0001.JPG", "101_BTCF/IMG_0001.JPG"]


def test_a_file_that_is_still_growing_is_left_for_later(farm, monkeypatch):
    farm.configure(NORTH)
    live(farm)
    file = farm.drop("north/20170307_1734.jpg", shot()[:3000], age=0)
    read = Folder.read

    def read_as_more_arrives(self, path):
        data = read(self, path)
        file.write_bytes(shot()[:4000])
        return data

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "read", read_as_more_arrives)
        patch.setattr("florada.steps.intake.SETTLE_SECONDS", 0.1)
        assert (live(farm).rejected, farm.rows(REJECTED), farm.rows(FILES)) == (0, [], [])
    file.write_bytes(shot())
    live(farm)
    assert farm.column("SELECT slot::text FROM frame_coverage") == ["17:30:00"]


def test_a_silent_cameras_backlog_is_measured_without_reading_the_rest(farm, cli, reads):
    farm.configure(NORTH, timezone="UTC")
    now = datetime.now(UTC)
    names = [f"{now - timedelta(days):%Y%m%d_%H%M%S}.jpg" for days in [30, 20, 10, 0]]
    farm.drop(f"north/{names[0]}", shot(0))
    cli("backfill", "--local")
    assert farm.rows("SELECT silent, missed_shots FROM camera_health") == [(True, 7 * 11)]
    for number, name in enumerate(names[1:], 1):
        farm.drop(f"north/{name}", shot(number), age=20 * 86400)
    live(farm)
    live(farm)
    assert farm.column(FILES) == sorted(reads) == names
    assert farm.column("SELECT silent FROM camera_health") == [False]


def test_live_runs_leave_an_old_archive_to_backfills(farm, cli, reads):
    farm.configure(NORTH, timezone="UTC")
    today = f"{datetime.now(UTC):%Y%m%d_%H%M%S}.jpg"
    farm.drop("north/20170307_0800.jpg", shot(0))
    farm.drop(f"north/{today}", shot(1))
    live(farm)
    assert farm.column(FILES) == reads == [today]
    cli("backfill", "--local")
    assert farm.column(FILES) == ["20170307_0800.jpg", today]


def test_a_backfill_of_other_days_does_not_hide_an_arrival_from_live_runs(farm, cli):
    farm.configure(NORTH)
    live(farm)
    farm.drop("north/20170420_0800.jpg", shot())
    cli("backfill", "--local", *MARCH_7)
    assert farm.column(FILES) == []
    live(farm)
    assert farm.column(FILES) == ["20170420_0800.jpg"]


def test_a_backfill_reads_only_what_may_be_of_its_days_and_only_once(farm, cli, reads):
    farm.configure(NORTH, {"name": "south", "model": "otsu", "time_from": "name"})
    uploaded_late = shot(taken=datetime(2017, 3, 7, 9))
    days = {"20170301": shot(1), "20170307": shot(2), "20170401": uploaded_late}
    for day, data in (days | {"20170402": shot(3), "20190307": shot(4)}).items():
        farm.drop(f"north/n{day}_1200.jpg", data)
        farm.drop(f"south/s{day}_1200.jpg", data)
    for _ in range(2):
        cli("backfill", "--local", *MARCH_7)
    stored = ["n20170401_1200.jpg", "n20170307_1200.jpg", "s20170307_1200.jpg"]
    assert farm.column(FILES) == stored
    assert sorted(reads) == sorted([*stored, "n20170402_1200.jpg"])
    cli("backfill", "--local")
    assert len(farm.column(FILES)) == 10


def test_a_missing_or_unmounted_source_is_an_error_that_stops_no_other_camera(farm, cli):
    share = {"name": "share", "model": "otsu"}
    farm.configure(share, NORTH)
    file = farm.drop("share/20170306_0800.jpg", shot(0))
    cli("backfill", "--local")
    file.rename(farm.folder / file.name)
    lost_mask = {"name": "east", "roi": "east.png"}
    farm.configure({"name": "typo", "source": "nowhere"}, share, lost_mask, NORTH)
    farm.drop("north/20170307_0800.jpg", shot(1))
    errors = cli("backfill", "--local", code=1).err
    assert farm.column(FILES) == ["20170306_0800.jpg", "20170307_0800.jpg"]
    problems = dict(
        farm.rows("SELECT camera, problem FROM camera_health WHERE problem IS NOT NULL")
    )
    causes = {"typo": "nowhere", "share": "is it mounted?", "east": "east.png"}
    assert problems.keys() == causes.keys()
    assert all(causes[name] in text and text in errors for name, text in problems.items())

    (farm.folder / file.name).rename(file)
    assert (
        "1 frame in these days, 0 of them new"
        in cli("backfill", "--local", "--camera", "share").out
    )
    assert farm.column("SELECT problem FROM camera_health WHERE camera = 'share'") == [None]


def test_one_file_that_each_shot_overwrites(farm, monkeypatch):
    farm.configure(NORTH | {"time_from": "modified"})
    for number, age in enumerate([7200, 3600]):
        farm.drop("north/video.jpg", shot(number), age)
        live(farm)
    farm.drop("north/video.jpg", shot(2), 1800)
    read = Folder.read

    def read_after_the_next_shot(self, path):
        farm.drop("north/video.jpg", shot(3), 0)
        return read(self, path)

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "read", read_after_the_next_shot)
        live(farm)
    live(farm)
    ages = "SELECT extract(epoch FROM now() - taken_at)::float FROM frame_coverage ORDER BY 1"
    assert farm.column(ages) == pytest.approx([0, 3600, 7200], abs=300)


def test_a_bucket_with_more_than_a_page_of_keys(farm, cli, monkeypatch):
    store = farm.workspace.store
    server, _, bucket = os.environ["FLORADA_STORE_URL"].rpartition("/")
    login = f"{os.environ['FLORADA_STORE_ACCESS_KEY']}:{os.environ['FLORADA_STORE_SECRET_KEY']}"
    monkeypatch.setenv("FLORADA_BUCKET_URL", server)
    monkeypatch.setenv("FLORADA_BUCKET_REGION", os.environ["FLORADA_STORE_REGION"])
    monkeypatch.setenv("FLORADA_BUCKET_LOGIN", login)
    frames = {"20170307_0800.jpg": shot(0), "são joão+1/20170307_0900.JPG": shot(1)}
    sidecars = {f"m/{number}.meta": b"" for number in range(1000)}
    objects = {f"north/{path}": data for path, data in (frames | sidecars).items()}
    objects["north-2/20170307_1000.jpg"] = shot(2)

    def put(key, data):
        store.client.put_object(bucket, key, BytesIO(data), len(data))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, objects, objects.values()))
    farm.configure(NORTH | {"source": f"s3://{bucket}/north"})
    cli("backfill", "--local")
    assert farm.column(FILES) == list(frames)
    put("north/z/20170301_0800.jpg", shot(3))
    assert live(farm).files == 1

    monkeypatch.setenv("FLORADA_BUCKET_LOGIN", f"{login}x")
    error = cli("backfill", "--local", code=1).err
    assert "FLORADA_BUCKET_LOGIN" in error and login.partition(":")[2] not in error


def at_noon(minutes_to_slot):
    """The keys of a site whose clock shows 12:30, and whose slot is so many minutes from that."""
    now = datetime.now(UTC)
    offset = 12 * 60 + 30 - (now.hour * 60 + now.minute)
    zone = f"{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}"
    return {"timezone": zone, "shooting_times": [f"12:{30 + minutes_to_slot:02}"]}


def test_a_snapshot_is_taken_once_in_its_slot_and_stamped_with_that_moment(farm, cli, monkeypatch):
    with serving(monkeypatch) as server:
        server.picture = shot(taken=datetime(2017, 3, 7, 8))
        past_archive = [{"from": date(2017, 1, 1), "shift_hours": -12}]
        cameras = [
            NORTH | {"name": path, "source": f"{server.address}/{path}"} | extra
            for path, extra in [("basic", {}), ("digest", {"clock_corrections": past_archive})]
        ]
        for too_early_or_late in [8, -20]:
            farm.configure(*cameras, **at_noon(too_early_or_late))
            live(farm)
        farm.configure(*cameras, **at_noon(-2))
        cli("backfill", "--local")
        assert server.logins == []

        began = datetime.now(UTC)
        assert live(farm).files == 2
        server.picture, asked = shot(1), len(server.logins)
        assert (live(farm).files, len(server.logins)) == (0, asked)
    stamps = """
        SELECT camera, slot::text, time_source, quality, taken_at BETWEEN :began AND now()
        FROM frame_coverage ORDER BY camera
    """
    expected = [(name, "12:28:00", "fetched", "ok", True) for name in ["basic", "digest"]]
    assert farm.rows(stamps, began=began) == expected
    farm.configure(*cameras, timezone="UTC")
    cli("backfill", "--local")
    assert [row[-1] for row in farm.rows(stamps, began=began)] == [True, True]


def test_a_failed_snapshot_shows_no_password_and_is_asked_for_again(farm, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    with serving(monkeypatch) as server:
        paths = ["query?usr={user}&pwd={password}", "digest", "broken?pwd={password}"]
        cameras = [
            NORTH | {"name": path[:5], "source": f"{server.address}/{path}"} for path in paths
        ]
        farm.configure(*cameras, **at_noon(-2))
        with monkeypatch.context() as patch:
            patch.setenv("FLORADA_CAMERA_LOGIN", "admin:hunter2-mistyped")
            problems = live(farm).problems
        assert (
            len(problems) == len(farm.rows("SELECT 1 FROM camera_health WHERE problem <> ''")) == 3
        )
        rows = farm.rows("SELECT * FROM camera_health")
        assert live(farm).files == 2
    rows += farm.rows("SELECT * FROM frames") + farm.rows("SELECT * FROM cameras")
    assert "hunter2" not in f"{problems} {rows} {caplog.text}"


def test_two_backfills_at_once_give_each_frame_once(farm):
    farm.configure(NORTH, {"name": "south", "model": "otsu"})
    for number in range(120):
        moment = datetime(2017, 3, 1, 8) + timedelta(hours=6 * number)
        farm.drop(f"{['north', 'south'][number % 2]}/{moment:%Y%m%d_%H%M}.jpg", shot(number))
    together = threading.Barrier(2)

    def backfill(workspace):
        together.wait()
        return ingest(workspace, Selection()).files, measure(workspace, Selection()).frames

    with ThreadPoolExecutor(2) as pool:
        stored, measured = zip(*pool.map(backfill, [farm.workspace, farm.workspace]), strict=True)
    assert sum(stored) == sum(measured) == len(farm.column(FILES)) == 120


def test_a_lost_original_is_reported_and_then_stored_again(farm, cli):
    farm.configure(NORTH)
    for hour in [10, 11, 12]:
        farm.drop(f"north/20170307_{hour}00.jpg", shot(hour))
    ingest(farm.workspace, Selection())
    store, (lost,) = (
        farm.workspace.store,
        farm.column("SELECT original FROM frames WHERE slot = '12:00'"),
    )
    store.client.remove_object(store.bucket, lost)
    assert f"has lost {lost}" in cli("backfill", "--local", code=1).err
    assert len(farm.column(FILES)) == 2
    cli("backfill", "--local")
    assert farm.column("SELECT usable_frames FROM daily_coverage") == [3]
