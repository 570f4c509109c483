"""Unlit pictures of the parts of a coffee bush: leaves, stems and flower clusters."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]

Surface = NDArray[np.float32]
"""Height x width x CHANNELS. Axes point right, down and towards the camera."""

ALBEDO, NORMAL, HEIGHT, GLOSS, FLOWER = slice(0, 3), slice(3, 6), 6, 7, 8
CHANNELS = 9
EMPTY = -1e6
"""The height of a pixel that shows nothing."""

Facet = tuple[list[NDArray], NDArray, NDArray]
"""A flat polygon's corners (from -1 to 1), albedo and normal."""


def unit(vector: ArrayLike) -> Floats:
    """Vectors along the last axis, scaled to length one."""
    values = np.asarray(vector, np.float32)
    return values / (np.sqrt(np.einsum("...i,...i", values, values))[..., None] + 1e-9)


def cross(one: ArrayLike, other: ArrayLike) -> NDArray:
    """Of two single vectors, for which NumPy's own takes ten times as long."""
    (a, b, c), (x, y, z) = np.asarray(one), np.asarray(other)
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def noise(rng: Generator, shape: tuple[int, ...], grain: float) -> Floats:
    """Smooth noise of about unit spread, with features `grain` pixels wide."""
    coarse = rng.standard_normal([int(side / grain) + 2 for side in shape[:2]], np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC))


def relief(albedo: ArrayLike, height: NDArray, inside: ArrayLike, gloss: ArrayLike) -> Surface:
    """A surface whose normals follow its height, which is in pixels."""
    surface = np.zeros((*height.shape, CHANNELS), np.float32)
    down, right = np.gradient(height)
    surface[..., ALBEDO] = albedo
    surface[..., NORMAL] = unit(np.dstack([-right, -down, np.ones_like(height)]))
    surface[..., HEIGHT] = np.where(inside, height, EMPTY)
    surface[..., GLOSS] = gloss
    return surface


def leaf(rng: Generator) -> Surface:
    """A pointed, corrugated leaf with a wavy edge, tip to the right, to be tinted."""
    across, along = np.mgrid[-1:1:56j, -1:1:128j]
    side = np.abs(across)
    ripple = np.sin(rng.uniform(9, 20) * along + rng.uniform(0, 6) * np.sign(across))
    outline = (1 - along**2) * (1 - 0.2 * along) * (0.94 + 0.04 * ripple)
    between_veins = np.abs(np.sin(rng.uniform(9, 16) * (along - 0.3 * side)))
    height = (
        rng.uniform(-4, 14) * side
        - rng.uniform(0, 12) * side**2
        - rng.uniform(2, 20) * along**2
        + rng.uniform(0.1, 1.3) * between_veins * np.minimum(4 * side, 1)
        + rng.uniform(0, 3) * ripple * side**2
        + rng.uniform(0.2, 1.2) * noise(rng, side.shape, 16)
        + rng.uniform(0, 0.15) * noise(rng, side.shape, 4)
    )
    veins = (side < 0.04) + 0.4 * (between_veins < 0.15)
    mottle = 1 + 0.08 * noise(rng, side.shape, 12)
    albedo = mottle[..., None] + veins[..., None] * np.array([1.2, 0.8, 0.3]) * rng.random()
    return relief(albedo, height, side < outline, 1 - 0.5 * np.minimum(veins, 1))


def stem(rng: Generator) -> Surface:
    """A length of bark, lying from left to right, to be tinted."""
    across = np.linspace(-0.95, 0.95, 8)[:, None] * np.ones(64)
    bark = 1 + 0.2 * noise(rng, across.shape, 4)
    return relief(bark[..., None], 4 * np.sqrt(1 - across**2), True, 0.1)


