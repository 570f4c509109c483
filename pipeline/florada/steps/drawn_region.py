"""A camera's region, drawn in the page."""

from collections.abc import Sequence

import cv2
import numpy as np

from florada.errors import FloradaError
from florada.steps.photos import find_frame
from florada.steps.views import Record, camera_id, records
from florada.steps.workspace import Selection, Workspace
from florada.storage.database import run
from florada.vision.region import encode_mask

Shape = Sequence[tuple[float, float]]
"""A polygon's corners, as shares of the frame's width and height."""

SMALLEST_SHARE = 0.005
"""Of the frame. Less is a slip of the hand: at 1080p it would hold about ten flowers."""


def describe_region(workspace: Workspace, site: str, camera: str) -> Record:
    """Whether the camera has a drawn region, and whether its settings override one."""
    query = "SELECT drawn_region IS NOT NULL AS drawn FROM cameras WHERE id = :id"
    (state,) = records(workspace, query, id=camera_id(workspace, site, camera))
    ((_, settings),) = workspace.settings.select(site, [camera])
    return state | {"overridden": settings.roi is not None}


def draw_region(
    workspace: Workspace, site: str, camera: str, frame_id: int, shapes: Sequence[Shape]
) -> None:
    """Measure the inside of the shapes from now on. The frame becomes the reference for drift."""
    frame = find_frame(workspace, frame_id)
    if frame.camera_id != camera_id(workspace, site, camera):
        raise FloradaError(f'frame {frame_id} is not from camera "{camera}": reload the page')
    if frame.quality not in (None, "ok", "view_changed"):
        raise FloradaError(f"this frame is unusable ({frame.quality}): draw on a clear one")
    region = np.zeros((frame.height, frame.width), np.uint8)
    for shape in shapes:
        if len(shape) >= 3:
            corners = np.multiply(shape, (frame.width, frame.height)).round().astype(np.int32)
            cv2.fillPoly(region, [corners], 1)
    if region.mean() < SMALLEST_SHARE:
        raise FloradaError("the region is empty or tiny: click three or more corners round a bush")
    key = workspace.store.put("regions", encode_mask(region.view(bool)), ".png")
    _set_region(workspace, site, camera, key, frame.original)


def remove_region(workspace: Workspace, site: str, camera: str) -> None:
    _set_region(workspace, site, camera, None, None)


def _set_region(
    workspace: Workspace, site: str, camera: str, region: str | None, original: str | None
) -> None:
    from florada.steps.register import refresh_cameras  # imports torch

    workspace.settings.select(site, [camera])  # Broken settings are reported before any change.
    with workspace.database.begin() as connection:
        run(
            connection,
            "UPDATE cameras SET drawn_region = :region, drawn_on = :original WHERE id = :id",
            id=camera_id(workspace, site, camera),
            region=region,
            original=original,
        )
    refresh_cameras(workspace, Selection(site, [camera]))
