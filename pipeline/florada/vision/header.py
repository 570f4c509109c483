"""What a file says about its picture, read without decoding any pixels."""

import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from typing import Any

import PIL.Image
import PIL.PngImagePlugin
from PIL.ExifTags import IFD, Base
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from florada.errors import FloradaError

MAX_PIXELS = 120_000_000
"""Above the 108 megapixels of the largest common sensors."""

MAX_BYTES = 400_000_000
"""Room for an uncompressed 8-bit TIFF of MAX_PIXELS."""

# Pillow's own limit is below what real cameras write, and it warns of every odd EXIF tag.
PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")
# An editor's history can pass the 1 MB that Pillow allows one text in a PNG. Its total still holds.
PIL.PngImagePlugin.MAX_TEXT_CHUNK = PIL.PngImagePlugin.MAX_TEXT_MEMORY

_READERS: dict[bytes, type[ImageFile]] = {
    rb"\xff\xd8\xff": JpegImageFile,
    rb"\x89PNG\r\n\x1a\n": PngImageFile,
    rb"II[*+]\x00|MM\x00[*+]": TiffImageFile,
    rb"(?s)RIFF....WEBP": WebPImageFile,
}
_OTHER_FORMATS = {
    rb"GIF8[79]a": "GIF",
    rb"(?s)BM....\x00{4}": "BMP",
    rb"(?s)....ftyp(hei|mif1)": "HEIC",
    rb"(?s)....ftypavif": "AVIF",
    rb"(?s)....ftyp|RIFF....AVI ": "video",
}
_TIME_TAGS = [
    (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
    (Base.DateTime, Base.OffsetTime),
]
_TIME = re.compile(r"\s*(\d{4})[:/-](\d\d?)[:/-](\d\d?)[ T:]+(\d\d?):(\d\d?):(\d\d?)")
_CUT_SHORT = "the file is cut short; upload or copy it again"
_BAD_HEADER = (
    "the file is cut short, or of a rare kind such as 12-bit JPEG; "
    "copy it again, or save it with 8 bits a colour"
)


class BadImage(FloradaError):
    """A file that cannot be used as a picture."""


@dataclass(frozen=True)
class Header:
    format: str
    """JPEG, PNG, TIFF or WEBP."""
    width: int
    """Pixels, once the picture is upright."""
    height: int
    exif_time: datetime | None
    """The camera's reading: naive unless EXIF gives its offset."""


def read_header(data: bytes) -> Header:
    """Format, upright size and EXIF time. Raises BadImage for a file that is not a whole image."""
    picture = open_picture(data)
    tags = exif_tags(picture)
    width, height = picture.size
    if orientation(picture, tags) >= 5:
        width, height = height, width
    return Header(str(picture.format), width, height, _exif_time(tags))


def open_picture(data: bytes) -> ImageFile:
    """A picture whose pixels are not yet read, from a whole file within the limits."""
    if not data:
        raise BadImage("the file is empty; upload or copy it again")
    check_size(len(data))
    reader = _reader(data)
    with blaming_the_file(_BAD_HEADER):
        picture = reader(BytesIO(data))
        if picture.width * picture.height > MAX_PIXELS:
            raise BadImage(
                f"the picture has too many pixels ({picture.width} x {picture.height}); "
                f"save it at {MAX_PIXELS // 10**6} megapixels or less"
            )
        if not _is_whole(picture, data):
            raise BadImage(_CUT_SHORT)
    return picture


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadImage(f"the file is over {MAX_BYTES // 10**6} MB; save it smaller")


@contextmanager
def blaming_the_file(reason: str) -> Iterator[None]:
    """Turn a parser's error into BadImage: on damaged input Pillow raises nearly any type."""
    try:
        yield
    except (BadImage, MemoryError):
        raise
    except Exception as error:
        raise BadImage(reason) from error


def exif_tags(picture: ImageFile) -> dict[int, Any]:
    """The main and camera tags. Damaged EXIF loses its tags, not the picture."""
    tags: dict[int, Any] = {}
    with suppress(Exception):
        # The PNG reader's own getexif decodes the pixels to look behind them.
        exif = PIL.Image.Image.getexif(picture)
        tags.update(exif)
        tags.update(exif.get_ifd(IFD.Exif))
    return tags


def orientation(picture: ImageFile, tags: dict[int, Any]) -> int:
    """The EXIF orientation still to apply, 1 to 8. Wingscapes cameras write an invalid 35."""
    value = tags.get(Base.Orientation)
    turned_by_pillow = isinstance(picture, TiffImageFile)
    return int(value) if value and value in range(1, 9) and not turned_by_pillow else 1


def scan_start(picture: ImageFile) -> int:
    """Where a newly opened JPEG's compressed pixels begin: past EXIF and its thumbnail."""
    assert picture.fp
    return picture.fp.tell()


def _reader(data: bytes) -> type[ImageFile]:
    for signature, reader in _READERS.items():
        if re.match(signature, data):
            return reader
    for signature, name in _OTHER_FORMATS.items():
        if re.match(signature, data):
            raise BadImage(f"{name} is not a supported format; save it as JPEG, PNG, TIFF or WebP")
    raise BadImage("the file is not an image; the formats are JPEG, PNG, TIFF and WebP")


def _is_whole(picture: ImageFile, data: bytes) -> bool:
    if isinstance(picture, JpegImageFile):
        return data.rfind(b"\xff\xd9", scan_start(picture)) >= 0
    if isinstance(picture, PngImageFile):
        chunks = dict(_png_chunks(data))
        if b"eXIf" in chunks:
            picture.info["exif"] = bytes(chunks[b"eXIf"])
        return b"IEND" in chunks
    if isinstance(picture, TiffImageFile):
        tags = picture.tag_v2
        starts = tags.get(Base.StripOffsets) or tags[Base.TileOffsets]
        lengths = tags.get(Base.StripByteCounts) or tags[Base.TileByteCounts]
        return max(map(sum, zip(starts, lengths, strict=True))) <= len(data)
    return 8 + int.from_bytes(data[4:8], "little") <= len(data)


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    start = 8
    while start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        if not kind.isalpha():
            return
        yield kind, memoryview(data)[start + 8 : start + 8 + length]
        start += length + 12


def _exif_time(tags: dict[int, Any]) -> datetime | None:
    for time_tag, offset_tag in _TIME_TAGS:
        if fields := _TIME.match(str(tags.get(time_tag))):
            offset = re.match(r"[+-](0\d|1[0-4]):[0-5]\d", str(tags.get(offset_tag)))
            text = "{}-{:0>2}-{:0>2}T{:0>2}:{:0>2}:{:0>2}".format(*fields.groups())
            with suppress(ValueError):
                return datetime.fromisoformat(text + (offset[0] if offset else ""))
    return None
