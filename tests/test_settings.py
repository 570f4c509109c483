import traceback
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import pytest
from pydantic import ValidationError

from florada.errors import FloradaError
from florada.settings import SHOOTING_TIMES, load

SITE = '[[sites]]\nname = "hillside"\ntimezone = "Asia/Shanghai"\n'
CAMERA = '[[sites.cameras]]\nname = "north"\n'
WHOLE = f'{SITE}{CAMERA}source = "photos"\n'
CORRECTION = "[[sites.cameras.clock_corrections]]\n"


@pytest.fixture
def loaded(tmp_path):
    def write_and_load(text, encoding="utf-8"):
        (tmp_path / "florada.toml").write_bytes(text.encode(encoding))
        return load(tmp_path)

    return write_and_load


def test_defaults(loaded, tmp_path):
    settings = loaded(WHOLE)
    ((site, camera),) = settings.select()
    assert (settings.device, settings.gpu_queue, settings.gpu_pool) == ("auto", "gpu", "gpu")
    assert site.shooting_times == SHOOTING_TIMES
    assert (len(SHOOTING_TIMES), SHOOTING_TIMES[-2:]) == (11, (time(17), time(17, 30)))
    assert (site.days_to_ripeness, site.ripeness_margin_days, site.season_start) == (226, 15, 1)
    assert (camera.source, camera.time_from) == (str(tmp_path / "photos"), "auto")
    with pytest.raises(ValidationError):
        camera.name = "south"


