from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from florada.cameras.schedule import place
from florada.cameras.times import Reading, possible_days, read_clock
from florada.errors import FloradaError
from florada.settings import Camera, Site
from florada.vision.header import read_header

SITE = Site(name="hillside", timezone="Asia/Shanghai")
MODIFIED = datetime(2024, 5, 5, 5, 5, tzinfo=UTC)
EIGHT = datetime(2017, 3, 7, 8)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def read(path, exif=None, **keys):
    return read_clock(path, exif, MODIFIED, Camera(name="north", source="photos", **keys), SITE)


@pytest.mark.parametrize(
    ("path", "clock"),
    [
        ("site/2017/03/site_2017_03_07_120138.jpg", "12:01:38"),
        ("NEON.D01.HOPB.DP1.20002_2017_03_07_120138.jpg", "12:01:38"),
        ("192.0.2.7_01_20170307080013183_TIMING.jpg", "08:00:13"),
        ("192.0.2.7_01_20170307080013_TIMING.jpg", "08:00:13"),
        ("north row_F00000001_20170307080004030_TIMING.jpg", "08:00:04"),
        ("2017-03-07/001/jpg/08/00/15[R][0@0][0].jpg", "08:00:15"),
        ("2017-03-07/001/jpg/08/00.15[R][0@0][0].jpg", "08:00:15"),
        ("2017-03-07/pic_001/08.00.01[R][0@0][0].jpg", "08:00:01"),
        ("001_20170307080050_[R][0@0][0].jpg", "08:00:50"),
        ("image17-03-07_08-00-00-12.jpg", "08:00:00"),
        ("2017/03/07/cam_00_20170307080011.jpg", "08:00:11"),
        ("snap/MDAlarm_20170307-080005.jpg", "08:00:05"),
        ("2017/2017_03/2017_03_07/2017_03_07_08/name_2017_03_07_08_00_00_00.jpg", "08:00:00"),
        ("01-20170307080000-snapshot.jpg", "08:00:00"),
        ("20170307080000-0300.jpg", "08:00:00"),
        ("2017-03-07/08-00-00.jpg", "08:00:00"),
        ("CAM08__2017-03-07__08-00-00.jpg", "08:00:00"),
        ("finca_2-north_2017-03-07 08-00-00.JPG", "08:00:00"),
        ("2017-03-07T08:00:00.jpg", "08:00:00"),
        ("2017-03-07T08-00-00.250.jpg", "08:00:00"),
        ("20170307T0800.webp", "08:00:00"),
        ("2017-03-07T00:00:00Z.jpg", "08:00:00"),
        ("20170307_000000_UTC.jpg", "08:00:00"),
        ("2017-03-06T21:00:00-03:00.jpg", "08:00:00"),
        ("20170307_053000+0530.jpg", "08:00:00"),
        ("IMG_20170307_080000.jpg", "08:00:00"),
        ("IMG_20170307_080000 (1).jpg", "08:00:00"),
        ("north_201703071730.png", "17:30:00"),
        ("north_2017-03-07_17h30.jpg", "17:30:00"),
        ("north_2017-03-07_17h30m05s.jpg", "17:30:05"),
        ("north_2017.3.7_8.00.00.jpg", "08:00:00"),
        ("north_2017-03-07_0000.jpg", "00:00:00"),
        ("north_2017_03_07_000107.jpg", "00:01:07"),
        ("Photo 2017-03-07 at 5.30.00 PM.jpeg", "17:30:00"),
        ("2017-03-07 12.10 am.jpg", "00:10:00"),
        ("07Mar2017_080000.jpg", "08:00:00"),
        ("March 7, 2017 08-00.jpg", "08:00:00"),
        ("2017年3月7日 08-00-00.jpg", "08:00:00"),
        ("P17030708000510.jpg", "08:00:05"),
        ("08-00-00_2017-03-07.jpg", "08:00:00"),
        ("2017-03-07_north_08-00-00.jpg", "08:00:00"),
        ("2017-03-07_01_08-00-00.jpg", "08:00:00"),
        ("2017-03-07_1_08-00-00.jpg", "08:00:00"),
        ("2017-03-07_0800_01.jpg", "08:00:00"),
        ("2017/03/07/080000.jpg", "08:00:00"),
        ("2017/3/7/1730.jpg", "17:30:00"),
        ("2017/March/07/08-00.jpg", "08:00:00"),
        ("2017-03/07/north_08-00-00.jpg", "08:00:00"),
        ("201703/07/08-00-00.jpg", "08:00:00"),
        ("2017/03/07_080000.jpg", "08:00:00"),
        ("2017/03-07_08-00-00.jpg", "08:00:00"),
        ("2017/03/07/01/08-00-00.jpg", "08:00:00"),
        ("2017/03/07/08/00/15.jpg", "08:00:15"),
        ("2017/2017_03/2017_03_07/2017_03_07_08/08_00_00.jpg", "08:00:00"),
        ("copied 2019-01-01/2017-03-07/08-00-00.jpg", "08:00:00"),
        ("2019-12-25/north_20170307_080000.jpg", "08:00:00"),
        ("10.12.11.20_20170307_080000.jpg", "08:00:00"),
        ("10.12.11.20/2017-03-07/08-00-00.jpg", "08:00:00"),
        ("DS-2CD2032-I20150116CCWR499_20170307080000.jpg", "08:00:00"),
        ("plot_13_02_2017_03_07_08_00_00.jpg", "08:00:00"),
        ("trial_2016_01_02_2017_03_07_080000.jpg", "08:00:00"),
        ("20160102_20170307_080000.jpg", "08:00:00"),
    ],
)
def test_a_name_needs_no_setting(path, clock):
    expected = datetime.fromisoformat(f"2017-03-07 {clock}")
    assert read(path) == Reading(expected, "name", expected, None)