def cluster(rng: Generator, size: int = 96) -> Surface:
    """A ball of five-petalled stars on slender tubes, with anthers and some closed buds.

    It ranges from arabica's loose handful of open stars to robusta's dense, spiky pompom.
    """
    white = 0.88 * np.array([1, 0.99, 0.94]) ** rng.uniform(0, 3)
    anther = np.array([0.6, 0.45, 0.15]) ** rng.uniform(0.5, 2.2)
    petal_length = rng.uniform(0.22, 0.58)
    breadth = log_uniform(rng, 0.08, 0.28)
    cupping, looseness = rng.beta(1, 2) * 1.6, rng.uniform(0.1, 0.5)
    mottle = rng.uniform(0.1, 0.5)
    buds, faded = rng.beta(0.5, 3), rng.beta(0.3, 8)
    facets: list[Facet] = []

    def blade(root: NDArray, axis: NDArray, half_width: NDArray, albedo: NDArray) -> None:
        normal = unit(cross(axis, half_width))
        for edge in (half_width, -half_width):
            bulge = [root + 0.35 * axis + edge, root + 0.75 * axis + 0.8 * edge]
            corners = [root, root + 0.4 * edge, *bulge, root + axis]
            shade = albedo * rng.uniform(1 - mottle, 1.05)
            facets.append((corners, shade, normal + rng.normal(0, 0.2, 3)))

    for _ in range(int(rng.uniform(2.2, 8) / petal_length**2)):
        outward = unit(rng.normal([0, 0, 0.5], 1))
        throat = outward * (1 - looseness * rng.random()) * (1 - 0.7 * petal_length)
        colour = white * (np.array([0.75, 0.55, 0.28]) if rng.random() < faded else 1)
        sideways = unit(cross(outward, [0.01, 0, 1]))
        if rng.random() < buds:
            blade(0.3 * throat, throat, 0.14 * petal_length * sideways, colour * [0.97, 1, 0.8])
            continue
        blade(0.1 * throat, 0.9 * throat, 0.025 * sideways, colour * [0.85, 0.95, 0.55])
        facing = unit(outward + rng.normal([0, 0, 0.3], 0.3))
        first = unit(cross(facing, rng.normal(size=3)))
        second, cup = cross(facing, first), cupping + rng.uniform(-0.4, 0.2)
        for angle in np.arange(5) * 2 * np.pi / 5 + rng.normal(0, 0.12, 5):
            ray = np.cos(angle) * first + np.sin(angle) * second
            edge = cross(facing, ray)
            axis = unit(ray + (cup + rng.normal(0, 0.2)) * facing) * petal_length
            blade(throat, axis, edge * petal_length * breadth, colour)
            stamen = unit(ray + 0.7 * edge + 1.3 * facing) * petal_length
            facets.append(([throat + 0.3 * stamen, throat + 0.6 * stamen], anther, facing))
    surface = _petals(facets, size)
    depth = np.clip(surface[..., HEIGHT] / size * 2, -1, 0.6) - 0.6
    surface[..., ALBEDO] *= np.exp(depth[..., None] * rng.uniform(0, 1) * np.array([1, 1, 1.3]))
    return surface


def _petals(facets: list[Facet], size: int) -> Surface:
    """Painted from the furthest to the nearest."""
    outlines, albedos, normals = zip(*facets, strict=True)
    polygons = [(np.array(corners) + np.array([1, 1, 0])) * size / 2 for corners in outlines]
    texels = np.zeros((len(facets) + 1, CHANNELS), np.float32)
    texels[:-1, ALBEDO] = albedos
    texels[:-1, NORMAL] = unit([normal * np.copysign(1, normal[2]) for normal in normals])
    texels[:, HEIGHT] = [*(polygon[:, 2].mean() for polygon in polygons), EMPTY]
    texels[:-1, FLOWER] = 1
    nearest = np.full((size, size), -1, np.int32)
    for each in np.argsort(-texels[:-1, HEIGHT], kind="stable")[::-1].tolist():
        cv2.fillConvexPoly(nearest, polygons[each][:, :2].round().astype(np.int32), each)
    return texels[nearest]
