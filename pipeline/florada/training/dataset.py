"""A folder of labelled photos: `images/`, with `masks/` or polygons, and perhaps `frames.csv`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from florada.errors import FloradaError
from florada.spreadsheet import read_rows
from florada.training.masks import read_mask
from florada.training.polygons import Outlines, read_outlines
from florada.vision.arrays import Image, Mask
from florada.vision.decode import decode
from florada.vision.header import Header, read_header

PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")
NAMED_FAULTS = 5

_DAY_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)"
    r"|(?<!\d)([0-3]\d)[-.]([0-3]\d)[-.](\d{4}|\d\d)(?!\d)"
)
"""Days are only told apart, so it does not matter whether the day or the month comes first."""


@dataclass(frozen=True)
class Photo:
    name: str
    """Its path under `images/`."""
    file: Path
    label: Path | Outlines
    day: str | None
    camera: str | None
    depression: float | None
    lighting: str | None

    def read(self) -> tuple[Image, Mask]:
        with _naming(self.name):
            image = decode(self.file.read_bytes())
        if isinstance(self.label, Outlines):
            return image, self.label.mask()
        with _naming(f"the mask of {self.name}"):
            return image, read_mask(self.label.read_bytes())


def list_photos(folder: Path) -> list[Photo]:
    """The folder's photos by name. Those whose label is missing or does not fit are named."""
    if not folder.is_dir():
        raise FloradaError(f"{folder} is not a folder: give one that holds images/ and masks/")
    images = folder / "images" if (folder / "images").is_dir() else folder
    masks = _files(folder / "masks", PICTURES)
    files = [file for file in _files(images, PICTURES) if file not in masks]
    outlines = read_outlines(_files(folder, (".json",)))
    if not files or not (masks or outlines):
        raise FloradaError(
            f"{folder} holds no labelled photos: it needs images/, and masks/ or a COCO or "
            "LabelMe file"
        )
    labels: dict[str, list[Path | Outlines]] = defaultdict(list)
    found: list[Path | Outlines] = [*masks, *outlines]
    for label in found:
        labels[_key(_path(label))].append(label)
    listing = _read_listing(folder / "frames.csv")

    photos, faults = [], []
    for file in files:
        name = file.relative_to(images).as_posix()
        try:
            with _naming(name):
                header = read_header(file.read_bytes())
                label = _choose(name, labels[_key(file)], header)
                photos.append(_photo(name, file, label, header, listing.get(name, {})))
        except FloradaError as error:
            faults.append(str(error))
    if faults:
        more = [f"and {len(faults) - NAMED_FAULTS} more"] * (len(faults) > NAMED_FAULTS)
        raise FloradaError("; ".join(faults[:NAMED_FAULTS] + more))
    return photos


@contextmanager
def _naming(what: str) -> Iterator[None]:
    try:
        yield
    except FloradaError as error:
        raise FloradaError(f"{what}: {error}") from error


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in suffixes and "/." not in f"/{file.relative_to(folder).as_posix()}"
    )


def _path(label: Path | Outlines) -> Path:
    return Path(label.photo) if isinstance(label, Outlines) else label


def _key(path: Path) -> str:
    """The same for a.jpg, A.png, a.jpg.png and a_mask.png."""
    return re.sub(r"(\.(jpe?g|png|tiff?|webp)|[-_]mask)+$", "", path.name.casefold())


def _choose(name: str, labels: list[Path | Outlines], header: Header) -> Path | Outlines:
    """A mask comes before polygons, and namesakes are told apart by their folders."""
    labels = [each for each in labels if isinstance(each, Path)] or labels
    if folders := PurePosixPath(name).parent.parts:
        loose = [each for each in labels if _path(each).parent.name in ("", "masks")]
        labels = [each for each in labels if _path(each).parts[:-1][-len(folders) :] == folders]
        labels = labels or loose
    if not labels:
        raise FloradaError("it has no mask; add one, all black if there are no flowers")
    if len(labels) > 1:
        sources = (each.source if isinstance(each, Outlines) else each for each in labels)
        raise FloradaError(f"{' and '.join(each.name for each in sources)} both label it; keep one")
    with _naming("its mask"):
        size = read_header(label.read_bytes()) if isinstance(label := labels[0], Path) else label
    if (size.width, size.height) != (header.width, header.height):
        raise FloradaError(
            f"it is {header.width}x{header.height} but its mask is {size.width}x{size.height}; "
            "save the mask at the size of the upright photo"
        )
    return label


def _read_listing(file: Path) -> dict[str, dict[str, str]]:
    rows = read_rows(file, ["file"]) if file.exists() else []
    return {row.get("file", "").removeprefix("images/"): row for _, row in rows}


def _photo(
    name: str, file: Path, label: Path | Outlines, header: Header, listed: dict[str, str]
) -> Photo:
    named = _DAY_IN_NAME.search(name)
    day = (
        listed.get("local_date")
        or (named and "-".join(filter(None, named.groups())))
        or (header.exif_time and header.exif_time.date().isoformat())
    )
    try:
        depression = float(listed["depression"]) if listed.get("depression") else None
    except ValueError:
        depression = math.nan
    if depression is not None and not math.isfinite(depression):
        raise FloradaError("its depression in frames.csv is no number, such as 52.5")
    camera = listed.get("camera") or name.rpartition("/")[0] or None
    return Photo(name, file, label, day or None, camera, depression, listed.get("lighting") or None)