@pytest.mark.parametrize(
    "path",
    [
        "WSCT0030.JPG",
        "RCNX0242.JPG",
        "03070020.JPG",
        "100_BTCF/IMG_1109.JPG",
        "2017-03-07/IMG_1109.JPG",
        "2017-03-07/0001.jpg",
        "2017-03-07/000123.jpg",
        "2017-03-07/plot_01_02.jpg",
        "2017/03/07/01.jpg",
        "IMG_20170307_0001.jpg",
        "2017-03-07.jpg",
        "2017-03-07_1_12.jpg",
        "2017-03-07_1920x1080.jpg",
        "20170307_1234_080000.jpg",
        "10.12.11.20.jpg",
        "2017-03-07/10.12.11.20.jpg",
        "1632941400018.jpg",
        "20170230_080000.jpg",
        "snapshot.jpg",
    ],
)
def test_counters_addresses_and_serial_numbers_are_not_times(path):
    with pytest.raises(FloradaError, match=r'time_pattern.*time_from = "modified"'):
        read(path)
    assert read(path, EIGHT) == Reading(EIGHT, "exif", None, EIGHT)


@pytest.mark.parametrize(
    "path", ["25-03-2017_08-00-00.jpg", "03252017_080000.jpg", "25.03.2017/08-00-00.jpg"]
)
def test_a_date_with_one_reading_needs_no_order(path):
    assert read(path).camera_time == datetime(2017, 3, 25, 8)


@pytest.mark.parametrize(
    ("path", "order"),
    [
        ("07-03-2017_08-00-00.jpg", "dmy"),
        ("03-07-2017_08-00-00.jpg", "mdy"),
        ("07032017080000.jpg", "dmy"),
        ("07-03-2017/08-00-00.jpg", "dmy"),
        ("07-03-17_08-00-00.jpg", "dmy"),
        ("170307_080000.jpg", "ymd"),
        ("2017-03-07/07-03-17_08-00.jpg", "dmy"),
        ("plot_13_02_2017_03_07_08_00.jpg", "ymd"),
    ],
)
def test_a_date_with_two_readings_is_refused_until_its_order_is_set(path, order):
    with pytest.raises(FloradaError, match=r"could mean .*2017-03-07 08:00.*set date_order"):
        read(path)
    assert read(path, date_order=order).camera_time == EIGHT
    assert read(path, EIGHT).time_source == "exif"
    with pytest.raises(FloradaError, match="date_order"):
        read(path, datetime(1970, 1, 1))


def test_twelve_digits_that_may_start_with_either_form_of_year_are_refused():
    with pytest.raises(FloradaError, match=r"2003-07-08 00:00 or 2020-03-07 08:00.*time_pattern"):
        read("200307080000.jpg")
    assert read("200307080000.jpg", time_pattern="%y%m%d%H%M%S").camera_time.year == 2020
    with pytest.raises(FloradaError, match="2008-03-07 00:00 or 2020-03-07 08:00"):
        read("070320080000.jpg", date_order="dmy")


