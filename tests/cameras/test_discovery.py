import os
import re
from pathlib import Path

import pytest

from florada.cameras.discovery import find_cameras
from florada.cameras.sources import open_source
from florada.errors import FloradaError
from florada.settings import load
from florada.template import settings_text


def days(*forms):
    return [form.replace("DD", day) for form in forms for day in ("07", "08", "09")]


def saved(folder, text):
    (folder / "florada.toml").write_text(text, encoding="utf-8")
    return load(folder)


def cameras_in(tmp_path, paths):
    """Each camera's count, once the settings written for them are seen to list just as many."""
    for path in paths:
        (tmp_path / "farm" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "farm" / path).touch()
    found = find_cameras(tmp_path / "farm")
    tables = [{"name": c.name, "source": c.source, "files": c.files, "roi": c.roi} for c in found]
    cameras = saved(tmp_path, settings_text("hillside", "UTC", tables)).sites[0].cameras
    counts = {camera.name: len(list(open_source(camera).files())) for camera in cameras}
    assert counts == {camera.name: camera.count for camera in found}
    return counts


@pytest.mark.parametrize(
    "paths",
    [
        days("north_201703DD_080000.jpg"),
        days("north_201703DD_080000.jpg", "NORTH_201703DD_090000.JPG"),
        days("2017/03/site_2017_03_DD_120138.jpg"),
        days("2017/03/DD/cam_00_201703DD080011.jpg"),
        days("2017/0DD/080000.jpg"),
        days("2017-03-DD/001/jpg/08/00/15[R][0@0][0].jpg"),
        days("2017-03-DD/pic_001/08.00.01[R][0@0][0].jpg"),
        days("2017/2017_03/2017_03_DD/2017_03_DD_08/name_2017_03_DD_08_00_00_00.jpg"),
        days("DCIM/100_BTCF/IMG_00DD.JPG", "DCIM/101_BTCF/IMG_00DD.JPG"),
        days("100EK113/03DD0020.JPG", "101EK113/04DD0020.JPG"),
        days("visit 1/WSCT00DD.JPG", "visit 2/WSCT00DD.JPG"),
        days("March 2017/IMG_00DD.JPG", "April 2017/IMG_00DD.JPG"),
        days("north_2017-03-DD/IMG_0001.JPG"),
        days("snap/MDAlarm_201703DD-080005.jpg", "snap/Schedule_201703DD-090000.jpg"),
        days("01-201703DD080000-snapshot.jpg", "02-201703DD090000-01.jpg"),
        days("shot DD_201703DD_080000.jpg"),
        days("IMG_00DD_201703DD_080000.jpg"),
        days("201703DD082538-RCNX00DD.JPG"),
        days("image17-03-DD_08-00-00-DD.jpg"),
        days("a_01_201703DD080013183_TIMING.jpg", "a_01_201703DD091113183_MOTION_DETECTION.jpg"),
    ],
)
def test_one_camera(tmp_path, paths):
    assert cameras_in(tmp_path, paths) == {"farm": len(paths)}


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("{}/201703DD_080000.jpg", ["north", 'são "joão" [2]']),
        ("{}/IMG_00DD.JPG", ["1", "2", "101_east", "102_west"]),
        ("{}/2017/03/DD/080000.jpg", ["192.0.2.7", "192.0.2.8"]),
        ("{}/DCIM/100_BTCF/IMG_00DD.JPG", ["north 2017", "south 2017"]),
        ("{}/snap/MDAlarm_201703DD-080005.jpg", ["north", "south"]),
        ("photos/{}/201703DD_080000.jpg", ["north", "south"]),
        ("{}_201703DD_080000.jpg", ["north", "north_2", "North-mid", "row [1]"]),
        ("{}__2017-03-DD__08-00-00.jpg", ["CAM1", "CAM10", "CAM2"]),
        ("{}_201703DD080013183_TIMING.jpg", ["192.0.2.7_01", "192.0.2.7_02"]),
        ("2017/03/{}_2017_03_DD_120138.jpg", ["dukehw", "harvard"]),
        ("201703DD_080000_{}.jpg", ["north", "south"]),
        ("{}00DD.JPG", ["RCNX", "WSCT"]),
        ("2017-03-DD/{}/08-00-00.jpg", ["north", "south"]),
        ("2017-03-DD/{}/jpg/08/00/15[R][0@0][0].jpg", ["001", "002"]),
    ],
)
def test_several_cameras(tmp_path, form, names):
    paths = days(*map(form.format, names))
    expected = {name.replace("row [1]", "row 1"): 3 for name in names}
    assert cameras_in(tmp_path, paths) == expected


