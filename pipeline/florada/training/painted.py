"""Training material painted flat: flowers unlike the renderer's, and pale things that are none."""

import cv2
import numpy as np
from numpy.random import Generator

from florada.synthetic.light import flower_mask
from florada.synthetic.sprites import log_uniform, noise, unit
from florada.training.pictures import FLOWER, Cutout, Labelled, Picture, cut_out, labelled
from florada.vision.arrays import Mask


def blossom(rng: Generator) -> Cutout:
    """A few broad, smooth, white or pink flowers, as on a fruit tree or a soft-focused bush."""
    side, radius = 160, 18
    shades = np.zeros((side, side), np.uint8)
    centre = np.full(2, side / 2)
    for _ in range(int(log_uniform(rng, 1, 9))):
        for turn in np.arange(5) * 2 * np.pi / 5 + rng.normal(0, 0.4, 5):
            outward = np.array([np.cos(turn), np.sin(turn)])
            middle = centre + rng.uniform(0.3, 0.8) * radius * outward
            petal = middle.tolist(), (rng.uniform(0.5, 1.3, 2) * radius).tolist(), np.degrees(turn)
            cv2.ellipse(shades, petal, int(rng.uniform(185, 255)), -1)
        centre = (centre + rng.normal(0, radius, 2)).clip(1.5 * radius, side - 1.5 * radius)
    inside = shades > 0
    soft = cv2.GaussianBlur(cv2.dilate(shades, np.ones((5, 5))), (0, 0), rng.uniform(1, 3))
    light = rng.uniform(0.7, 1.1) + rng.uniform(0.02, 0.1) * noise(rng, shades.shape, 9)
    blush = (noise(rng, shades.shape, 20) + rng.random()).clip(0) * rng.beta(0.5, 1.5)
    cream = np.array([1, 0.99, 0.94]) ** rng.uniform(-1, 3)
    image = (soft * light)[..., None] * cream * np.array([1, 0.8, 0.9]) ** blush[..., None]
    pixels = labelled(image.clip(0, 255).astype(np.uint8), inside)
    return cut_out(pixels, inside, log_uniform(rng, 0.25, 1))


def pompom(rng: Generator, photo: Labelled) -> Cutout:
    """A rope of balls or fans of narrow petals, as on robusta, with the grain of a photo."""
    radius, balls = 64, int(rng.choice([1, 1, 2, 3]))
    length, breadth = rng.uniform(0.2, 0.5), log_uniform(rng, 0.035, 0.11)
    count = int(balls * rng.uniform(2, 10) / length / breadth)
    outward = unit(rng.normal([*rng.normal(0, 0.5, 2), 0.5], 1, (count, 3)))
    reach = rng.uniform(rng.uniform(0.4, 0.8), 1, (count, 1))
    centres = outward * reach * (1 - length / 2) * [1, rng.uniform(0.7, 1), 1]
    centres[:, 0] += rng.uniform(1.2, 2) * rng.integers(balls, size=count)
    axes = unit(outward + rng.normal(0, rng.uniform(0.15, 0.8), (count, 3)))
    light = 1 + rng.uniform(0, 0.3) * outward @ unit(rng.normal([0, 0, 0.5], 1))
    light *= reach[:, 0] ** rng.random() * rng.normal(1, log_uniform(rng, 0.03, 0.2), count)
    white = log_uniform(rng, 100, 290) * np.array([1, rng.uniform(0.975, 1), 0.95]) ** rng.uniform(
        -0.5, 4.5
    )
    tubes = np.array([0.95, 1, 0.5]) ** (rng.beta(0.7, 1.5) * (1 - outward[:, :1] * reach) / 2)
    anther, anthers = np.array([0.8, 0.7, 0.5]) ** rng.uniform(0.5, 2.5), rng.uniform(0, 0.35)

    canvas = np.zeros((3 * radius, (2 * balls + 1) * radius, 4), np.uint8)
    for each in np.argsort(centres[:, 2]):
        x, y, _ = axes[each]
        colour, size = (
            white * light[each] * tubes[each],
            np.array([length * max(np.hypot(x, y), 0.4), breadth]),
        )
        if rng.random() < anthers:
            colour, size = colour * anther, size * 0.6
        middle, degrees = radius * (1.5 + centres[each, :2]), np.degrees(np.arctan2(y, x))
        petal = middle.tolist(), (radius * size).tolist(), degrees
        cv2.ellipse(canvas, petal, [*colour.clip(0, 255).tolist(), FLOWER], -1)
    inside = flower_mask(canvas[..., 3] > 0, radius)
    canvas[inside & (canvas[..., 3] == 0)] = *(white * [0.35, 0.35, 0.2]), FLOWER
    grain = cv2.resize(_grain(photo), inside.shape[::-1])[..., None]
    canvas[..., :3] = (canvas[..., :3] * (1 + rng.uniform(0, 0.15) * grain)).clip(0, 255)
    return cut_out(canvas, inside, rng.uniform(12, 75) / (2 * radius))


