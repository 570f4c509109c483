"""Lighting a surface by sun and sky, and turning the light into a photograph."""

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.synthetic.sprites import (
    ALBEDO,
    EMPTY,
    FLOWER,
    GLOSS,
    HEIGHT,
    NORMAL,
    Floats,
    Surface,
    unit,
)
from florada.vision.arrays import Image, Mask

_SKY_IN_GLOSS = np.array([0.85, 0.97, 1.05], np.float32)
WHITE_LEVELS = 1024
_LINEAR = np.arange(65536) / WHITE_LEVELS
_TONE_CURVE = (255 * np.minimum(1.08 * np.tanh(1.3 * _LINEAR), 1) ** (1 / 2.2)).astype(np.uint8)


def skylight(
    surface: Surface, up: NDArray, size: float, sheen: float = 0.12, darkest: float = 0.15
) -> Floats:
    """Linear RGB under a white sky: hollows are dark, and glossy leaves mirror the sky.

    `size` is a cluster's width in pixels, which sets how deep a hollow is. `darkest` is the share
    of the sky's light that reaches the deepest.
    """
    normal, height = surface[..., NORMAL], _heights(surface)
    surroundings = cv2.blur(height, (int(5 * size), int(5 * size)))
    depth = np.minimum((surroundings - height) / size / 2 - 1, 30)
    openness = darkest + (1 - darkest) / (1 + np.exp(depth))
    facing_up = normal @ unit(up)
    mirrored_up = 2 * normal[..., 2] * facing_up - np.float32(up[2])
    mirror = sheen * surface[..., GLOSS] * np.clip(2.5 * mirrored_up - 1.2, 0, 1) ** 2
    diffuse = surface[..., ALBEDO] * (0.75 + 0.25 * facing_up)[..., None]
    return (diffuse + mirror[..., None] * _SKY_IN_GLOSS) * openness[..., None]


def sunlight(
    surface: Surface, sun: NDArray, size: float, shininess: float = 60, glint: float = 0.45
) -> Floats:
    """Linear RGB from a sun in direction `sun`, with cast shadows and glints."""
    normal, sun = surface[..., NORMAL], unit(sun)
    incidence = normal @ sun
    # Petals pass light on to each other, so their shaded sides still glow.
    diffuse = np.where(surface[..., FLOWER] > 0, 0.3 + 0.7 * np.abs(incidence), incidence.clip(0))
    alignment = normal @ unit(sun + np.array([0, 0, 1]))
    specular = glint * surface[..., GLOSS] * np.exp(np.maximum(shininess * (alignment - 1), -20))
    light = surface[..., ALBEDO] * diffuse[..., None] + specular[..., None]
    return light * _sunlit(_heights(surface), sun, size)[..., None]


def develop(light: NDArray) -> Image:
    """A camera's tone curve: gamma 2.2, with a shoulder that clips a little above 1."""
    return _TONE_CURVE.take((light * WHITE_LEVELS).clip(0, 65535).astype(np.uint16))


def flower_mask(petals: Mask, size: float) -> Mask:
    """Clusters as a person would outline them: with the narrow gaps between petals filled."""
    gap = 2 * round(size / 14) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (gap, gap))
    return cv2.morphologyEx(petals.astype(np.uint8), cv2.MORPH_CLOSE, disc) > 0


def _heights(surface: Surface) -> Floats:
    height = surface[..., HEIGHT]
    drawn = height > EMPTY
    return np.where(drawn, height, height[drawn].min() if drawn.any() else np.float32(0))


def _sunlit(height: Floats, sun: Floats, size: float) -> Floats:
    """A shadow map: a pixel is lit when nothing in view lies between it and the sun."""
    y, x = np.ix_(*(np.arange(side, dtype=np.float32) for side in height.shape))
    first = unit(np.cross(sun, [0.3, 0.1, 1]))
    column, row, nearness = (
        axis[0] * x + axis[1] * y + axis[2] * height for axis in (first, np.cross(sun, first), sun)
    )
    column, row = (((values - values.min()) / 2).astype(np.intp) for values in (column, row))
    cells = (row * (column.max() + 1) + column).ravel()
    nearest = np.full(cells.max() + 1, EMPTY, np.float32)
    np.maximum.at(nearest, cells, nearness.ravel())
    lit = nearness > nearest[cells].reshape(height.shape) - (3 + 0.15 * size)
    return np.asarray(cv2.GaussianBlur(lit.astype(np.float32), (0, 0), 0.5 + size / 50))
