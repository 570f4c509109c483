"""The routes that change something.

None is a POST, which a form on another site could send with the visitor's cookie.
"""

from datetime import date
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Body
from pydantic import Field

from florada.errors import FloradaError
from florada.steps import drawn_region, labels, photos
from florada.steps.views import camera_id
from florada.web.visitor import CurrentVisitor, CurrentWorkspace

Share = Annotated[float, Field(ge=0, le=1)]

router = APIRouter(prefix="/api")


@router.put("/frames/{frame_id}/label")
def save_label(
    workspace: CurrentWorkspace,
    visitor: CurrentVisitor,
    frame_id: int,
    flowers: Annotated[list[int], Body(embed=True)],
) -> None:
    superpixels = photos.superpixels(workspace, frame_id)
    if not set(flowers) <= set(range(superpixels.max() + 1)):
        raise FloradaError("the frame has no such superpixel: reload the page")
    labels.save_label(workspace, frame_id, np.isin(superpixels, flowers), visitor.name)


@router.delete("/frames/{frame_id}/label")
def remove_label(workspace: CurrentWorkspace, frame_id: int) -> None:
    labels.remove_label(workspace, frame_id)


@router.put("/region")
def draw_region(
    workspace: CurrentWorkspace,
    site: str,
    camera: str,
    frame_id: Annotated[int, Body()],
    shapes: Annotated[list[list[tuple[Share, Share]]], Body()],
) -> None:
    drawn_region.draw_region(workspace, site, camera, frame_id, shapes)


@router.delete("/region")
def remove_region(workspace: CurrentWorkspace, site: str, camera: str) -> None:
    drawn_region.remove_region(workspace, site, camera)


@router.put("/flower-free")
def mark_flower_free(
    workspace: CurrentWorkspace,
    visitor: CurrentVisitor,
    site: str,
    camera: str,
    first: date,
    last: date,
) -> None:
    marked = camera_id(workspace, site, camera)
    labels.mark_flower_free(workspace, marked, first, last, visitor.name)


@router.delete("/flower-free")
def unmark_flower_free(
    workspace: CurrentWorkspace, site: str, camera: str, first: date, last: date
) -> None:
    labels.unmark_flower_free(workspace, camera_id(workspace, site, camera), first, last)
