"""A file's bytes to upright RGB pixels, refusing damage that a lenient decoder would paint over."""

import re

import cv2
import numpy as np
import PIL.Image
import simplejpeg
from numpy.typing import NDArray
from PIL.ImageFile import ImageFile

from florada.vision.arrays import Image
from florada.vision.header import (
    BadImage,
    blaming_the_file,
    exif_tags,
    open_picture,
    orientation,
    scan_start,
)

_DAMAGED = "the picture's data is damaged; upload or copy the file again"
_LOST_DATA = re.compile(
    r"[Pp]remature end|bad \w+ code|instead of RST|progression"
    r"|\d{3} extraneous bytes before marker 0x(d[0-7a]|c4)"
)
_UNREAD_AT_END = re.compile(r"(\d+) extraneous bytes before marker 0xd9")
_HOLE = bytes(256)
"""Half a disk sector of zeros, as a failed write or transfer leaves."""
_MAX_STRAY_BYTES = 2048
"""Cameras leave a few bytes before the end marker; a decoder that lost its place leaves many."""


def decode(data: bytes) -> Image:
    """Upright 8-bit RGB, with any transparency dropped. Raises BadImage for damaged data."""
    return decode_channels(data, "RGB")


def decode_channels(data: bytes, channels: str) -> NDArray[np.uint8]:
    """Upright 8-bit pixels, height x width x channels, which are "RGB" or "RGBA"."""
    picture = open_picture(data)
    turn = orientation(picture, exif_tags(picture))
    with blaming_the_file(_DAMAGED):
        if picture.format == "JPEG":
            pixels = _decode_jpeg(data, channels)
        elif picture.format == "WEBP" and data.endswith(_HOLE):
            raise BadImage(_DAMAGED)
        else:
            # Only this checks a PNG's checksums, and it leaves the picture unusable.
            open_picture(data).verify()
            pixels = _decode_with_pillow(picture, channels)
    return _upright(pixels, turn)


def _decode_jpeg(data: bytes, channels: str) -> NDArray[np.uint8]:
    """Decode strictly; on libjpeg's first complaint, tell lost data from a camera's quirk."""
    try:
        return simplejpeg.decode_jpeg(data, channels, strict=True)
    except ValueError as error:
        complaint = str(error)
    picture = open_picture(data)
    start = scan_start(picture)
    end = data.index(b"\xff\xd9", start)
    unread = _UNREAD_AT_END.search(complaint)
    read_to = end - int(unread[1]) if unread else end
    # Zeros are valid compressed data, so a zero-filled file draws the same complaint as a padded
    # one. The difference is whether any of the zeros were turned into pixels.
    has_hole = _HOLE in data[start:read_to]
    stray = data[read_to:end].strip(b"\x00\xff")
    if _LOST_DATA.search(complaint) or has_hole or len(stray) > _MAX_STRAY_BYTES:
        raise BadImage(_DAMAGED)
    if unread:
        return _decode_jpeg(data[:read_to] + data[end:], channels)
    return _decode_with_pillow(picture, channels)


def _decode_with_pillow(picture: ImageFile, channels: str) -> NDArray[np.uint8]:
    if picture.mode.startswith(("I", "F")):
        # Pillow clips deep greys to 255 instead of scaling them. Rounding up keeps a 0/1 mask.
        white = 1.0 if picture.mode == "F" else 65535
        grey = np.ceil(np.clip(np.asarray(picture), 0, white) * np.float32(255) / white)
        return np.array(PIL.Image.fromarray(grey.astype(np.uint8)).convert(channels))
    if "transparency" in picture.info:
        return np.array(picture.convert("RGBA").convert(channels))
    return np.array(picture if picture.mode == channels else picture.convert(channels))


def _upright(pixels: NDArray[np.uint8], exif_orientation: int) -> NDArray[np.uint8]:
    turned = cv2.transpose(pixels) if exif_orientation >= 5 else pixels
    axis = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(exif_orientation)
    return np.asarray(turned if axis is None else cv2.flip(turned, axis))
