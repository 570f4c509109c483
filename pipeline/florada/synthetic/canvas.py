"""Placing sprites in space, so that near ones hide far ones."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from florada.synthetic.sprites import (
    ALBEDO,
    CHANNELS,
    EMPTY,
    FLOWER,
    HEIGHT,
    NORMAL,
    Surface,
    cross,
    unit,
)


def blank(width: int, height: int) -> Surface:
    canvas = np.zeros((height, width, CHANNELS), np.float32)
    canvas[..., HEIGHT] = EMPTY
    return canvas


def stamp(
    canvas: Surface,
    sprite: Surface,
    centre: NDArray,
    along: NDArray,
    across: NDArray,
    tint: ArrayLike = 1,
    flower: float = 1,
) -> None:
    """Draw a sprite on the canvas, wherever nothing nearer is there already.

    `along` and `across` lead from `centre` to the sprite's right and bottom edges, in pixels.
    `flower` is the value that the sprite's flower pixels leave in that channel.
    """
    reach = np.abs(along[:2]) + np.abs(across[:2])
    left, top = np.maximum(centre[:2] - reach, 0).astype(int)
    right, bottom = np.minimum(centre[:2] + reach + 1, canvas.shape[1::-1]).astype(int)
    if left >= right or top >= bottom:
        return
    rows, columns = sprite.shape[:2]
    axes = np.array([2 * along / columns, 2 * across / rows])
    corner = centre - along - across
    placement = np.column_stack([axes[:, :2].T, corner[:2] - (left, top)])
    numbers = np.arange(1, rows * columns + 1, dtype=np.float32).reshape(rows, columns)
    numbers[sprite[..., HEIGHT] == EMPTY] = 0
    warped = cv2.warpAffine(
        numbers, placement, (right - left, bottom - top), flags=cv2.INTER_NEAREST
    )
    y, x = np.nonzero(warped)
    sources = warped[y, x].astype(int) - 1
    texels = sprite.reshape(-1, CHANNELS)
    height = (
        corner[2]
        + sources % columns * axes[0, 2]
        + sources // columns * axes[1, 2]
        + texels[sources, HEIGHT] * np.linalg.norm(axes[1])
    )
    seen = height > canvas[y + top, x + left, HEIGHT]
    drawn = texels.take(sources[seen], axis=0)
    facing = cross(along, across)
    drawn[:, NORMAL] = drawn[:, NORMAL] @ unit([along, across, facing * np.sign(facing[2])])
    drawn[:, ALBEDO] *= np.asarray(tint, np.float32)
    drawn[:, HEIGHT] = height[seen]
    drawn[:, FLOWER] *= flower
    canvas[y[seen] + top, x[seen] + left] = drawn
