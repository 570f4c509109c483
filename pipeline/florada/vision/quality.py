"""Whether a frame can be measured and, if not, why.

A wrongly rejected frame can hide a flowering, so each rule asks for more than a white, dark or
plain scene would give. Thresholds are in grey levels; docs/frames.md says what set them.
"""

from collections.abc import Callable
from typing import Literal

import cv2
import numpy as np

from florada.vision.arrays import Mask
from florada.vision.tiles import TILE, Tiles, in_pixels, joined_to, quantile

Quality = Literal[
    "ok", "night", "overexposed", "blank", "blurred", "monochrome", "fog", "snow", "view_changed"
]


def judge_quality(tiles: Tiles) -> Quality:
    """The first fault that the frame shows. Earlier faults would also trip later rules."""
    rules: dict[Quality, Callable[[Tiles], bool]] = {
        "night": _is_night,
        "overexposed": _is_overexposed,
        "blank": _is_blank,
        "blurred": _is_blurred,
        "monochrome": _is_monochrome,
        "fog": _is_fog,
        "snow": _is_snow,
    }
    return next((reason for reason, applies in rules.items() if applies(tiles)), "ok")


def _is_night(tiles: Tiles) -> bool:
    """Even the highlights are dark. Cameras that drop colour at night also raise their gain."""
    highlights = quantile(tiles.brightest[tiles.ground], 0.9)
    return highlights < 39 or (highlights < 64 and _is_monochrome(tiles))


def _is_overexposed(tiles: Tiles) -> bool:
    """Much of the ground is clipped, and no dark leaves remain between, as they do in a bloom."""
    if tiles.clipped[tiles.ground].mean() <= 0.4:
        return False
    return quantile(tiles.pixels[..., 1][in_pixels(tiles.ground)], 0.3) > 170


def _is_blank(tiles: Tiles) -> bool:
    """There are no shapes, not even blurred ones, or something featureless hides most of them."""
    shapes = tiles.detail + np.abs(tiles.grey - cv2.blur(tiles.grey, (3, 3)))
    return quantile(shapes[tiles.region], 0.9) < 2.5 or quantile(shapes[tiles.ground], 0.5) < 1


def _is_blurred(tiles: Tiles) -> bool:
    """Blur removes fine detail before coarse detail; fog and dull light weaken both alike."""
    textured = tiles.ground & (tiles.coarse > 0.7)
    return not textured.any() or quantile(tiles.fine[textured] / tiles.coarse[textured], 0.5) < 0.47


def _is_monochrome(tiles: Tiles) -> bool:
    """There is no colour, or only the magenta that leaves take on without an infrared filter."""
    red, green, blue = tiles.colour[tiles.ground].T
    magenta = (red > green + 3) & (blue > green + 3)
    return quantile(tiles.chroma, 0.85) < 3 or bool(magenta.mean() > 0.96)


def _is_fog(tiles: Tiles) -> bool:
    """A veil of scattered light fills the dark gaps between leaves."""
    darkest, detail = tiles.darkest[tiles.ground], tiles.detail[tiles.ground]
    no_shadows = quantile(darkest, 0.1) > 90
    # Under a bright sky the camera exposes fog darkly, and the veil is only high for its tile.
    veil = darkest / (tiles.grey[tiles.ground] + 1)
    veiled = quantile(veil, 0.5) > 0.5 and quantile(darkest, 0.9) > 45
    return no_shadows or (veiled and quantile(detail, 0.9) < 7.5)


def _is_snow(tiles: Tiles) -> bool:
    """Cold white lies low in the view, in sheets. Flowers are small, and sit among green leaves.

    Sheets with green around them count only when they bury most of the ground.
    """
    red, green, blue = cv2.split(tiles.pixels)
    white = (blue > 160) & (red > 110) & (cv2.subtract(cv2.max(red, green), blue) < 12)
    low = in_pixels(tiles.region)
    low[: TILE * int(quantile(np.nonzero(tiles.region)[0], 0.5))] = False
    enough = 0.15 * np.count_nonzero(low)
    if np.count_nonzero(white & low) < enough:
        return False
    sheets = _sheets(white)
    sky = joined_to(sheets, slice(0, TILE)) & ~joined_to(sheets, slice(-TILE, None))
    lying = sheets & ~sky & low
    rim = cv2.dilate(lying.view(np.uint8), np.ones((9, 9), np.uint8)).view(bool) & ~white
    leaves = (green > 1.05 * red) & (green > 1.1 * blue)
    buried = (lying & in_pixels(tiles.ground) & (blue > 215)).sum() > 0.6 * low.sum()
    return bool(buried or (lying.sum() > enough and (leaves & rim).sum() <= 0.05 * rim.sum()))


def _sheets(white: Mask) -> Mask:
    """The unbroken patches that each cover a twentieth of the picture or more."""
    solid = cv2.morphologyEx(white.view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(solid)
    large = np.flatnonzero(statistics[:, cv2.CC_STAT_AREA] > white.size / 20)
    return np.isin(labels, large) & solid.view(bool)