def test_paths_start_from_the_workspace_or_home(loaded, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ana")
    text = f"{SITE}{CAMERA}source = '~/fotos'\nroi = 'masks\\north.png'\nreference = '/a.jpg'"
    loaded(text)
    monkeypatch.chdir(tmp_path)
    ((_, camera),) = load(Path()).select()
    assert camera.source == "/home/ana/fotos"
    assert (camera.roi, camera.reference) == (tmp_path / "masks/north.png", Path("/a.jpg"))


def test_a_file_saved_by_notepad_is_the_same(loaded):
    text = WHOLE.replace("hillside", "Sítio São João")
    assert loaded(text.replace("\n", "\r\n"), "utf-8-sig") == loaded(text)
    assert loaded(text.replace("São ", "Sa\u0303o\u00a0")) == loaded(text)
    for encoding in ("utf-16", "cp1252"):
        with pytest.raises(FloradaError, match="save it with the encoding UTF-8"):
            loaded(text, encoding)


def test_times_and_offsets_as_people_write_them(loaded):
    text = SITE.replace("Asia/Shanghai", "-03:30") + 'shooting_times = ["17h30", "8:00", 08:00:00]'
    (site,) = loaded(text).sites
    assert site.shooting_times == (time(8), time(17, 30))
    assert site.zone.utcoffset(datetime.now(UTC)) == -timedelta(hours=3.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            WHOLE + "depresion = 5",
            'camera "north": unknown key "depresion"; did you mean "depression"',
        ),
        (WHOLE.replace("timezone", "time_zone"), 'site "hillside": unknown key "time_zone"; did'),
        (WHOLE + "ROI = 'a.png'", 'did you mean "roi"'),
        (SITE + "lat = 5", 'did you mean "latitude"'),
        (WHOLE + "colour = 5", "the keys here are name, source"),
        (WHOLE + "latitude = 5", '"latitude": move it under [[sites]]'),
        (WHOLE + "device = 'cpu'", '"device": move it to the top'),
        (WHOLE.replace("sites.cameras", "cameras"), "head each camera with [[sites.cameras]]"),
        (WHOLE.replace("[[sites]]", "[sites]"), "sites must be written under [[sites]]"),
        (WHOLE.replace("[[sites.cameras]]", "[sites.cameras]"), "under [[sites.cameras]]"),
        (SITE + "cameras = ['north']", "camera 1: must be written under [[sites.cameras]]"),
        (SITE + CAMERA, 'camera "north": source is missing: add a line such as source ='),
        ("[[sites]]\ntimezone = 'UTC'", "site 1: name is missing"),
        (WHOLE.replace('"north"', '" "'), "name must be one line of printable text"),
        (WHOLE + CAMERA + "source = 'b'", 'site "hillside": has 2 cameras named "north"'),
        ("", "has no site: add [[sites]]"),
        (SITE + SITE, 'has 2 sites named "hillside"'),
        (SITE.replace("Asia/Shanghai", "Shanghai"), 'did you mean "Asia/Shanghai"'),
        (SITE.replace("Asia/Shanghai", "America/Sao Paulo"), 'did you mean "America/Sao_Paulo"'),
        (SITE.replace("Asia/Shanghai", "UTC+8"), 'an offset such as "-03:00"'),
        (SITE.replace('"Asia/Shanghai"', "8"), 'timezone is "8", which is no time zone'),
        (SITE + "latitude = 25.0", "give both latitude and longitude"),
        (SITE + "latitude = 98.9\nlongitude = 25", "latitude must be less than or equal to 90"),
        (SITE + "latitude = 25,5", "line 4 (latitude) is not valid TOML: write a number with a"),
        (SITE + "shooting_times = [8, 9]", "shooting_times has 8: write 24-hour times"),
        (SITE + "shooting_times = '08:00'", "shooting_times must be a list"),
        (SITE + "shooting_times = []", "shooting_times is empty"),
        (SITE + "season_start = 'March'", "season_start must be a valid integer"),
        (WHOLE + "flower_size = nan", "flower_size must be a finite number"),
        (WHOLE + "time_from = 'EXIF time'", "time_from must be 'auto', 'name', 'exif' or"),
        (WHOLE + "time_pattern = 'YYYYMMDD'", "time_pattern needs a year, a month"),
        (WHOLE + "time_pattern = '%Y%m%d%Q'", "time_pattern has the unknown code %Q"),
        (WHOLE + "time_pattern = '%Y%m%d_%I%M'", "needs a whole hour"),
        (WHOLE + "source = 'b'", "line 7 (source) is not valid TOML: the key is given twice"),
        (WHOLE + "roi = north.png", "line 7 (roi) is not valid TOML: write key = value"),
        (WHOLE + "roi = \u201cnorth.png\u201d", "straight quotes"),
        (WHOLE + r'roi = "C:\Users\ana\north.png"', "(roi) is not valid TOML: write a path with"),
        (WHOLE + r'roi = "masks\north.png"', "roi holds a control character: write a path with"),
        (WHOLE + r"roi = 'D:\north.png'", "roi is a Windows path"),
        (WHOLE + "roi = ''", "roi must be a path"),
        (WHOLE.replace("photos", "rtsp://camera/1"), "source must be a folder, s3://"),
        (WHOLE.replace("photos", "http://camera:80800/a"), "source has a port above 65535"),
        (WHOLE + CORRECTION + "shift_hours = 12", "clock correction 1: give from, to or both"),
        (WHOLE + CORRECTION + "from = 2017-03-01", "give either shift_hours, or both"),
        (WHOLE + CORRECTION + "from = '01/03/2017'", "from is 01/03/2017: write 2017-03-07"),
        (WHOLE + CORRECTION + "form = 2017-03-01", 'did you mean "from"'),
        (WHOLE + CORRECTION + "from = 2017-03-02\nto = 2017-03-01\nshift_hours = 1", "swap"),
        (WHOLE + (CORRECTION + "from = 2017-03-01\nshift_hours = 1\n") * 2, "corrections overlap"),
        (
            WHOLE + CORRECTION + "from = 2017-03-01\nclock_read = 2000-01-01T00:00:00\n"
            "really_was = 2017-03-01T08:00:00",
            "clock_read lies outside from and to",
        ),
    ],
)
def test_a_mistake_is_one_line_with_its_place_and_fix(loaded, text, message):
    with pytest.raises(FloradaError) as caught:
        loaded(text)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "line",
    [
        'source = "http://admin:hunter2@camera/snap.jpg"',
        'source = "http://admin:hunter2/#?@camera/snap.jpg"',
        'source = "admin:hunter2@camera/snap.jpg"',
        'source = "ftp://admin:hunter2@camera/"',
        'source = "s3://key:hunter2@bucket/north"',
        'source = "http://camera/api.cgi?cmd=Snap&user=admin&password=hunter2"',
        'source = "http://camera/CGIProxy.fcgi?cmd=snapPicture2&usr=admin&pwd=hunter2"',
        'source = "camera/snapshot.cgi?loginuse=admin&loginpas=hunter2"',
        'source = "http://camera/snap.jpg"\npassword = "hunter2"',
        'source = "http://camera/snap.jpg"\nlogin = "admin:hunter2"',
    ],
)
def test_a_password_is_refused_and_never_repeated(loaded, line):
    with pytest.raises(FloradaError, match=r"FLORADA_\w+_LOGIN") as caught:
        loaded(SITE + CAMERA + line)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "address",
    ["https://camera:8443/a.cgi?user={user}&password={password}&bypass=1", "s3://farm/a b@2"],
)
def test_an_address_is_kept_as_written(loaded, address):
    assert loaded(WHOLE.replace("photos", address)).sites[0].cameras[0].source == address


def test_select(loaded):
    settings = loaded(
        WHOLE + WHOLE.replace("hillside", "valley") + WHOLE[len(SITE) :].replace("north", "são")
    )

    def names(*arguments):
        return [f"{site.name}/{camera.name}" for site, camera in settings.select(*arguments)]

    assert names() == ["hillside/north", "valley/north", "valley/são"]
    assert names("valley") == ["valley/north", "valley/são"]
    assert names(None, ["north"]) == ["hillside/north", "valley/north"]
    assert names("valley", ["sa\u0303o"]) == ["valley/são"]
    with pytest.raises(FloradaError, match=r'no site "hill".*"hillside", "valley"'):
        names("hill")
    with pytest.raises(FloradaError, match=r'no camera "são".* has "north"$'):
        names("hillside", ["são"])


def test_a_folder_that_is_no_workspace(tmp_path):
    with pytest.raises(FloradaError, match="run florada init"):
        load(tmp_path)
