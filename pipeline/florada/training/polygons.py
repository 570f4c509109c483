"""Flower outlines in COCO and LabelMe files."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.errors import FloradaError
from florada.vision.arrays import Mask

FLOWER_NAMES = re.compile(r"^(?!no[nt]?[\W_]).*(flower|blossom|bloom|flor)", re.IGNORECASE)
"""What marks a flower among several classes."""

_SHIFT = 4
"""Bits of a corner's place that lie within a pixel."""


@dataclass(frozen=True)
class Outlines:
    """What one file says of one photo."""

    source: Path
    photo: str
    """The photo's path as the file gives it, with forward slashes."""
    width: int
    height: int
    shapes: list[tuple[str, NDArray]]
    """Each polygon's class, and the x and y of its corners."""

    def mask(self) -> Mask:
        canvas = np.zeros((self.height, self.width), np.uint8)
        # One at a time, or the places where two overlap would be left empty.
        for _, corners in self.shapes:
            cv2.fillPoly(canvas, [(corners * 2**_SHIFT).round().astype(np.int32)], 1, shift=_SHIFT)
        return canvas.view(bool)


def read_outlines(files: Iterable[Path]) -> list[Outlines]:
    """The flowers in those JSON files that are COCO's or LabelMe's."""
    everything = [outlines for file in files for outlines in _read(file)]
    classes = {name for outlines in everything for name, _ in outlines.shapes}
    flowers = classes if len(classes) < 2 else set(filter(FLOWER_NAMES.match, classes))
    if classes and not flowers:
        listing = ", ".join(sorted(classes))
        raise FloradaError(f'the polygons have several classes ({listing}): name one "flower"')
    return [
        replace(each, shapes=[shape for shape in each.shapes if shape[0] in flowers])
        for each in everything
    ]


def _read(file: Path) -> list[Outlines]:
    try:
        content = json.loads(file.read_bytes())
        if "shapes" in content:
            return [_labelme(file, content)]
        return list(_coco(file, content)) if "annotations" in content else []
    except FloradaError as error:
        raise FloradaError(f"{file.name}: {error}") from None
    except (ValueError, LookupError, TypeError) as error:
        raise FloradaError(
            f"{file.name} is not whole COCO or LabelMe JSON ({error}): export it again"
        ) from error


def _labelme(file: Path, content: Any) -> Outlines:
    shapes = [(shape["label"], _corners(shape)) for shape in content["shapes"]]
    # LabelMe names its file after the photo, and the two are renamed together.
    photo = file.with_suffix(PureWindowsPath(content.get("imagePath") or "").suffix or ".jpg")
    size = int(content["imageWidth"]), int(content["imageHeight"])
    return Outlines(file, photo.as_posix(), *size, shapes)


def _corners(shape: Any) -> NDArray:
    points = np.array(shape["points"], float).reshape(-1, 2)
    match shape.get("shape_type") or "polygon":
        case "polygon":
            return points
        case "rectangle":
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
            return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        case "circle":
            turn = np.linspace(0, 2 * np.pi, 64)
            radius = np.linalg.norm(points[1] - points[0])
            return points[0] + radius * np.column_stack([np.cos(turn), np.sin(turn)])
        case other:
            raise FloradaError(f'a shape is a "{other}": draw polygons, rectangles or circles')


def _coco(file: Path, content: Any) -> Iterator[Outlines]:
    classes = {each["id"]: each["name"] for each in content.get("categories", [])}
    shapes: dict[int, list[tuple[str, NDArray]]] = {each["id"]: [] for each in content["images"]}
    for annotation in content["annotations"]:
        polygons = annotation.get("segmentation")
        if not polygons or not isinstance(polygons, list):
            raise FloradaError("an annotation has no polygon: export polygons, or PNG masks")
        name = classes.get(annotation.get("category_id"), str(annotation.get("category_id")))
        corners = (np.array(polygon, float).reshape(-1, 2) for polygon in polygons)
        shapes[annotation["image_id"]] += [(name, each) for each in corners]
    for each in content["images"]:
        photo = PureWindowsPath(each["file_name"]).as_posix()
        yield Outlines(file, photo, int(each["width"]), int(each["height"]), shapes[each["id"]])
