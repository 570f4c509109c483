"""Quality, lighting, drift and GCC on real photographs. What they show is model-labelled."""

from functools import cache

import cv2
import numpy as np
import pandas as pd
import pytest

from florada.cameras.regions import read_regions
from florada.phenology.lighting import is_intense
from florada.vision.decode import decode
from florada.vision.examine import View, examine
from florada.vision.lighting import INTENSE_CONTRAST
from florada.vision.region import decode_mask

WHOLE = View()


def read(path):
    return decode(path.read_bytes())


def region(path):
    return decode_mask(read_regions(path)[0].png)


@cache
def series(folder, reference):
    files = sorted(folder.glob("*.[jJ][pP][gG]"))
    view = View(None, read(files[reference]))
    return {file.stem: examine(read(file), view) for file in files}


def rejected(files, view=WHOLE):
    qualities = {file.stem: examine(read(file), view).quality for file in files}
    assert qualities
    return {name: quality for name, quality in qualities.items() if quality != "ok"}


@pytest.mark.parametrize("pattern", ["blossom/*/images/*", "coffee/*/*.jpg"])
def test_orchards_and_coffee_are_ok(photos, pattern):
    assert rejected(photos.glob(pattern)) == {}


def test_real_coffee_flowers_over_a_third_of_the_frame_are_ok(photos):
    bush = read(photos / "coffee/flowering/flor.jpg")
    white = cv2.morphologyEx((bush.min(2) > 120).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    rng = np.random.default_rng(0)
    full, flowers = bush.copy(), white > 0
    while flowers.mean() < 1 / 3:
        step = rng.integers(bush.shape[:2])
        more = np.roll(white, step, (0, 1)) > 0
        full[more] = np.roll(bush, step, (0, 1))[more]
        flowers |= more
    assert examine(full, WHOLE).quality == "ok"


def test_foliage_is_ok_unless_it_is_mostly_sky_or_white_sacking(photos):
    mostly_sky = {
        f"IMGP{name}" for name in ["8607_38", "8611_25", "8619_5", "8623_27", "8626_0", "8762_2"]
    }
    mostly_sacking = {"1658937123246", "1658937145923", "1658937655549"}
    assert set(rejected(photos.glob("foliage/*/*"))) <= mostly_sky | mostly_sacking


def test_a_forest_is_ok_all_year_but_for_fog(photos):
    folder = photos / "series/dukehw"
    fog = {"dukehw_2015_03_01_120107": "fog", "dukehw_2015_12_01_120107": "fog"}
    for view in [WHOLE, View(region(folder / "ROI/dukehw_DB_1000_roi.csv"))]:
        assert rejected(folder.glob("*.jpg"), view) == fog


MISSED = pytest.mark.xfail(reason="a known limit: see docs/frames.md")


@pytest.mark.parametrize(
    ("name", "quality"),
    [
        ("odd-files/20210531082538-RCNX0031.JPG", "monochrome"),
        ("odd-files/Reconyx_HC500_Hyperfire.jpg", "snow"),
        ("odd-files/alligatorriver_IR_2013_06_01_120032.jpg", "monochrome"),
        ("odd-files/canadaojp_2016_01_01_060000.jpg", "night"),
        ("odd-files/canadaojp_2016_01_02_180000.jpg", "monochrome"),
        ("odd-files/harvardlph_2017_08_25_120008.jpg", "ok"),
        *[(f"series/trail-camera/IMG_00{n:02}.JPG", "ok") for n in [9, 13, 15]],
        ("series/trail-camera/IMG_0016.JPG", "monochrome"),
        *[
            pytest.param(f"series/trail-camera/IMG_00{n:02}.JPG", quality, marks=MISSED)
            for n, quality in {3: "snow", 5: "snow", 7: "snow", 11: "blurred"}.items()
        ],
    ],
)
def test_odd_frames(photos, name, quality):
    assert examine(read(photos / name), WHOLE).quality == quality


def test_sun_and_cloud_on_grass(photos):
    days = series(photos / "series/sunny-grass", 2).items()
    assert {findings.quality for _, findings in days} == {"ok"}
    sunny = [int(name[16:18]) for name, findings in days if findings.lighting == "intense"]
    assert sunny == [3, 4, 8, 9, 10, 16, 18, 21]


@pytest.mark.parametrize(("scene", "missed"), [(1, []), (1.6, []), (0.7, [10])])
def test_sun_and_cloud_are_told_apart_as_well_in_a_deeper_or_flatter_scene(photos, scene, missed):
    days = series(photos / "series/sunny-grass", 2).values()
    dates = pd.date_range("2019-07-03", periods=21)
    frames = pd.DataFrame({"local_date": dates, "contrast": [scene * day.contrast for day in days]})
    wrong = is_intense(frames, INTENSE_CONTRAST) != [day.lighting == "intense" for day in days]
    assert dates.day[wrong].tolist() == missed


def test_a_change_of_light_is_not_drift(photos):
    days = list(series(photos / "series/sunny-grass", 2).values())
    assert not any(findings.moved for findings in days)
    # This camera does creep, by about 20 pixels in three weeks.
    assert np.abs(np.diff([findings.shift for findings in days], axis=0)).max() < 10


@pytest.mark.parametrize("reference", [0, 13], ids=["winter", "summer"])
def test_a_change_of_season_is_not_drift(photos, reference):
    for findings in series(photos / "series/dukehw", reference).values():
        assert not findings.moved
        assert np.hypot(*findings.shift or (0, 0)) < 25


def test_a_creeping_alpine_camera(photos):
    frames = series(photos / "series/alpine-drift", 0)
    qualities = [findings.quality for findings in frames.values()]
    assert qualities == ["ok", "snow", "ok", "blank", "overexposed", "ok"]
    assert frames["WSCT0394"].shift == pytest.approx((-40, -88), abs=6)
    assert frames["WSCT1363"].shift == pytest.approx((-80, -160), abs=6)
    assert frames["WSCT0710"].shift is frames["WSCT0778"].shift is None
    assert not any(findings.moved for findings in frames.values())


def test_gcc_matches_the_phenocam_networks_own(photos):
    site = photos / "phenocam/harvard"
    view = View(region(site / "ROI/harvard_DB_0001_roi.csv"))
    findings = examine(read(site / "2009/06/harvard_2009_06_30_120138.jpg"), view)
    assert (findings.quality, findings.gcc) == ("ok", pytest.approx(0.43026, abs=5e-6))