def test_cameras_with_one_frame_each_are_not_taken_for_a_counter(tmp_path):
    paths = [f"cam{number}_20170307_080000.jpg" for number in (1, 2, 3)]
    assert cameras_in(tmp_path, paths) == {"cam1": 1, "cam2": 1, "cam3": 1}


def test_like_named_folders_take_their_parents_names(tmp_path):
    paths = days("east/top/IMG_00DD.JPG", "west/top/IMG_00DD.JPG", "west/low/IMG_00DD.JPG")
    assert cameras_in(tmp_path, [*paths, "map.png"]) == {"east-top": 3, "low": 3, "west-top": 3}


@pytest.mark.parametrize(
    ("own", "name"),
    [
        ("IMG_00DD.JPG", "farm"),
        ("2017-03-DD/08-00-00.jpg", "farm"),
        ("April/IMG_00DD.JPG", "April"),
    ],
)
def test_frames_beside_other_cameras_are_not_mixed_with_theirs(tmp_path, own, name):
    paths = days(own, "north/IMG_00DD.JPG", "south/IMG_00DD.JPG")
    assert cameras_in(tmp_path, paths) == {name: 3, "north": 3, "south": 3}


def test_a_folder_whose_name_is_not_utf8(tmp_path):
    paths = days(os.fsdecode(b"caf\xe9/IMG_00DD.JPG"), "north/IMG_00DD.JPG")
    assert cameras_in(tmp_path, paths) == {r"caf\xe9": 3, "north": 3}


def test_each_camera_gets_its_own_roi_list(tmp_path):
    frames = days("duke_2017_03_DD_120138.jpg", "harvard_2017_03_DD_120138.jpg")
    cameras_in(tmp_path, [*frames, "ROI/harvard_DB_0001_roi.csv", "ROI/harvard_DB_0001_01.tif"])
    rois = [camera.roi for camera in find_cameras(tmp_path / "farm")]
    assert rois == [None, tmp_path / "farm/ROI/harvard_DB_0001_roi.csv"]


def test_an_empty_or_missing_tree(tmp_path):
    assert cameras_in(tmp_path, ["notes.txt"]) == {}
    with pytest.raises(FloradaError, match="nowhere"):
        find_cameras(tmp_path / "nowhere")


def test_the_settings_keep_any_name_and_value(tmp_path):
    name = 'Sítio d\'Água "#2" \\ 咖啡'
    corrections = [{"from": "2017-03-10", "shift_hours": -12}]
    camera = {"name": name, "source": Path("a b"), "roi": None, "clock_corrections": corrections}
    text = settings_text(name, "-03:00", [camera], latitude=-21.2, longitude=-45)
    (site,) = saved(tmp_path, text).sites
    assert (site.name, site.latitude, site.cameras[0].name) == (name, -21.2, name)
    assert site.cameras[0].source == str(tmp_path / "a b")
    assert site.cameras[0].clock_corrections[0].shift_hours == -12
    with pytest.raises(FloradaError, match="Asia/Shanghai"):
        settings_text(name, "Shanghai", [])


def test_every_commented_example_is_a_valid_setting(tmp_path):
    text = re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", settings_text("hillside", "UTC", []))
    ((site, camera),) = saved(tmp_path, text).select()
    assert (site.latitude, camera.depression, len(camera.clock_corrections)) == (25, 52.5, 1)


def test_the_real_series(photos):
    found = {camera.name: camera for camera in find_cameras(photos / "series")}
    counts = {name: camera.count for name, camera in found.items()}
    assert counts == {"alpine-drift": 6, "dukehw": 24, "sunny-grass": 21, "trail-camera": 8}
    assert found["dukehw"].roi.name == "dukehw_DB_1000_roi.csv"
    (harvard,) = find_cameras(photos / "phenocam")
    assert (harvard.name, harvard.roi.name) == ("harvard", "harvard_DB_0001_roi.csv")
