import csv
import os
from datetime import datetime

import numpy as np
import PIL.Image
import pytest

from tests.drawn import saved, shot, zero_filled
from tests.farm import scene


def table(folder):
    header, *rows = csv.reader((folder / "coverage.csv").read_text("utf-8").splitlines())
    assert header == ["file", "coverage", "quality"]
    return {
        name: (float(coverage) if coverage else None, quality) for name, coverage, quality in rows
    }


def masks(folder):
    return sorted(path.name for path in folder.glob("*.png"))


def test_a_mask_and_a_row_for_each_photograph(desk, cli):
    image, truth = scene().frame(datetime(2017, 4, 11, 12))
    desk.drop("bush.JPG", saved(image))
    cli("segment", "bush.JPG", "--out", ".")
    flowers = np.asarray(PIL.Image.open("bush.png"))
    assert flowers.shape == truth.shape and set(np.unique(flowers)) == {0, 255}
    assert table(desk.folder) == {"bush.JPG": ((flowers == 255).mean(), "ok")}
    assert truth[flowers == 255].mean() > 0.5


def test_namesakes_odd_names_and_bad_files(desk, cli):
    latin = os.fsdecode(b"caf\xe9")
    for name in ["a/IMG_1.JPG", "b/IMG_1.JPG", "b/img_1.png", "=1+1.jpg", f"{latin}/{latin}.jpg"]:
        desk.drop(f"photos/{name}", shot())
    blank = saved(np.full((90, 160, 3), 128, np.uint8))
    for name, data in {"text": b"Hello", "zeros": zero_filled(shot()), "grey": blank}.items():
        desk.drop(f"photos/{name}.jpg", data)
    desk.drop("out/grey.png", b"from an earlier run")
    outcome = cli("segment", "photos", "photos/=1+1.jpg", "--out", "out", "--model", "otsu")
    assert "text.jpg: the file is not an image" in outcome.err and "Unusable: 3." in outcome.out
    rows = table(desk.folder / "out")
    good = ["a/IMG_1.JPG", "b/IMG_1.JPG", "b/img_1.png", "'=1+1.jpg", r"caf\xe9.jpg"]
    assert rows == dict.fromkeys(good, (pytest.approx(0.13, abs=0.01), "ok")) | {
        "text.jpg": (None, "damaged"),
        "zeros.jpg": (None, "damaged"),
        "grey.jpg": (None, "blank"),
    }
    stems = ["=1+1", "a__IMG_1.JPG", "b__IMG_1.JPG", "b__img_1.png", latin]
    assert masks(desk.folder / "out") == [f"{stem}.png" for stem in stems]


def test_masks_are_never_taken_for_photographs_nor_written_over_them(desk, cli):
    desk.drop("photos/a.png", shot())
    for _ in range(2):
        cli("segment", "photos", "--out", "photos/out", "--model", "otsu")
        assert (
            list(table(desk.folder / "photos/out"))
            == masks(desk.folder / "photos/out")
            == ["a.png"]
        )
    for given in ["photos", "photos/a.png"]:
        assert "choose another --out" in cli("segment", given, "--out", "photos", code=1).err
    assert (desk.folder / "photos/a.png").read_bytes() == shot()


def test_mistakes_are_named(desk, cli):
    desk.drop("photos/a.jpg", shot())
    assert "b.jpg does not exist" in cli("segment", "b.jpg", "--out", "out", code=1).err
    for model, cause in [
        ("otso", 'no model "otso"'),
        ("photos/a.jpg", "not a whole Florada model"),
    ]:
        assert cause in cli("segment", "photos", "--out", "out", "--model", model, code=1).err
    assert not (desk.folder / "out").exists()
