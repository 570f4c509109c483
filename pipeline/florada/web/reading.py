"""The routes that only read."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response

from florada.steps import drawn_region, labels, photos, views
from florada.steps.views import Record
from florada.web.files import KEEP
from florada.web.visitor import CurrentVisitor, CurrentWorkspace

router = APIRouter(prefix="/api")


@router.get("/sites")
def sites(workspace: CurrentWorkspace, visitor: CurrentVisitor) -> Record:
    return {"sites": views.sites(workspace), "can_write": visitor.can_write}


@router.get("/events")
def events(workspace: CurrentWorkspace, site: str, first: date, last: date) -> list[Record]:
    return views.site_events(workspace, site, first, last)


@router.get("/events/{site_event_id}/comparisons")
def comparisons(workspace: CurrentWorkspace, site_event_id: int) -> Record:
    return views.comparisons(workspace, site_event_id)


@router.get("/series")
def series(
    workspace: CurrentWorkspace,
    site: str,
    camera: Annotated[list[str], Query()],
    first: date = date.min,
    last: date = date.max,
) -> list[Record]:
    return views.series(workspace, site, camera, first, last)


@router.get("/seasons")
def seasons(workspace: CurrentWorkspace, site: str, camera: str) -> list[Record]:
    return views.seasons(workspace, site, camera)


@router.get("/frames")
def frames(
    workspace: CurrentWorkspace, site: str, camera: str, first: date, last: date
) -> list[Record]:
    return views.frames(workspace, site, camera, first, last)


@router.get("/frames/{frame_id}/photo")
def photo(
    workspace: CurrentWorkspace, frame_id: int, marked: bool = False, version: str = ""
) -> Response:
    jpeg = photos.photo(workspace, frame_id, marked)
    return Response(jpeg, media_type="image/jpeg", headers=KEEP if version else None)


@router.get("/frames/{frame_id}/superpixels")
def superpixels(workspace: CurrentWorkspace, frame_id: int) -> Response:
    """Each pixel's number, row by row, in 16 bits. Browsers may alter the pixels of an image."""
    numbers = photos.superpixels(workspace, frame_id).astype("<u2")
    return Response(numbers.tobytes(), media_type="application/octet-stream")


@router.get("/frames/{frame_id}/label")
def label(workspace: CurrentWorkspace, frame_id: int) -> Record:
    return photos.starting_label(workspace, frame_id)


@router.get("/suggestions")
def suggestions(workspace: CurrentWorkspace, site: str) -> list[Record]:
    return labels.suggest_frames(workspace, site)


@router.get("/region")
def region(workspace: CurrentWorkspace, site: str, camera: str) -> Record:
    return drawn_region.describe_region(workspace, site, camera)


@router.get("/flower-free")
def flower_free(workspace: CurrentWorkspace, site: str, camera: str) -> list[date]:
    return labels.flower_free_days(workspace, views.camera_id(workspace, site, camera))


@router.get("/health")
def health(workspace: CurrentWorkspace) -> list[Record]:
    return views.health(workspace)


@router.get("/rejected")
def rejected(workspace: CurrentWorkspace, site: str, camera: str) -> list[Record]:
    return views.rejected_files(workspace, site, camera)
