"""A stored frame as people look at it: its photo, its mask and its superpixels."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
import simplejpeg

from florada.errors import FloradaError
from florada.steps.views import Record
from florada.steps.workspace import Workspace
from florada.storage.database import run
from florada.storage.objects import Store
from florada.vision.arrays import Image, Mask
from florada.vision.decode import decode
from florada.vision.examine import View
from florada.vision.overlay import overlay
from florada.vision.region import decode_mask, resize_mask

if TYPE_CHECKING:
    from florada.vision.slico import Superpixels

LONGEST_SIDE = 1920
"""Pixels. Larger frames are shown, and labelled, at this size."""


def find_frame(workspace: Workspace, frame_id: int) -> Any:
    query = """
        SELECT frame.*, region, labels.mask AS label, labelled_by
        FROM frame_results AS frame
        LEFT JOIN setups ON setups.id = setup_id
        LEFT JOIN labels ON frame_id = frame.id
        WHERE frame.id = :id
    """
    with workspace.database.connect() as connection:
        frame = run(connection, query, id=frame_id).first()
    if frame is None:
        raise FloradaError(f"there is no frame {frame_id}: reload the page")
    return frame


def photo(workspace: Workspace, frame_id: int, marked: bool, side: int = LONGEST_SIDE) -> bytes:
    """A JPEG. If `marked`, the flowers are tinted and what lies outside the region is dimmed."""
    frame, store = find_frame(workspace, frame_id), workspace.store
    image = _image(store, frame.original, side)
    height, width = image.shape[:2]
    if marked and frame.region:
        scale = width / frame.width
        shift = (scale * (frame.shift_x or 0), scale * (frame.shift_y or 0))
        region = View(_mask(store, frame.region)).place(height, width, shift)
        image = np.asarray(cv2.copyTo(image, np.asarray(region, np.uint8), image // 3))
    if marked and frame.mask:
        image = overlay(image, resize_mask(_mask(store, frame.mask), height, width))
    return simplejpeg.encode_jpeg(np.ascontiguousarray(image), quality=88)


def superpixels(workspace: Workspace, frame_id: int) -> "Superpixels":
    """They have the size of the frame's photo."""
    return _cut(workspace.store, find_frame(workspace, frame_id).original)


def starting_label(workspace: Workspace, frame_id: int) -> Record:
    """The superpixels that are flower, by the frame's label or else by the model's mask."""
    from florada.vision.slico import mostly_inside

    frame = find_frame(workspace, frame_id)
    numbers = _cut(workspace.store, frame.original)
    height, width = numbers.shape
    flowers = []
    if key := frame.label or frame.mask:
        flowers = mostly_inside(numbers, resize_mask(_mask(workspace.store, key), height, width))
    return {
        "width": width,
        "height": height,
        "count": int(numbers.max()) + 1,
        "flowers": flowers,
        "labelled_by": frame.labelled_by,
        "has_region": bool(frame.region),
    }


def _image(store: Store, original: str, side: int) -> Image:
    image = decode(store.get(original))
    if (scale := side / max(image.shape)) >= 1:
        return image
    size = [max(1, round(each * scale)) for each in image.shape[1::-1]]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA))


@lru_cache(8)
def _mask(store: Store, key: str) -> Mask:
    """A camera's frames share their region, and most share the empty mask."""
    return decode_mask(store.get(key))


@lru_cache(8)
def _cut(store: Store, original: str) -> "Superpixels":
    from florada.vision.slico import cut  # scikit-image is slow to import

    return cut(_image(store, original, LONGEST_SIDE))
