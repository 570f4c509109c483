from datetime import datetime
from io import BytesIO

import numpy as np
import pytest

from florada.errors import FloradaError
from florada.settings import load
from florada.vision.decode import decode
from tests.cameras.fake_camera import serving
from tests.drawn import LEFT, leaves, mask, saved, shot, zero_filled


def test_it_tells_what_a_backfill_would_find_and_stores_nothing(desk, cli):
    desk.configure("north")
    files = {
        "20170307_0800.jpg": shot(0),
        "20170307_0830.jpg": shot(1),
        "20170308_0000.jpg": shot(2),
        "20170328_0900.jpg": shot(taken=datetime(2017, 3, 9, 9)),
        "20170309_1000.jpg": zero_filled(shot()),
        "20170309_1100.jpg": saved(np.full((90, 160, 3), 128, np.uint8)),
        "IMG_0001.JPG": shot(taken=datetime(2000, 1, 1, 12)),
        "07-03-2017_0800.jpg": shot(3),
        **{f"20170310_1{hour}00.jpg": b"" for hour in range(5)},
    }
    for name, data in files.items():
        desk.drop(f"north/{name}", data)
    out = cli("check").out
    for line in [
        "13 files, on 3 days from 2017-03-07 to 2017-03-09.",
        "Time from: the name 5, EXIF 2.",
        "disagree: 1, such as 20170328_0900.jpg (name 2017-03-28 09:00:00, EXIF 2017-03-09 09:",
        "clock_corrections can mend: 2, such as 20170308_0000.jpg",
        "all the same: 2, such as 20170307_0830.jpg",
        "Quality of 7 decoded: ok 5, damaged 1, blank 1.",
        "Rejected: 7.",
        "07-03-2017_0800.jpg: the name could mean",
        "20170309_1000.jpg: the picture's data is damaged",
        "20170310_1200.jpg: the file is empty",
        "and 2 more like these",
    ]:
        assert line in out
    assert "20170310_1400.jpg" in cli("check", "--all").out
    assert {path.name for path in desk.folder.iterdir()} == {"florada.toml", "north", "previews"}


def test_the_preview_shows_the_region_and_is_never_taken_for_a_frame(desk, cli):
    desk.configure({"name": "../north", "source": ".", "roi": "left.png"})
    desk.drop("left.png", mask(LEFT))
    desk.drop("20170307_1200.jpg", saved(leaves()))
    cli("check")
    assert "1 file, on" in cli("check").out
    (file,) = (desk.folder / "previews").iterdir()
    blue = decode(file.read_bytes())[..., 2]
    assert blue[LEFT].mean() > 130 > 60 > blue[~LEFT].mean()


def test_a_camera_that_cannot_be_read_fails_the_check_but_not_the_others(desk, cli):
    gone, masked = {"name": "gone", "source": "nowhere"}, {"name": "masked", "roi": "none.png"}
    desk.configure(gone, "empty", masked, "undated", "north")
    desk.drop("undated/a.jpg", shot())
    desk.drop("north/20170307_1200.jpg", shot())
    outcome = cli("check", code=1)
    for cause in ["nowhere", "holds no pictures", "none.png", "undated: all its files would be"]:
        assert cause in outcome.err
    assert "1 file, on 1 day from 2017-03-07" in outcome.out
    cli("check", "--camera", "north")


def test_a_path_is_found_however_its_accents_are_encoded(desk, cli):
    desk.configure({"name": "north", "source": "cafe\u0301"})
    desk.drop("caf\u00e9/20170307_1200.jpg", shot())
    assert "1 file, on" in cli("check").out


def test_a_misspelt_key_or_model_is_named(desk, cli):
    desk.configure({"name": "north", "model": "otso"})
    assert 'no model "otso"' in cli("check", code=1).err
    desk.configure({"name": "north", "source": "http://127.0.0.1/a"}, slot_tolerance_minutes=0)
    with pytest.raises(FloradaError, match="slot_tolerance_minutes leaves no time for a snapshot"):
        load(desk.folder)
    desk.configure({"name": "north", "depresion": 52.5})
    assert 'unknown key "depresion"; did you mean "depression"?' in cli("check", code=1).err


def test_a_snapshot_address_gets_a_trial_fetch(desk, cli, monkeypatch):
    with serving(monkeypatch) as server:
        server.picture = shot()
        desk.configure({"name": "north", "source": f"{server.address}/digest"})
        assert "Quality of 1 decoded: ok 1." in cli("check").out
        assert (desk.folder / "previews/hillside-north.jpg").exists()
        monkeypatch.setenv("FLORADA_CAMERA_LOGIN", "admin:hunter2-mistyped")
        outcome = cli("check", code=1)
    assert "wants another login" in outcome.err and "hunter2" not in str(outcome)


def test_missing_and_altered_objects_are_found(farm, cli):
    farm.configure({"name": "north", "model": "otsu"})
    farm.drop("north/20170307_1200.jpg", shot())
    cli("backfill", "--local")
    assert "Read 4 objects. Missing or altered: 0." in cli("check", "--store").out
    store = farm.workspace.store
    ((original, flowers),) = farm.rows("SELECT original, mask FROM frame_coverage")
    store.client.put_object(store.bucket, original, BytesIO(b"other"), 5)
    store.client.remove_object(store.bucket, flowers)
    errors = cli("check", "--store", code=1).err
    assert f"{original} was altered" in errors and f"has lost {flowers}" in errors
    cli("backfill", "--local")
    assert store.get(original) == shot()
