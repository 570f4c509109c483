"""A frame reduced to a thumbnail, and the thumbnail to tiles: all that quality and lighting see."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.vision.arrays import Image, Mask

Values = NDArray[np.float32]
"""Rows x columns, one value a tile, in grey levels (0 to 255) unless said otherwise."""

THUMBNAIL_PIXELS = 320 * 180
TILE = 8
"""A tile's side in thumbnail pixels: 48 pixels of a 1080p frame, a little over one flower."""
INFO_BAR = 0.08
"""The share of the height, at the top and at the bottom, where cameras print their text."""


@dataclass(frozen=True)
class Tiles:
    pixels: Image
    """The thumbnail without its info bars, cut to whole tiles."""
    colour: Values
    """Mean red, green and blue, on a third axis."""
    grey: Values
    brightest: Values
    """Mean of each pixel's brightest channel."""
    darkest: Values
    """The darkest channel of the darkest pixel, near 0 in foliage seen through clear air."""
    chroma: Values
    """Mean gap between each pixel's brightest and darkest channel."""
    clipped: Values
    """Share of pixels with a channel at its limit."""
    fine: Values
    """Mean amplitude of detail one or two thumbnail pixels across."""
    coarse: Values
    """Mean amplitude of detail three to eight thumbnail pixels across."""
    region: Mask
    ground: Mask
    """The region without the sky."""

    @property
    def detail(self) -> Values:
        return self.fine + self.coarse


def shrink(image: Image) -> Image:
    """The thumbnail: about THUMBNAIL_PIXELS, by a whole factor, which OpenCV does fastest."""
    height, width = image.shape[:2]
    factor = min(max(1, round((height * width / THUMBNAIL_PIXELS) ** 0.5)), height, width)
    return np.asarray(
        cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    )


def survey(thumbnail: Image, region: Mask | None) -> Tiles:
    """Measure each tile. The region covers the whole frame, at any size."""
    height, width = thumbnail.shape[:2]
    bar = int(height * INFO_BAR)
    rows, columns = max(1, (height - 2 * bar) // TILE), max(1, width // TILE)
    pixels = _fit(thumbnail[bar : height - bar], rows * TILE, columns * TILE)

    def mean(values: NDArray[Any]) -> Values:
        floats = values.astype(np.float32, copy=False)
        return np.asarray(cv2.resize(floats, (columns, rows), interpolation=cv2.INTER_AREA))

    red, green, blue = cv2.split(pixels)
    high, low = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)
    fine = mean(cv2.absdiff(grey, smooth))
    coarse = mean(cv2.absdiff(smooth, cv2.blur(smooth, (5, 5))))
    darkest = cv2.erode(low, np.ones((TILE, TILE), np.uint8))[TILE // 2 :: TILE, TILE // 2 :: TILE]
    brightest = mean(high)

    inside = np.ones((rows, columns), bool)
    if region is not None:
        top = int(len(region) * INFO_BAR)
        inside = _region_tiles(region[top : len(region) - top], rows, columns)
    # Sky is bright and either smooth, or white behind a few twigs, and it reaches the top.
    open_air = ((fine + coarse < 4) & (brightest > 110)) | (mean(low > 235) > 0.75)
    ground = inside & ~joined_to(open_air, slice(0, rows // 8 + 1))
    return Tiles(
        pixels=pixels,
        colour=mean(pixels),
        grey=mean(grey),
        brightest=brightest,
        darkest=darkest.astype(np.float32),
        chroma=mean(high - low),
        clipped=mean(high >= 250),
        fine=fine,
        coarse=coarse,
        region=inside,
        ground=ground if ground.sum() >= 0.1 * inside.sum() else inside,
    )


def joined_to(mask: Mask, rows: slice) -> Mask:
    """The connected parts of a mask that reach into these rows."""
    _, labels = cv2.connectedComponents(mask.view(np.uint8))
    return np.isin(labels, labels[rows]) & mask


def in_pixels(tiles: Mask) -> Mask:
    return tiles.repeat(TILE, axis=1).repeat(TILE, axis=0)


def quantile(values: NDArray[Any], share: float) -> float:
    """The nearest-rank quantile, at a tenth of the cost of numpy's on so few values."""
    rank = round(share * (values.size - 1))
    return float(np.partition(values, rank, axis=None)[rank])


def _fit(pixels: Image, height: int, width: int) -> Image:
    """Crop to a size, repeating the edge of a picture that is smaller than one tile."""
    short, narrow = max(0, height - pixels.shape[0]), max(0, width - pixels.shape[1])
    return np.asarray(
        cv2.copyMakeBorder(pixels[:height, :width], 0, short, 0, narrow, cv2.BORDER_REPLICATE)
    )


def _region_tiles(region: Mask, rows: int, columns: int) -> Mask:
    """The region's tiles, grown to a tenth of the frame: a single leaf says little about fog."""
    sampled = cv2.resize(
        region.view(np.uint8), (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT
    )
    distance = cv2.distanceTransform(1 - sampled, cv2.DIST_L2, 3)
    return np.asarray(distance <= quantile(distance, 0.1))
