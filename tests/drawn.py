"""Drawn foliage, what can happen to a picture of it, and the files that cameras make of it."""

from functools import cache
from io import BytesIO

import cv2
import numpy as np
import PIL.Image
from PIL.ExifTags import IFD, Base

HEIGHT, WIDTH = 360, 640
LEFT = np.tile(np.arange(WIDTH) < WIDTH // 2, (HEIGHT, 1))


def scatter(image, count, radius, colour, seed):
    rng = np.random.default_rng(seed)
    drawn = image.copy()
    for x, y, angle in rng.integers(0, [*image.shape[1::-1], 180], (count, 3)).tolist():
        cv2.ellipse(drawn, (x, y), radius, angle, 0, 360, colour(rng), -1)
    return drawn


@cache
def leaves(seed=0, height=HEIGHT, width=WIDTH):
    def green(rng):
        return (rng.uniform(0.3, 1.5) * rng.normal([65, 105, 45], 6)).tolist()

    dark = np.full((height, width, 3), 15, np.uint8)
    return scatter(dark, height * width // 50, (9, 4), green, seed)


def bloom(image, share=0.3, radius=7, white=(255, 255, 255)):
    count = int(-np.log(1 - share) * image[..., 0].size / (np.pi * radius**2))
    return scatter(image, count, (radius, radius), lambda rng: white, seed=1)


def scaled(image, gain, offset=0):
    return (image * np.float32(gain) + offset).clip(0, 255).astype(np.uint8)


def painted(image, where, colour):
    drawn = image.copy()
    drawn[where] = colour
    return drawn


def noisy(image, sigma=3):
    return scaled(image, 1, np.random.default_rng(2).normal(0, sigma, image.shape))


def with_info_bar(image):
    drawn = painted(image, np.s_[-26:], 0)
    text = "CAM08  27 C  07 MAR 2017  08:00:00  FINCA NORTH ROW  0042"
    cv2.putText(drawn, text, (5, len(image) - 7), 0, 0.6, (255, 255, 120), 2)
    return drawn


def grey(image):
    return image[..., [1, 1, 1]].copy()


def bare(image):
    return scaled(grey(image), [1.15, 0.85, 0.7], 15)


def resized(image, width, height):
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


def window(right=0, down=0):
    """A frame of a wider scene, which lies this far right of and below its first place."""
    return leaves(3, 600, 1500)[120 - down :, 430 - right :][:HEIGHT, :WIDTH].copy()


def saved(image, format="JPEG", taken=None, orientation=None):
    """A file's bytes. `taken` is its EXIF time, with no zone."""
    exif, file = PIL.Image.Exif(), BytesIO()
    if taken:
        exif[IFD.Exif] = {Base.DateTimeOriginal: f"{taken:%Y:%m:%d %H:%M:%S}"}
    if orientation:
        exif[Base.Orientation] = orientation
    options = {"JPEG": {"quality": 90}, "WEBP": {"lossless": True, "method": 0}}.get(format, {})
    PIL.Image.fromarray(image).save(file, format, exif=exif, **options)
    return file.getvalue()


def shot(number=0, taken=None):
    """A small JPEG of a bush in bloom. Each number gives other bytes."""
    return _small(taken) + str(number).encode()


@cache
def _small(taken):
    return saved(bloom(leaves(0, 90, 160), 0.1, 3), taken=taken)


def zero_filled(jpeg):
    """The last 40% lost, and the end marker kept: only decoding shows it."""
    kept = len(jpeg) * 6 // 10
    return jpeg[:kept] + bytes(len(jpeg) - kept - 2) + b"\xff\xd9"


def mask(measured):
    return saved(measured * np.uint8(255), "PNG")