def test_the_order_is_never_overruled_by_a_date_that_fits_only_the_other():
    with pytest.raises(FloradaError, match='does not fit date_order = "dmy"'):
        read("03-25-2017_08-00-00.jpg", date_order="dmy")
    assert read("2017-03-07_08-00-00.jpg", date_order="dmy").camera_time == EIGHT


def test_two_times_in_one_name_need_a_pattern():
    path = "20170307_080000_sent_20170401_120000.jpg"
    with pytest.raises(FloradaError, match="set time_pattern"):
        read(path)
    assert read(path, time_pattern="%Y%m%d_%H%M%S_sent").camera_time == EIGHT


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("%Y%j_%H%M", "north_2017066_0800.jpg", EIGHT),
        ("%Y/%d%m/*_%Hh", "2017/0703/cam 2_08h.jpg", EIGHT),
        ("%d%b%y %I%p", "07MAR17 8am.jpg", EIGHT),
        ("%s", "north-1488844800.jpg", EIGHT),
        ("%s???", "1488844800123.jpg", EIGHT),
        ("%Y/%Y-%m-%d[%H]", "2017/2017-03-07[08].jpg", EIGHT),
        ("%Y-%m-%d", "2017-03-07.jpg", datetime(2017, 3, 7, 12)),
    ],
)
def test_a_pattern_covers_other_names(pattern, path, expected):
    assert read(path, time_pattern=pattern).camera_time == expected


def test_a_name_that_misses_the_pattern_is_not_guessed():
    with pytest.raises(FloradaError, match="does not fit time_pattern"):
        read("north_20170307_080000.jpg", time_pattern="%Y%j_%H%M")


@pytest.mark.parametrize(
    ("exif", "winner"),
    [
        pytest.param(EIGHT - timedelta(seconds=40), "exif", id="named on arrival"),
        pytest.param(EIGHT - timedelta(weeks=7), "exif", id="uploaded weeks later"),
        pytest.param(EIGHT + timedelta(hours=8), "exif", id="name in UTC"),
        pytest.param(EIGHT - timedelta(hours=8), "name", id="EXIF in UTC"),
        pytest.param(datetime(1970, 1, 1, 0, 3), "name", id="reset to 1970"),
        pytest.param(datetime(2000, 1, 9), "name", id="reset to 2000"),
        pytest.param(datetime(2013, 1, 1), "name", id="reset to the year of manufacture"),
        pytest.param(EIGHT + timedelta(days=30), "name", id="saved again by an editor"),
    ],
)
def test_where_name_and_exif_disagree_both_are_kept(exif, winner):
    chosen = {"name": EIGHT, "exif": exif}[winner]
    assert read("north_20170307_080000.jpg", exif) == Reading(chosen, winner, EIGHT, exif)


def test_a_reset_name_or_a_dated_folder_loses_to_exif():
    assert read("north_19700101_000300.jpg", EIGHT).camera_time == EIGHT
    assert read("2012-01-01/08-00-00.jpg", EIGHT).camera_time == EIGHT


def test_a_reset_clock_alone_is_kept_for_a_correction():
    assert read("IMG_0001.JPG", datetime(2000, 1, 1)).camera_time == datetime(2000, 1, 1)


def test_an_exif_offset_is_converted_to_the_site_clock():
    exif = datetime(2017, 3, 6, 21, tzinfo=timezone(timedelta(hours=-3)))
    assert read("IMG_0001.JPG", exif) == Reading(EIGHT, "exif", None, EIGHT)
    assert read("20170307_080000.jpg", datetime(1, 1, 1, tzinfo=UTC)).exif_time is None


def test_time_from_overrules_the_rule():
    path, exif = "north_20170307_080000.jpg", datetime(2017, 3, 1)
    assert read(path, exif, time_from="name").camera_time == EIGHT
    assert read(path, datetime(1970, 1, 1), time_from="exif").camera_time.year == 1970
    assert read(path, exif, time_from="modified") == Reading(
        datetime(2024, 5, 5, 13, 5), "modified", EIGHT, exif
    )
    with pytest.raises(FloradaError, match="no EXIF time"):
        read(path, time_from="exif")
    with pytest.raises(FloradaError, match="time_pattern"):
        read("IMG_0001.JPG", exif, time_from="name")


MOMENTS = st.datetimes(datetime(2001, 1, 1), datetime(2068, 1, 1)).map(
    lambda moment: moment.replace(microsecond=0)
)
CAMERA_NAMES = st.builds(
    lambda word, gap, numbers: gap.join([word, *map(str, numbers)]),
    st.sampled_from(["north", "São João", "mar", "p", "CAM"]),
    st.sampled_from("-_. "),
    st.lists(st.integers(0, 31) | st.integers(0, 999), max_size=4),
)


