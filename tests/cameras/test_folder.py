import os
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from florada.cameras.sources import SourceFile, open_source
from florada.errors import FloradaError
from florada.settings import Camera
from florada.vision.header import MAX_BYTES, BadImage


def archive(root, *paths, **keys):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(os.fsencode(path))
    return open_source(Camera(name="north", source=str(root), **keys))


def listed(source):
    return [file.path for file in source.files()]


def test_images_in_any_case_are_listed_and_litter_is_not(tmp_path):
    frames = ["a.JPG", "b.jpeg", "c.Png", "d.TIF", "e.tiff", "f.WebP", "são joão/row 1/é.jpg"]
    litter = """Thumbs.db .DS_Store ._a.JPG a.meta a.xmp clip.mp4 lastsnap.jpg g.jpg.part g.jpg_
        g.jpg.filepart g.tmp.jpg .g.jpg.Xk3f9 @eaDir/a.JPG/SYNOPHOTO_THUMB_M.jpg #recycle/a.jpg
        $RECYCLE.BIN/a.jpg .Trashes/a.jpg __MACOSX/a.jpg ROI/mask.tif site_DB_1000_01.tif
        site_IR_2017_03_07_120138.jpg north.png""".split()  # noqa: SIM905
    assert listed(archive(tmp_path, *frames, *litter, roi=tmp_path / "north.png")) == frames


def test_a_phone_format_is_listed_so_that_it_is_rejected_aloud(tmp_path):
    assert listed(archive(tmp_path, "IMG_0001.HEIC")) == ["IMG_0001.HEIC"]


def test_a_file_is_described_alike_by_listing_and_by_stat(tmp_path):
    source = archive(tmp_path, "2017/a.jpg")
    os.utime(tmp_path / "2017/a.jpg", (0, 1488844800.5))
    expected = SourceFile("2017/a.jpg", 10, datetime(2017, 3, 7, 0, 0, 0, 500000, tzinfo=UTC))
    assert list(source.files()) == [expected]
    assert source.stat("2017/a.jpg") == expected
    assert source.stat("2017/b.jpg") is None


def test_late_overwritten_and_like_named_files_are_all_seen(tmp_path):
    source = archive(tmp_path, "100_BTCF/IMG_0001.JPG", "101_BTCF/IMG_0001.JPG")
    before = set(source.files())
    (tmp_path / "100_BTCF/IMG_0001.JPG").write_bytes(b"now the whole file, which is longer")
    (tmp_path / "100_BTCF/IMG_0000.JPG").touch()
    os.utime(tmp_path / "100_BTCF/IMG_0000.JPG", (0, 0))
    assert len(before) == 2
    assert {file.path for file in set(source.files()) - before} == {
        "100_BTCF/IMG_0000.JPG",
        "100_BTCF/IMG_0001.JPG",
    }


def test_names_that_are_not_utf8_are_storable_distinct_and_readable(tmp_path):
    names = [os.fsdecode(b"caf\xe9/\xe9.jpg"), r"caf\xe9/\xe9.jpg", "café/é.jpg", "a\\b\n.jpg"]
    source = archive(tmp_path, *names)
    paths = [path.encode().decode() for path in listed(source)]
    assert sorted(map(source.read, paths)) == sorted(map(os.fsencode, names))
    assert all(map(source.stat, paths))


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("north_*", ["a/b/north_2.jpg", "NORTH_1.JPG"]),
        ("./*", ["NORTH_1.JPG"]),
        ("a/*", ["a/south.jpg"]),
        ("a/", ["a/b/north_2.jpg", "a/south.jpg"]),
        ("**/b/*.jpg", ["a/b/north_2.jpg"]),
    ],
)
def test_a_glob_picks_one_camera(tmp_path, glob, expected):
    source = archive(tmp_path, "NORTH_1.JPG", "a/south.jpg", "a/b/north_2.jpg", files=glob)
    assert sorted(listed(source)) == sorted(expected)


def test_links_are_followed_once_and_never_upwards(tmp_path):
    archive(tmp_path, "north/day/a.jpg", "south/b.jpg", "disk/2016/c.jpg", "disk/d.jpg")
    links = {
        "north/day/loop": "north",
        "north/up": ".",
        "north/today": "north/day",
        "north/latest.jpg": "north/day/a.jpg",
        "north/gone.jpg": "nowhere.jpg",
        "north/self": "north/self",
        "north/old": "disk/2016",
        "north/picked.jpg": "disk/d.jpg",
        "disk/2016/again": "disk/2016",
        "disk/2016/back": "north",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    os.mkfifo(tmp_path / "north/pipe.jpg")
    assert listed(archive(tmp_path / "north")) == ["day/a.jpg", "old/c.jpg", "picked.jpg"]


def test_an_unreadable_subfolder_is_reported_and_stops_nothing(tmp_path, monkeypatch):
    source = archive(tmp_path, "a/1.jpg", "locked/2.jpg", "z/3.jpg")

    # File modes do not bind root, so the refusal is made here.
    def refusing(path, scandir=os.scandir):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert listed(source) == ["a/1.jpg", "locked/", "z/3.jpg"]
        assert source.stat("locked/") in list(source.files())
        with pytest.raises(FloradaError, match=r"locked \(Permission denied\); let this user"):
            source.read("locked/")
    assert listed(source) == ["a/1.jpg", "locked/2.jpg", "z/3.jpg"]


def test_a_missing_source_is_an_error_and_not_an_empty_day(tmp_path):
    source = archive(tmp_path / "unmounted")
    for action in (source.files, lambda: source.stat("a.jpg"), lambda: source.read("a.jpg")):
        with pytest.raises(FloradaError, match=r"unmounted.*disk is mounted"):
            action()
    (tmp_path / "a.jpg").touch()
    with pytest.raises(FloradaError, match="set source to a folder"):
        archive(tmp_path / "a.jpg").files()


def test_a_huge_file_is_refused_from_its_size(tmp_path):
    source = archive(tmp_path, "huge.tif")
    os.truncate(tmp_path / "huge.tif", MAX_BYTES + 1)
    with pytest.raises(BadImage, match="over 400 MB"):
        source.read("huge.tif")


def test_real_folders(photos):
    assert len(listed(archive(photos / "series/dukehw"))) == 24
    odd = listed(archive(photos / "odd-files"))
    assert len(odd) == 6
    assert not any("_IR_" in path for path in odd)


def test_a_file_dated_past_the_year_9999_is_listed():
    if not Path("/dev/shm").is_dir():
        pytest.skip("no file system here holds such a date")
    with TemporaryDirectory(dir="/dev/shm") as folder:
        source = archive(Path(folder), "a.jpg", "b.jpg")
        os.utime(f"{folder}/a.jpg", (0, 910_692_730_085))
        assert listed(source) == ["a.jpg", "b.jpg"]
