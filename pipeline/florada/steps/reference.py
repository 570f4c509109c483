"""The photo that a camera's region lies on, and that its drift is measured from."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from typing import Any

from florada.errors import FloradaError
from florada.settings import Camera
from florada.storage.database import Row
from florada.vision.arrays import Image, Mask
from florada.vision.decode import decode
from florada.vision.examine import View, examine

TRIES = 100


def read_reference(camera: Camera) -> bytes | None:
    """The photo that the settings name, if they name one."""
    if camera.reference is None:
        return None
    try:
        photo = camera.reference.read_bytes()
        decode(photo)
    except (OSError, FloradaError) as error:
        cause = getattr(error, "strerror", error)
        raise FloradaError(f"cannot use the reference {camera.reference}: {cause}") from error
    return photo


def find_reference(
    frames: Iterable[Any], sample: str | None, region: Mask | None, read: Callable[[Row], bytes]
) -> tuple[Row, Image] | None:
    """The frame named `sample`, else the first usable one near noon, and its pixels.

    Each day gets one try before any gets a second, so that a week of fog does not use them up.
    """
    tried: Counter[date] = Counter()

    def preference(frame: Row) -> tuple[object, ...]:
        is_sample = bool(sample) and frame["file"].rpartition("/")[2] == sample
        from_noon = abs(frame["local_time"].hour * 60 + frame["local_time"].minute - 12 * 60)
        first = not is_sample, frame["clock_suspect"], from_noon > 2 * 60
        return *first, frame["local_date"], from_noon, frame["file"]

    def turn(frame: Row) -> int:
        tried[frame["local_date"]] += 1
        return tried[frame["local_date"]]

    view = View(region)
    for frame in sorted(sorted(frames, key=preference), key=turn)[:TRIES]:
        with suppress(FloradaError):
            image = decode(read(frame))
            if examine(image, view).quality == "ok":
                return frame, image
    return None