@seeded
@given(
    moment=MOMENTS,
    camera=CAMERA_NAMES,
    form=st.sampled_from(
        [
            "%Y/%m/{}_%Y_%m_%d_%H%M%S.jpg",
            "{}_%Y%m%d%H%M%S183_TIMING.jpg",
            "{}/%Y-%m-%d/001/jpg/%H/%M/%S[R][0@0][0].jpg",
            "{}/%Y-%m-%d/%H-%M-%S.jpg",
            "{}_%Y_%m_%d_%H_%M_%S_00.jpg",
            "{}-%Y-%m-%dT%H-%M-%S.png",
            "{}_%Y%m%d-%H%M%S.JPG",
            "{}/image%y-%m-%d_%H-%M-%S-12.jpg",
        ]
    ),
)
def test_any_moment_is_read_back_whatever_the_camera_is_called(moment, camera, form):
    assert read(moment.strftime(form).format(camera)).camera_time == moment


@seeded
@given(
    moment=MOMENTS,
    order=st.sampled_from(["dmy", "mdy"]),
    year=st.sampled_from(["%Y", "%y"]),
    gap=st.sampled_from(["-", "_", ".", ""]),
    mark=st.sampled_from(["-", "_", ".", ""]),
)
def test_a_date_that_ends_in_its_year_is_right_or_refused(moment, order, year, gap, mark):
    day = gap.join([f"%{order[0]}", f"%{order[1]}", year])
    path = moment.strftime(f"north_{day}_%H{mark}%M{mark}%S.jpg")
    assert read(path, date_order=order).camera_time == moment
    with suppress(FloradaError):
        assert read(path).camera_time == moment


@seeded
@given(st.lists(st.sampled_from([*"0123-_./ T:Zé+", "2017", "03", "07", "08", "Mar", "pm"])))
def test_no_name_crashes_the_reader(pieces):
    with suppress(FloradaError):
        assert read("".join(pieces) + ".jpg").camera_time.tzinfo is None


@pytest.mark.parametrize(
    ("path", "expected", "source"),
    [
        ("odd-files/20210531082538-RCNX0031.JPG", "2021-04-11 20:43:09", "exif"),
        ("odd-files/canadaojp_2016_01_02_180000.jpg", "2016-01-02 18:00:00", "name"),
        ("phenocam/harvard/2009/06/harvard_2009_06_30_120138.jpg", "2009-06-30 12:01:38", "name"),
        ("series/alpine-drift/WSCT0030.JPG", "2018-08-18 12:00:01", "exif"),
        ("series/trail-camera/IMG_0003.JPG", "2019-04-02 12:00:00", "exif"),
        ("series/sunny-grass/CATH08__2019-07-10__12-00-00.jpg", "2019-07-10 12:00:00", "exif"),
    ],
)
def test_real_files(photos, path, expected, source):
    reading = read(path, read_header((photos / path).read_bytes()).exif_time)
    assert (str(reading.camera_time), reading.time_source) == (expected, source)


def test_a_real_file_with_no_time_is_refused(photos):
    name = "Reconyx_HC500_Hyperfire.jpg"
    with pytest.raises(FloradaError, match="no EXIF time"):
        read(name, read_header((photos / "odd-files" / name).read_bytes()).exif_time)


@given(
    exif=st.none() | st.datetimes(datetime(2015, 1, 1), datetime(2018, 1, 1)),
    time_from=st.sampled_from(["auto", "name", "exif", "modified"]),
    path=st.sampled_from(["20170307_0800.jpg", "2017-03-07/08-00-00.jpg", "IMG_1.jpg"]),
    hours=st.integers(-20_000, 20_000),
)
@settings(derandomize=True, deadline=None)
def test_a_frames_day_is_among_those_that_its_name_allows(exif, time_from, path, hours):
    correction = {"from": "2016-09-01", "to": "2017-03-07", "shift_hours": hours}
    camera = Camera(
        name="north", source="north", time_from=time_from, clock_corrections=[correction]
    )
    site, modified = Site(name="hillside", timezone="+08:00"), datetime(2019, 1, 1, 20, tzinfo=UTC)
    first, last = possible_days(path, modified, camera, site)
    with suppress(FloradaError):
        reading = read_clock(path, exif, modified, camera, site)
        assert (
            first <= place(reading.camera_time, camera.clock_corrections, site).local_date <= last
        )
