"""Making training crops: a piece of a picture, cut-outs pasted on it, and a camera's faults."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from florada.synthetic.sprites import log_uniform, noise
from florada.training.pictures import (
    FLOWER,
    LESSON_STRIDE,
    Cutout,
    Labelled,
    Picture,
    colours,
    scaled,
)

SIDE = 128
T = TypeVar("T")
Taught = tuple[Labelled, np.ndarray]
"""A crop and its lesson."""


def pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def crop(rng: Generator, picture: Picture, side: int = SIDE) -> Labelled:
    """A square at a random scale and tilt; usually at one of the picture's spots."""
    return _warped(picture.pixels, _view(rng, picture, side), side)


def crop_with_lesson(rng: Generator, picture: Picture, side: int) -> Taught:
    view = _view(rng, picture, side)
    strides = np.divide(picture.pixels.shape[1::-1], picture.lesson.shape[1::-1])
    coarse = _enlargement(1 / LESSON_STRIDE, 1 / LESSON_STRIDE) @ view @ _enlargement(*strides)
    lesson = _warped(picture.lesson, coarse, side // LESSON_STRIDE)
    return _warped(picture.pixels, view, side), lesson


def _view(rng: Generator, picture: Picture, side: int) -> np.ndarray:
    """The 3x3 map from the picture to a crop."""
    size = np.array(picture.pixels.shape[1::-1])
    centre = rng.random(2) * size
    if len(picture.spots) and rng.random() < min(len(picture.spots) / 8, 0.7):
        centre = (
            picture.spots[rng.integers(len(picture.spots))] + rng.uniform(-0.35, 0.35, 2) * side
        )
    centre = np.minimum(np.maximum(centre, 0.4 * side), size - 0.4 * side)
    if rng.random() < 0.35:
        # Left unresampled, as a frame's own sharpest detail is when it reaches the network.
        placement = _placement(centre.round(), side / 2, 90 * int(rng.integers(4)), 1)
    else:
        placement = _placement(centre, side / 2, rng.normal(0, 25), log_uniform(rng, 0.72, 1.4))
    if rng.random() < 0.5:
        placement[0] = [0, 0, side - 1] - placement[0]
    return np.vstack([placement, [0, 0, 1]])


def _enlargement(across: float, down: float) -> np.ndarray:
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def _warped(pixels: np.ndarray, view: np.ndarray, side: int) -> np.ndarray:
    return cv2.warpAffine(pixels, view[:2], (side, side), borderMode=cv2.BORDER_REFLECT)


def paste(rng: Generator, pixels: Labelled, cutout: Cutout) -> Labelled:
    """The crop with the cut-out on it, unless its flowers could not be told from what is behind."""
    size = pixels.shape[1::-1]
    centre = np.array(cutout.opacity.shape[::-1]) * rng.uniform(0.3, 0.7, 2)
    target = rng.uniform(0.1, 0.9, 2) * size
    placement = _placement(centre, target, rng.uniform(0, 360), rng.uniform(0.85, 1.2))
    opacity = cv2.warpAffine(cutout.opacity, placement, size)
    left, top, width, height = cv2.boundingRect(opacity)
    if not width:
        return pixels
    box = np.s_[top : top + height, left : left + width]
    placement[:, 2] -= left, top
    front = cv2.warpAffine(
        cutout.pixels, placement, (width, height), borderMode=cv2.BORDER_REPLICATE
    )
    flowers = ((front[..., 3] > 0.8 * FLOWER) & (opacity[box] > 128)).view(np.uint8)
    petals, behind = (min(cv2.mean(layer, flowers)[:3]) for layer in (front, pixels[box]))
    if petals < 1.2 * behind:
        gain = 1.2 * behind / max(petals, 1)
        if behind > 165 or gain > 1.6:
            return pixels
        front = cv2.multiply(front, (gain, gain, gain, 1))
    weight, result = opacity[box] * np.float32(1 / 255), pixels.copy()
    result[box] = cv2.blendLinear(front, pixels[box], weight, 1 - weight)
    return result


def splice(rng: Generator, one: Taught, other: Taught) -> Taught:
    """Patches of two crops, so that a few photos cannot be learnt by heart."""
    pattern = noise(rng, one[0].shape, log_uniform(rng, 40, 120))
    weight = (0.5 + 8 * pattern).clip(0, 1).astype(np.float32)
    pixels = np.asarray(cv2.blendLinear(one[0], other[0], weight, 1 - weight), np.uint8)
    share = scaled(weight, 1 / LESSON_STRIDE)[..., None]
    return pixels, share * one[1] + (1 - share) * other[1]


def glaze(rng: Generator, pixels: Labelled) -> Labelled:
    """A flower-free crop with its brightest parts turned to white glare, in their real shapes."""
    green = cv2.GaussianBlur(pixels[..., 1], (5, 5), rng.uniform(0.4, 1.5))
    mean, spread = (value.item() for value in cv2.meanStdDev(green))
    start, gain = mean + rng.uniform(0.5, 1.8) * spread, rng.uniform(1.5, 5)
    glare = cv2.addWeighted(green, gain, green, 0, -gain * start)
    tints = [cv2.convertScaleAbs(glare, alpha=share) for share in (rng.uniform(0.85, 1.1), 0.85)]
    blue = cv2.convertScaleAbs(glare, alpha=rng.uniform(0.9, 1.4))
    return np.asarray(cv2.add(pixels, cv2.merge([*tints, blue, np.zeros_like(glare)])))


def pave(rng: Generator, pixels: Labelled, ground: Labelled) -> Labelled:
    """A flower-free crop with sunlit ground showing through the gaps between its leaves."""
    green = cv2.GaussianBlur(pixels[..., 1], (7, 7), rng.uniform(0.7, 2)).astype(np.float32)
    depth = (green.mean() - green) / (green.std() + 1)
    depth += rng.uniform(0.3, 1.2) * noise(rng, green.shape, log_uniform(rng, 20, 70))
    gaps = (5 * (depth - rng.uniform(0.7, 2))).clip(0, 1).astype(np.float32)
    # Without this, each gap keeps a dark rim, which would give it away.
    gaps = np.asarray(cv2.dilate(gaps, np.ones((int(rng.integers(2, 6)),) * 2)))
    gain = rng.uniform(125, 215) / np.maximum(cv2.mean(ground)[:3], 1)
    gain *= np.array([1.03, 1, 0.95]) ** rng.normal(0.3, 1)
    return np.asarray(cv2.blendLinear(cv2.multiply(ground, (*gain, 0)), pixels, gaps, 1 - gaps))


def dapple(rng: Generator, pixels: Labelled) -> Labelled:
    """The crop in the shade of other plants, with flecks of sun."""
    pattern = noise(rng, pixels.shape, log_uniform(rng, 12, 70)) - rng.uniform(-0.3, 1.3)
    sunlit = (pattern * rng.uniform(3, 12)).clip(0, 1)
    # Shade is lit by the blue sky, and by light that has come through leaves.
    tint = np.array([0.92, 1, 1.08]) ** rng.random() * np.array([0.96, 1, 0.88]) ** rng.random()
    return _lit(pixels, sunlit, rng.uniform(0.4, 0.85) * tint, rng.uniform(1, 1.9))


def overshadow(rng: Generator, pixels: Labelled) -> Labelled:
    """The crop in sun but for one shadow, which falls on a flower if there is any."""
    flowers = pixels[..., 3] == FLOWER
    y, x = (
        rng.choice(np.argwhere(flowers)) if flowers.any() else rng.uniform(20, len(pixels) - 20, 2)
    )
    rows, columns = np.indices(flowers.shape, sparse=True)
    distance = np.hypot(rows - y, columns - x) / rng.uniform(20, 70)
    distance += 0.3 * noise(rng, pixels.shape, log_uniform(rng, 15, 50))
    sunlit = ((distance - 1) * rng.uniform(5, 20)).clip(0, 1).astype(np.float32)
    # Petals darker than this could not be told from anything else.
    darkest = 80 / (cv2.mean(pixels, flowers.view(np.uint8))[1] or 200)
    tint = np.array([0.94, 1, 1.06]) ** rng.uniform(-1, 1)
    shade = min(max(rng.uniform(0.4, 0.8), darkest), 1)
    return _lit(pixels, sunlit, shade * tint, rng.uniform(1.1, 1.8))


def rephotograph(rng: Generator, pixels: Labelled, cast: float = 0.075) -> Labelled:
    """Another camera's exposure, white balance, focus, sharpening and compression.

    Background and cut-outs pass through it together, which hides the joins. `cast` is the
    spread of the light between warm and cool.
    """
    image: np.ndarray = colours(pixels)
    saturation = log_uniform(rng, 0.65, 1.3)
    image = cv2.transform(image, saturation * np.eye(3) + (1 - saturation) / 3)
    warmth, tint = rng.normal(0, cast), rng.normal(0, 0.015)
    gain = np.exp(rng.normal(0, 0.12) + np.array([warmth, tint, -warmth]))
    haze = rng.normal(0, 0.03)
    levels = np.linspace(0, 1, 256)[:, None, None] ** log_uniform(rng, 0.8, 1.35)
    curve = 255 * gain * (haze + (1 - haze) * levels)
    image = cv2.LUT(image, curve.clip(0, 255).astype(np.uint8))
    focus = rng.random()
    if focus < 0.15:
        image = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.5, 1.2))
    elif focus < 0.25:
        small = scaled(image, rng.uniform(0.4, 0.7))
        image = cv2.resize(small, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.5:
        image = _sharpened(image, rng.uniform(0.3, 2), rng.uniform(0.7, 3))
    if rng.random() < 0.6:
        image = compressed(image, int(rng.integers(45, 96)))
    result = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    result[..., 3] = pixels[..., 3]
    return np.asarray(result)


def retouch(rng: Generator, pixels: Labelled) -> Labelled:
    """Sharpened after it was saved, which brings out the compression's blocks."""
    image = colours(pixels)
    if rng.random() < 0.5:
        image = compressed(image, int(rng.integers(25, 75)))
    return np.dstack([_sharpened(image, rng.random(), rng.uniform(0.7, 3)), pixels[..., 3]])


def _lit(pixels: Labelled, sunlit: np.ndarray, shade: np.ndarray, sun: float) -> Labelled:
    """`shade` is a gain for each colour, and `sun` the gain where `sunlit` is 1."""
    gains = [each + (sun - each) * sunlit for each in shade.tolist()]
    return cv2.multiply(pixels, cv2.merge([*gains, np.ones_like(sunlit)]), dtype=cv2.CV_8U)  # type: ignore[return-value]


def _sharpened(image: np.ndarray, amount: float, radius: float) -> np.ndarray:
    return cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (9, 9), radius), -amount, 0)


def compressed(image: np.ndarray, quality: int) -> np.ndarray:
    options = [cv2.IMWRITE_JPEG_QUALITY, quality]
    encoded = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))


def _placement(
    source: np.ndarray, target: np.ndarray | float, degrees: float, scale: float
) -> np.ndarray:
    """The affine map that turns and scales about `source`, and moves it to `target`."""
    placement = cv2.getRotationMatrix2D(source.tolist(), degrees, scale)
    placement[:, 2] += target - source
    return placement
