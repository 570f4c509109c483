from datetime import datetime
from io import BytesIO

import cv2
import numpy as np
import PIL.Image
import pytest

from florada.cameras.regions import Region, read_regions
from florada.errors import FloradaError
from florada.vision.region import decode_mask, encode_mask

MASK = np.zeros((30, 43), bool)
MASK[5:20, 3:25] = True
WHITE = MASK * np.uint8(255)

LIST = """#
# ROI List for finca
# Description: Rows in the foreground, north
#
start_date,start_time,end_date,end_time,maskfile,sample_image
2017-03-25,08:00:00,2017-04-20,17:30:00,01.tif,finca_2017_03_25_120000.jpg
2017-04-21,00:00:00,9999-12-31,00:00:00,02.tif,
"""
REGIONS = [
    Region(
        encode_mask(MASK),
        datetime(2017, 3, 25, 8),
        datetime(2017, 4, 20, 17, 30),
        "finca_2017_03_25_120000.jpg",
    ),
    Region(encode_mask(~MASK), datetime(2017, 4, 21), None, None),
]


def palette():
    picture = PIL.Image.fromarray((~MASK).astype(np.uint8))
    picture.putpalette([255, 255, 255, 0, 0, 0])
    return picture


MASKS = {
    "grey.png": WHITE,
    "one bit.png": MASK,
    "colour.PNG": np.dstack([WHITE] * 3),
    "opaque.png": np.dstack([WHITE] * 3 + [WHITE | 255]),
    "on a clear layer.png": np.dstack([WHITE | 255] * 3 + [WHITE]),
    "grey edges.png": cv2.GaussianBlur(WHITE, (3, 3), 0),
    "zero and one.png": MASK.astype(np.uint8),
    "sixteen bits.png": MASK * np.uint16(65535),
    "sixteen bits, zero and one.tif": MASK.astype(np.uint16),
    "floats.tif": MASK.astype(np.float32),
    "palette.png": palette(),
    "máscara.jpg": WHITE,
}


@pytest.fixture
def roi_list(tmp_path):
    PIL.Image.fromarray(~WHITE).save(tmp_path / "01.tif")
    PIL.Image.fromarray(MASK.astype(np.uint8)).save(tmp_path / "02.tif")

    def write(text, encoding="utf-8"):
        path = tmp_path / "finca_DB_0001_roi.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("one_bit", [True, False])
def test_a_stored_mask_opens_as_white_inside(one_bit):
    png = encode_mask(MASK, one_bit=one_bit)
    assert (decode_mask(png) == MASK).all()
    assert (cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED) == WHITE).all()
    assert (np.array(PIL.Image.open(BytesIO(png))) == (MASK if one_bit else WHITE)).all()
    assert not decode_mask(encode_mask(MASK & False, one_bit=one_bit)).any()


@pytest.mark.parametrize("name", MASKS)
def test_a_mask_gives_the_same_region_however_it_was_saved(tmp_path, name):
    picture = MASKS[name]
    picture = PIL.Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    picture.save(tmp_path / name)
    assert read_regions(tmp_path / name) == [Region(encode_mask(MASK))]


def test_an_unusable_mask_is_named(tmp_path):
    path = tmp_path / "mask.png"
    with pytest.raises(FloradaError, match=r"cannot read .*mask\.png"):
        read_regions(path)
    path.write_text("not a picture")
    with pytest.raises(FloradaError, match=r"mask\.png: the file is not an image"):
        read_regions(path)
    PIL.Image.fromarray(WHITE * 0).save(path)
    with pytest.raises(FloradaError, match=r"mask\.png is empty; paint the part to measure white"):
        read_regions(path)


LISTS = {
    "as published": LIST,
    "Notepad": "\ufeff" + LIST.replace("\n", "\r\n"),
    "semicolons": LIST.replace(",", ";"),
    "tabs": LIST.replace(",", "\t"),
    "spaces": LIST.replace(",", " , "),
    "title and empty rows": "My regions,,,,,\n\n" + LIST + ",,,,,\n\n",
    "quoted": LIST.replace("01.tif", '"01.tif"') + '"# old, unused",,,,,\n',
    "typed header": LIST.replace("start_date", "Start Date").replace("maskfile", "Mask file"),
    "US dates": LIST.replace("2017-03-25", "3/25/2017").replace("17:30:00", "5:30 PM"),
    "European dates": LIST.replace("2017-04-20", "20.04.2017").replace("08:00:00", "8:00"),
    "open end": LIST.replace("9999-12-31,00:00:00", ","),
    "Windows path": LIST.replace("01.tif", ".\\01.tif"),
    "newest first": "\n".join(LIST.splitlines()[index] for index in [4, 6, 5]),
}


@pytest.mark.parametrize("form", LISTS)
def test_a_list_gives_dated_regions_with_zero_inside(roi_list, form):
    assert read_regions(roi_list(LISTS[form])) == REGIONS


def test_accents_in_a_comment_do_no_harm_in_a_windows_encoding(roi_list):
    assert read_regions(roi_list("# Café\n" + LIST, "cp1252")) == REGIONS


@pytest.mark.parametrize("clock", ["", "24:00:00"])
def test_an_end_date_alone_includes_its_day(roi_list, clock):
    last = read_regions(roi_list(LIST.replace("17:30:00", clock)))[0].last
    assert datetime(2017, 4, 20, 23, 59, 59) <= last < datetime(2017, 4, 21)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2017-03-25", "03/04/2017", "line 6: '03/04/2017' could be 2017-03-04 or 2017-04-03"),
        ("2017-03-25", "25/03/17", "line 6: cannot read the date '25/03/17'"),
        ("08:00:00", "morning", "line 6: cannot read the time 'morning'"),
        ("2017-04-20", "2016-04-20", "line 6: the region ends on 2016-04-20"),
        ("02.tif", "03.tif", r"line 7: cannot read .*03\.tif"),
        ("02.tif", "", "line 7: maskfile is missing"),
        ("end_date", "until", "has no header start_date,"),
        ("\n2017", "\n#2017", "lists no regions"),
    ],
)
def test_a_mistake_in_a_list_is_named(roi_list, old, new, message):
    with pytest.raises(FloradaError, match=message):
        read_regions(roi_list(LIST.replace(old, new)))


def test_a_list_with_a_mask_that_has_no_zero_is_refused(roi_list, tmp_path):
    PIL.Image.fromarray(WHITE | 255).save(tmp_path / "01.tif")
    with pytest.raises(FloradaError, match="is empty; paint the part to measure black"):
        read_regions(roi_list(LIST))


def test_a_masks_name_is_found_however_its_accent_is_typed(roi_list, tmp_path):
    (tmp_path / "01.tif").rename(tmp_path / "m\u00e1scara.tif")
    assert read_regions(roi_list(LIST.replace("01.tif", "ma\u0301scara.tif"))) == REGIONS


def test_a_masks_name_that_no_file_can_have_is_refused_with_its_line(roi_list):
    with pytest.raises(FloradaError, match=r"line 6: .*null byte"):
        read_regions(roi_list(LIST.replace("01.tif", "01.tif\0")))
