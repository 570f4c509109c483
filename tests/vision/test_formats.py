import struct
import zlib
from datetime import datetime, timedelta, timezone
from io import BytesIO

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL.ExifTags import IFD, Base

from florada.vision import header
from florada.vision.decode import decode
from florada.vision.header import BadImage, Header, read_header

FORMATS = ["JPEG", "PNG", "TIFF", "WEBP"]
NOISE = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
PIXELS = cv2.resize(NOISE, (320, 240), interpolation=cv2.INTER_CUBIC)
PICTURE = PIL.Image.fromarray(PIXELS)
JPEG_KINDS = [{}, {"progressive": True}, {"optimize": True}, {"restart_marker_rows": 1}]


def saved(picture=PICTURE, format="JPEG", **options):
    file = BytesIO()
    picture.save(file, format, **({"quality": 95} if format != "TIFF" else {}) | options)
    return file.getvalue()


def exif(main=(), camera=(), gps=()):
    tags = PIL.Image.Exif()
    tags.update({Base.Make: "test", **dict(main)})
    for group, values in [(IFD.Exif, camera), (IFD.GPSInfo, gps)]:
        if values:
            tags[group] = dict(values)
    return tags.tobytes()


def segment(marker, payload):
    return bytes([0xFF, marker]) + struct.pack(">H", len(payload) + 2) + payload


def chunk(kind, payload):
    body = kind + payload
    return struct.pack(">I", len(payload)) + body + struct.pack(">I", zlib.crc32(body))


def error(image, expected=PIXELS):
    assert (image.shape, image.dtype) == (expected.shape, np.uint8)
    assert image.flags.c_contiguous and image.flags.writeable
    return np.abs(image.astype(int) - expected).mean()


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_gives_its_size_time_and_pixels(format):
    data = saved(format=format, exif=exif(camera={Base.DateTimeOriginal: "2017:03:07 08:00:13"}))
    assert read_header(data) == Header(format, 320, 240, datetime(2017, 3, 7, 8, 0, 13))
    assert error(decode(data)) < 10


def test_mpo_is_jpeg():
    data = saved(format="MPO", save_all=True, append_images=[PICTURE.rotate(180)])
    assert read_header(data).format == "JPEG"
    assert error(decode(data)) < 10


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (1, PIXELS),
        (2, PIXELS[:, ::-1]),
        (3, PIXELS[::-1, ::-1]),
        (4, PIXELS[::-1]),
        (5, PIXELS.swapaxes(0, 1)),
        (6, np.rot90(PIXELS)),
        (7, PIXELS[::-1, ::-1].swapaxes(0, 1)),
        (8, np.rot90(PIXELS, -1)),
        (35, PIXELS),
    ],
)
def test_every_orientation_comes_out_upright(format, orientation, stored):
    data = saved(PIL.Image.fromarray(stored), format, exif=exif({Base.Orientation: orientation}))
    assert read_header(data) == Header(format, 320, 240, None)
    assert error(decode(data)) < 10


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        *[(mode, "JPEG") for mode in ["L", "CMYK"]],
        *[(mode, "PNG") for mode in ["1", "L", "LA", "P", "RGBA"]],
        *[(mode, "TIFF") for mode in ["L", "P", "RGBA", "CMYK"]],
        ("RGBA", "WEBP"),
    ],
)
def test_every_colour_mode_becomes_rgb(mode, format):
    picture = PICTURE.convert(mode)
    assert error(decode(saved(picture, format)), np.array(picture.convert("RGB"))) < 10


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("pixels", [PIXELS, PIXELS[..., [1]]], ids=["colour", "grey"])
def test_sixteen_bits_are_scaled_not_clipped(suffix, pixels):
    data = cv2.imencode(suffix, pixels[..., ::-1].astype(np.uint16) * 257)[1].tobytes()
    assert error(decode(data), np.broadcast_to(pixels, PIXELS.shape)) == 0


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (
            exif({Base.DateTime: "2020:01:01 00:00:00"}, {36867: "2017:03:07 08:00:00"}),
            datetime(2017, 3, 7, 8),
        ),
        (
            exif(camera={36867: "2017:03:07 08:00:00", Base.OffsetTimeOriginal: "-03:00"}),
            datetime(2017, 3, 7, 8, tzinfo=timezone(timedelta(hours=-3))),
        ),
        (
            exif(camera={36867: "2017:03:07 08:00:00", Base.OffsetTimeOriginal: "   :  "}),
            datetime(2017, 3, 7, 8),
        ),
        (
            exif(camera={36867: "0000:00:00 00:00:00", 36868: "2017:03:07 09:00:00"}),
            datetime(2017, 3, 7, 9),
        ),
        (exif({Base.DateTime: "2017-03-07 8:00:00\0"}), datetime(2017, 3, 7, 8)),
        (exif(camera={36867: "1970:01:01 00:00:05"}), datetime(1970, 1, 1, 0, 0, 5)),
        (exif(camera={36867: "    :  :     :  :  "}), None),
        (exif(camera={36867: "2017:13:45 08:00:00"}), None),
        (exif(gps={29: "2008:01:01"}), None),
        (b"Exif\0\0II*\0\x08\0\0\0\xff\xffnonsense", None),
        (b"Exif\0\0nonsense", None),
    ],
    ids=lambda value: "exif" if isinstance(value, bytes) else str(value),
)
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_exif_time(tags, expected):
    assert read_header(saved(exif=tags)).exif_time == expected


def test_png_exif_may_follow_the_pixels():
    data = saved(format="PNG")
    tags = exif({Base.Orientation: 6, Base.DateTime: "2017:03:07 08:00:00"})[6:]
    data = data[:-12] + chunk(b"eXIf", tags) + data[-12:]
    assert read_header(data) == Header("PNG", 240, 320, datetime(2017, 3, 7, 8))
    assert decode(data).shape == (320, 240, 3)


