"""Making training crops: a piece of a picture, cut-outs pasted on it, and a camera's faults."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from florada.synthetic.sprites import log_uniform, noise
from florada.training.pictures import FLOWER, Cutout, Labelled, Picture, colours, scaled

SIDE = 128
T = TypeVar("T")


def pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def crop(rng: Generator, picture: Picture, side: int = SIDE) -> Labelled:
    """A square at a random scale and tilt; usually at one of the picture's spots."""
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
    pixels = cv2.warpAffine(picture.pixels, placement, (side, side), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(cv2.flip(pixels, 1) if rng.random() < 0.5 else pixels)


def paste(rng: Generator, pixels: Labelled, cutout: Cutout) -> Labelled:
    """The crop with the cut-out on it, unless its flowers could not be told from what is behind."""
    size = pixels.shape[1::-1]
    centre = np.array(cutout.opacity.shape[::-1]) * rng.uniform(0.3, 0.7, 2)
    target = rng.uniform(0.1, 0.9, 2) * size
    placement = _placement(centre, target, rng.uniform(0, 360), rng.uniform(0.85, 1.2))
    front = cv2.warpAffine(cutout.pixels, placement, size, borderMode=cv2.BORDER_REPLICATE)
    opacity = cv2.warpAffine(cutout.opacity, placement, size)
    flowers = ((front[..., 3] > 0.8 * FLOWER) & (opacity > 128)).view(np.uint8)
    petals, behind = (min(cv2.mean(layer, flowers)[:3]) for layer in (front, pixels))
    if petals < 1.2 * behind:
        gain = 1.2 * behind / max(petals, 1)
        if behind > 165 or gain > 1.6:
            return pixels
        front = cv2.multiply(front, (gain, gain, gain, 1))
    weight = opacity * np.float32(1 / 255)
    return np.asarray(cv2.blendLinear(front, pixels, weight, 1 - weight))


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
    shade, sun = rng.uniform(0.4, 0.8), rng.uniform(1, 1.9)
    gain = shade + (sun - shade) * sunlit
    gains = cv2.merge([gain, gain, gain, np.ones_like(gain)])
    return np.asarray(cv2.multiply(pixels, gains, dtype=cv2.CV_8U))


def rephotograph(rng: Generator, pixels: Labelled) -> Labelled:
    """Another camera's exposure, white balance, focus, sharpening and compression.

    Background and cut-outs pass through it together, which hides the joins.
    """
    image: np.ndarray = colours(pixels)
    saturation = log_uniform(rng, 0.65, 1.3)
    image = cv2.transform(image, saturation * np.eye(3) + (1 - saturation) / 3)
    warmth, tint = rng.normal(0, 0.075), rng.normal(0, 0.015)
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
        amount, soft = rng.uniform(0.3, 2), cv2.GaussianBlur(image, (7, 7), rng.uniform(0.7, 2))
        image = cv2.addWeighted(image, 1 + amount, soft, -amount, 0)
    if rng.random() < 0.6:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96))]
        encoded = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), quality)[1]
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))
    result = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    result[..., 3] = pixels[..., 3]
    return np.asarray(result)


def _placement(
    source: np.ndarray, target: np.ndarray | float, degrees: float, scale: float
) -> np.ndarray:
    """The affine map that turns and scales about `source`, and moves it to `target`."""
    placement = cv2.getRotationMatrix2D(source.tolist(), degrees, scale)
    placement[:, 2] += target - source
    return placement
