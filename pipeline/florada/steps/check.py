"""What a backfill would make of a camera's files, found with no servers and nothing stored."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from florada.cameras.regions import Region, read_regions, region_at
from florada.cameras.sources import Archive, Snapshot, SourceFile, open_source
from florada.cameras.times import SAME_MOMENT
from florada.errors import FloradaError
from florada.settings import Camera, Site
from florada.steps.intake import Accepted, Rejected, take_file, take_snapshot
from florada.steps.placing import place_reading
from florada.steps.reference import find_reference, read_reference
from florada.steps.threads import threads
from florada.storage.database import Row
from florada.vision.arrays import Image, Mask
from florada.vision.cores import cores
from florada.vision.decode import decode
from florada.vision.examine import View, examine
from florada.vision.methods import METHODS
from florada.vision.overlay import overlay
from florada.vision.region import decode_mask, resize_mask

Track = Callable[[Iterable[Any], int], Iterable[Any]]
"""Passes on the results of a job of so many parts, and may show its progress."""


@dataclass
class Inspection:
    files: int = 0
    frames: list[Row] = field(default_factory=list)
    """For each file that gives a time, the columns of its frame and its `region`."""
    rejected: dict[str, str] = field(default_factory=dict)
    """The reason for each path."""
    qualities: dict[str, str] = field(default_factory=dict)
    """By path, for the frames that were decoded."""
    moved: list[Row] = field(default_factory=list)
    """Those of them whose view is not the reference's."""
    previews: list[tuple[str, Image]] = field(default_factory=list)
    """Each region drawn on its reference, with that photo's name."""

    @property
    def disagreeing(self) -> list[Row]:
        both = [frame for frame in self.frames if frame["name_time"] and frame["exif_time"]]
        return [each for each in both if abs(each["name_time"] - each["exif_time"]) > SAME_MOMENT]

    @property
    def suspect(self) -> list[Row]:
        """The frames that would get a `clock_flag`, as far as they were decoded."""
        latest = datetime.now(UTC) + timedelta(minutes=15)
        return [
            each
            for each in self.frames
            if each["clock_suspect"]
            or each["taken_at"] > latest
            or (_is_at_night(each) and self.qualities.get(each["file"]) == "ok")
        ]


def check_model(camera: Camera, folder: Path) -> None:
    """Catch a mistyped name. Only the database knows whether an id is a model's."""
    name = camera.model
    if not name or name in METHODS or re.fullmatch(r"[0-9a-f]+", name):
        return
    if not (folder / Path(name).expanduser()).is_file():
        raise FloradaError(f'there is no model "{name}": give bin-cnn, otsu, an id or a file')


def inspect_camera(site: Site, camera: Camera, most_decoded: float, track: Track) -> Inspection:
    """Read every file, and decode an even sample. Raises FloradaError if none can be read."""
    regions, given = read_regions(camera.roi), read_reference(camera)
    source, found = open_source(camera), Inspection()
    if isinstance(source, Snapshot):
        snapshot = take_snapshot(source, site)
        found.files, found.frames = 1, [_frame(snapshot, site, camera, regions)]
    else:
        _read_files(source, site, camera, regions, found, track)

    def read(frame: Row) -> bytes:
        return source.read(frame["file"]) if isinstance(source, Archive) else snapshot.data

    step = max(1, math.ceil(len(found.frames) / most_decoded))
    for region in regions:
        if not (frames := [frame for frame in found.frames if frame["region"] is region]):
            continue
        mask = decode_mask(region.png) if region.png else None
        reference = decode(given) if given else None
        name = str(camera.reference)
        if not given and (chosen := find_reference(frames, region.sample_image, mask, read)):
            name, reference = chosen[0]["file"], chosen[1]
        whole = _examine(frames[::step], View(mask, reference), read, found, track)
        if reference is None and whole:
            name, reference = whole[0]["file"], decode(read(whole[0]))
        if reference is not None:
            found.previews.append((name, _preview(reference, mask)))
    return found


def _read_files(
    source: Archive,
    site: Site,
    camera: Camera,
    regions: list[Region],
    found: Inspection,
    track: Track,
) -> None:
    def take(file: SourceFile) -> Row | Rejected | None:
        taken = take_file(source, file, camera, site)
        return _frame(taken, site, camera, regions) if isinstance(taken, Accepted) else taken

    if not (files := list(source.files())):
        fix = f'that files = "{camera.files}" fits' if camera.files else "that it is mounted"
        raise FloradaError(f"{camera.source} holds no pictures; check the source, and {fix}")
    with threads(cores() + 2) as pool:
        for outcome, file in zip(track(pool.map(take, files), len(files)), files, strict=True):
            if isinstance(outcome, Rejected):
                found.rejected[file.path] = outcome.reason
            elif outcome:
                found.frames.append(outcome)
    found.files = len(files)


def _frame(accepted: Accepted, site: Site, camera: Camera, regions: list[Region]) -> Row:
    placement = place_reading(accepted.columns, camera, site)
    return {**accepted.columns, **vars(placement), "region": region_at(regions, placement.local)}


def _examine(
    frames: list[Row], view: View, read: Callable[[Row], bytes], found: Inspection, track: Track
) -> list[Row]:
    """Note the frames' qualities, and return those that could be decoded."""
    whole = []
    with threads(cores()) as pool:
        outcomes = track(pool.map(partial(_judge, view, read), frames), len(frames))
        for outcome, frame in zip(outcomes, frames, strict=True):
            if isinstance(outcome, Rejected):
                found.rejected[frame["file"]] = outcome.reason
                found.qualities[frame["file"]] = "damaged"
                continue
            found.qualities[frame["file"]], moved = outcome
            found.moved += [frame] * moved
            whole.append(frame)
    return whole


def _judge(view: View, read: Callable[[Row], bytes], frame: Row) -> tuple[str, bool] | Rejected:
    try:
        findings = examine(decode(read(frame)), view)
    except FloradaError as error:
        return Rejected(str(error))
    return findings.quality, findings.moved


def _is_at_night(frame: Row) -> bool:
    if frame["sun_elevation"] is None:
        return not time(3) <= frame["local_time"] <= time(22)
    return bool(frame["sun_elevation"] < -6)


def _preview(photo: Image, region: Mask | None) -> Image:
    return photo if region is None else overlay(photo, resize_mask(region, *photo.shape[:2]))