@pytest.mark.parametrize("read", [read_header, decode])
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<html>401 Unauthorized</html>", "not an image"),
        (bytes(5000), "not an image"),
        (saved(format="GIF"), "GIF is not a supported format"),
        (saved(format="BMP"), "BMP is not a supported format"),
        (b"\0\0\0\x18ftypheic" + bytes(50), "HEIC is not a supported format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_what_is_not_a_picture_is_named(read, data, reason):
    with pytest.raises(BadImage, match=reason):
        read(data)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("share", [0.002, 0.6, 0.999])
def test_a_file_cut_short_is_refused_from_its_header(format, share):
    data = saved(format=format)
    with pytest.raises(BadImage, match="cut short"):
        read_header(data[: int(len(data) * share)])


def test_a_twelve_bit_jpeg_is_refused_with_the_way_out():
    data = saved().replace(b"\xff\xc0\x00\x11\x08", b"\xff\xc1\x00\x11\x0c", 1)
    with pytest.raises(BadImage, match=r"12-bit JPEG.*8 bits"):
        read_header(data)


def test_a_thumbnails_end_marker_does_not_make_a_file_whole():
    data = saved(exif=exif() + saved(PICTURE.resize((32, 24))))
    assert read_header(data).width == 320
    with pytest.raises(BadImage, match="cut short"):
        read_header(data[:-1000])


def test_a_huge_picture_is_refused_from_its_header():
    def claiming(width, height):
        data = saved()
        return data.replace(struct.pack(">HH", 240, 320), struct.pack(">HH", height, width), 1)

    assert read_header(claiming(12000, 9000)).width == 12000
    for read in [read_header, decode]:
        with pytest.raises(BadImage, match=r"too many pixels \(60000 x 60000\)"):
            read(claiming(60000, 60000))


def test_a_huge_file_is_refused(monkeypatch):
    monkeypatch.setattr(header, "MAX_BYTES", 1000)
    with pytest.raises(BadImage, match="the file is over"):
        read_header(saved())


QUIRKS = {
    "padding after the end": lambda data: data + bytes(3000),
    "trailer": lambda data: data + b"camera log \xff\xd8\xff" * 50,
    "stray bytes before the end": lambda data: data[:-2] + b"stray bytes" * 5 + data[-2:],
    "padding before the end": lambda data: data[:-2] + bytes(4000) + data[-2:],
    "stray bytes in the header": lambda data: data.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1),
    "unknown JFIF version": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\2", 1),
    "end marker in a comment": lambda data: data[:2] + segment(0xFE, b"\xff\xd9") + data[2:],
}


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_cameras_quirks_are_harmless(quirk, options, capfd):
    data = saved(**options)
    assert error(decode(QUIRKS[quirk](data)), decode(data)) < 0.1
    assert capfd.readouterr().err == ""


DAMAGE = {
    "zeros to the end": lambda data, at: data[:at] + bytes(len(data) - at - 2) + data[-2:],
    "cut and closed": lambda data, at: data[:at] + data[-2:],
    "a sector of zeros": lambda data, at: data[:at] + bytes(512) + data[at + 512 :],
    "a lost packet": lambda data, at: data[:at] + data[at + 1460 :],
    "a quirk, then zeros": lambda data, at: QUIRKS["unknown JFIF version"](
        DAMAGE["zeros to the end"](data, at)
    ),
}


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_jpeg_with_its_end_marker_is_refused(damage, options, capfd, request):
    if damage == "a sector of zeros" and "optimize" in options:
        reason = "JPEG has no checksum, and these zeros decode to the right number of blocks"
        request.applymarker(pytest.mark.xfail(reason=reason))
    data = saved(**options)
    with pytest.raises(BadImage, match="damaged"):
        decode(DAMAGE[damage](data, int(len(data) * 0.6)))
    assert capfd.readouterr().err == ""


def test_the_zeros_of_a_plain_picture_are_not_damage():
    data = saved(PIL.Image.new("RGB", (1280, 720), "grey"), optimize=True)
    assert bytes(512) in data
    assert (decode(data) == 128).all()


def test_a_zero_filled_webp_is_refused():
    data = saved(format="WEBP")
    with pytest.raises(BadImage, match="damaged"):
        decode(data[:-5000] + bytes(5000))


def test_a_damaged_png_is_refused():
    data = saved(format="PNG", compress_level=0)
    with pytest.raises(BadImage, match="damaged"):
        decode(data[:5000] + bytes(512) + data[5512:])


@pytest.mark.parametrize(
    ("name", "size", "time"),
    [
        ("series/alpine-drift/WSCT0030.JPG", (4224, 2376), True),
        ("series/trail-camera/IMG_0003.JPG", (2048, 1536), True),
        ("odd-files/Reconyx_HC500_Hyperfire.jpg", (2048, 1536), False),
        ("odd-files/canadaojp_2016_01_01_060000.jpg", (2592, 1944), None),
    ],
)
def test_real_files(photos, name, size, time):
    data = (photos / name).read_bytes()
    found = read_header(data)
    assert (found.width, found.height) == size == decode(data).shape[1::-1]
    assert time in (None, found.exif_time is not None)
    with pytest.raises(BadImage, match="damaged"):
        decode(DAMAGE["zeros to the end"](data.rpartition(b"\xff\xd9")[0] + b"\xff\xd9", 250_000))


def test_a_png_with_a_long_editing_history_is_whole():
    png = saved(format="PNG")
    history = chunk(b"zTXt", b"XML:com.adobe.xmp\0\0" + zlib.compress(b"edit " * 400_000))
    assert np.array_equal(decode(png[:33] + history + png[33:]), PIXELS)
