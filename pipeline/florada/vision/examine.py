"""Everything that a frame tells besides its flowers."""

from dataclasses import dataclass

import numpy as np

from florada.vision.arrays import Image, Mask
from florada.vision.drift import Drift, estimate_drift, find_landmarks
from florada.vision.lighting import Lighting, classify_lighting, shadow_contrast
from florada.vision.quality import Quality, judge_quality
from florada.vision.region import mean_colour, resize_mask, same_aspect, shift_mask
from florada.vision.tiles import shrink, survey


@dataclass(frozen=True)
class Findings:
    quality: Quality
    lighting: Lighting | None
    """None when the frame is unusable."""
    contrast: float | None
    """The number behind `lighting`, for ranking one camera's frames from dull to sunny."""
    gcc: float | None
    """Mean green over `brightness`. None when the region is black or cannot be placed."""
    brightness: float | None
    """Mean R + G + B over the region, 0 to 765. None when the region cannot be placed."""
    shift: tuple[float, float] | None
    """This frame's pixels that the scene lies right of and below its place in the reference."""
    moved: bool
    """The view has changed beyond repair."""
    region: Mask | None
    """What to measure; None is the whole frame. It is empty when the quality is `view_changed`."""


class View:
    """A camera's region and the reference frame that it was drawn on. Threads may share one."""

    def __init__(self, region: Mask | None = None, reference: Image | None = None) -> None:
        self._region = self._resized = region
        self._reference_size = (0, 0) if reference is None else reference.shape[:2]
        self._landmarks = None if reference is None else find_landmarks(shrink(reference))

    def drift(self, thumbnail: Image, height: int, width: int) -> Drift:
        if self._landmarks is None:
            return Drift(None, False)
        if not same_aspect(self._reference_size, (height, width)):
            return Drift(None, True)
        return estimate_drift(find_landmarks(thumbnail), self._landmarks)

    def place(self, height: int, width: int, shift: tuple[float, float] | None) -> Mask | None:
        """The region on a frame, or an empty mask when less than half of it can be placed."""
        region = self._resized
        if self._region is None or region is None:
            return None
        if not same_aspect(self._region.shape, (height, width)):
            return np.zeros((height, width), bool)
        if region.shape != (height, width):
            region = self._resized = resize_mask(self._region, height, width)
        right, down = shift or (0, 0)
        placed = shift_mask(region, round(right), round(down))
        return (
            placed if 2 * np.count_nonzero(placed) >= np.count_nonzero(region) else placed & False
        )


def examine(image: Image, view: View) -> Findings:
    """Place the region on a frame, and judge what lies inside it."""
    height, width = image.shape[:2]
    thumbnail = shrink(image)
    drift = view.drift(thumbnail, height, width)
    shift = drift.shift and (drift.shift[0] * width, drift.shift[1] * height)
    region = view.place(height, width, shift)
    if region is not None and not region.any():
        return Findings("view_changed", None, None, None, None, shift, True, region)

    tiles = survey(thumbnail, region)
    quality = judge_quality(tiles)
    contrast = shadow_contrast(tiles) if quality == "ok" else None
    red, green, blue = mean_colour(image, region)
    brightness = red + green + blue
    return Findings(
        quality=quality,
        lighting=None if contrast is None else classify_lighting(contrast),
        contrast=contrast,
        gcc=green / brightness if brightness else None,
        brightness=brightness,
        shift=shift,
        # Night, fog and snow have nothing in common with the reference either.
        moved=drift.moved and quality == "ok",
        region=region,
    )