def stone(rng: Generator, ground: Labelled) -> Cutout:
    """A pale stone, partly in shade, with the grain of a square of ground."""
    shape = ground.shape[:2]
    stencil = np.zeros(shape, np.uint8)
    corners = 0.5 + rng.uniform(-0.5, 0.5, (rng.integers(5, 14), 2)) * [1, rng.uniform(0.4, 1)]
    cv2.fillConvexPoly(stencil, cv2.convexHull((corners * shape).astype(np.int32)), 1)
    grain = _grain(ground)
    shaded = (4 * (noise(rng, shape, 50) + 0.3 * grain - rng.uniform(0.3, 2))).clip(0, 1)
    light = (1 + log_uniform(rng, 0.03, 0.22) * grain) * (1 - rng.uniform(0.2, 0.6) * shaded)
    colour = rng.uniform(140, 260) * np.array([1, 0.95, 0.89]) ** rng.uniform(-0.5, 2)
    image = (light[..., None] * colour).clip(0, 255).astype(np.uint8)
    return cut_out(labelled(image), stencil > 0, log_uniform(rng, 0.15, 1))


def browned(rng: Generator, cutout: Cutout) -> Cutout:
    """The same shape and grain in brown, like a clod or a withered cluster: no flower."""
    green = cutout.pixels[..., 1:2]
    brown = np.array([1, rng.uniform(0.62, 0.8), rng.uniform(0.42, 0.6)]) ** rng.uniform(0.9, 1.4)
    shades = (green / np.average(green[..., 0], weights=cutout.opacity)) ** rng.uniform(0.6, 1.5)
    image = shades * brown * log_uniform(rng, 75, 175)
    return Cutout(labelled(image.clip(0, 255).astype(np.uint8)), cutout.opacity)


def _grain(photo: Labelled) -> np.ndarray:
    green = photo[..., 1]
    return (green - green.mean()) / (green.std() + 1)


def patches(rng: Generator, side: int) -> Mask:
    """A few ragged shapes in a square, like lying snow or gaps between leaves."""
    grain, roughness = log_uniform(rng, 0.08, 0.35) * side, rng.uniform(0.35, 0.6)
    ragged = sum(roughness**n * noise(rng, (side, side), grain / 2**n) for n in range(4))
    from_centre = (np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j] ** 2).sum(axis=0)
    return ragged - 3 * from_centre**2 > rng.uniform(-0.8, 0.7)


def gravel(rng: Generator) -> Picture:
    """Sand, gravel or concrete: pale ground with a grain finer than a petal."""
    shape, grain = (200, 200), log_uniform(rng, 1.2, 3.5)
    stones = noise(rng, shape, grain) + rng.uniform(0, 0.5) * noise(rng, shape, 4 * grain)
    shades = np.dstack([stones + 0.15 * noise(rng, shape, 2 * grain) for _ in range(3)])
    image = 150 * (1 + log_uniform(rng, 0.06, 0.25) * shades)
    return Picture(labelled(image.clip(0, 255).astype(np.uint8)))


def decoy(rng: Generator) -> Cutout:
    """Something pale that is no flower: snow, sky, a tag or post, straw, or lettering."""
    side = 256
    shape = (side, side)
    stencil = np.zeros(shape, np.uint8)
    colour = rng.uniform(150, 290) * np.exp(rng.normal(0, 0.015, 3))
    colour *= np.array([0.94, 0.99, 1.05]) ** rng.normal(0.3, 1)
    shading = 1 + rng.uniform(0, 0.08) * noise(rng, shape, rng.uniform(20, 90))
    kind = rng.choice(["patches", "board", "straw", "lettering"], p=[0.4, 0.2, 0.25, 0.15])
    if kind == "patches":
        stencil[patches(rng, side)] = 1
    elif kind == "board":
        cv2.rectangle(stencil, (0, 0), (int(rng.uniform(30, side)), int(rng.uniform(8, 60))), 1, -1)
    elif kind == "straw":
        colour *= np.array([1, 1, 0.75]) ** rng.uniform(0, 1.5) * [rng.uniform(0.88, 1), 1, 1]
        for _ in range(rng.integers(1, 25)):
            start, heading, bend = rng.normal([[128, 128], [0, 60], [0, 0]], [[40], [45], [25]])
            step = np.linspace(-1, 1, 12)[:, None]
            path = (start + heading * step + bend * step**2).astype(np.int32)
            cv2.polylines(stencil, [path], False, 1, int(rng.integers(1, 7)))
    else:
        text = "".join(rng.choice(list("0123456789:/- ACEFMPRTXaemo*%"), 14))
        font, weight = int(rng.choice([0, 2, 3])), int(rng.integers(1, 6))
        cv2.putText(stencil, text, (2, 150), font, rng.uniform(1, 3), 1, weight)
    inside = stencil > 0
    image = (shading[..., None] * colour * inside[..., None]).clip(0, 255).astype(np.uint8)
    if kind == "lettering" and rng.random() < 0.6:
        inside[75:170] = True
        image = np.maximum(image, rng.integers(0, 70, 3, np.uint8))
    return cut_out(labelled(image), inside, log_uniform(rng, 0.25, 0.8))
