"""Growing branches, bushes and a plantation out of sprites."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from florada.synthetic import sprites
from florada.synthetic.canvas import stamp
from florada.synthetic.sprites import Surface, cross, noise, unit

LEAF_GREEN = np.array([0.035, 0.095, 0.018])
SOIL = np.array([0.08, 0.05, 0.03])
BARK = np.array([0.13, 0.09, 0.05])


@dataclass(frozen=True)
class Parts:
    """The sprites that plants are made of."""

    leaves: list[Surface]
    clusters: list[Surface]
    stem: Surface

    @classmethod
    def draw(cls, rng: Generator, count: int) -> "Parts":
        leaves = [sprites.leaf(rng) for _ in range(count)]
        return cls(leaves, [sprites.cluster(rng) for _ in range(count)], sprites.stem(rng))


def upward(depression: float) -> NDArray:
    """The world's vertical, as seen by a camera that looks `depression` degrees down."""
    angle = np.radians(depression)
    return np.array([0, -np.cos(angle), np.sin(angle)])


@dataclass
class Grower:
    """Draws leaves and wood on a canvas, and remembers the nodes that can flower.

    Lengths are in cluster widths (about 5 cm); `size` is that width in pixels.
    """

    rng: Generator
    parts: Parts
    canvas: Surface
    up: NDArray
    green: NDArray = field(default_factory=lambda: LEAF_GREEN)
    soil: NDArray = field(default_factory=lambda: SOIL)
    nodes: list[tuple[NDArray, float, float]] = field(default_factory=list)

    def distance_outside(self, point: NDArray) -> float:
        height, width = self.canvas.shape[:2]
        return max(-point[0], point[0] - width, -point[1], point[1] - height)

    def wood(self, start: NDArray, end: NDArray, radius: float) -> None:
        along = 0.55 * (end - start)
        across = radius * unit([-along[1], along[0], 0])
        stamp(self.canvas, self.parts.stem, (start + end) / 2, along, across, BARK)

    def leaf(self, root: NDArray, direction: NDArray, size: float) -> None:
        rng = self.rng
        along = unit(direction) * size * rng.uniform(1, 1.7)
        facing = self.up + rng.normal([0, 0, 0.4], 0.35)
        across = unit(cross(facing, along)) * np.linalg.norm(along) * rng.uniform(0.38, 0.5)
        youth = rng.beta(0.6, 3)
        tint = self.green * rng.uniform(0.7, 1.2) * (1 + youth * np.array([3, 1.7, 0.3]))
        sprite = self.parts.leaves[rng.integers(len(self.parts.leaves))]
        stamp(self.canvas, sprite, root + along, along, across, tint)

    def branch(
        self, start: NDArray, direction: NDArray, size: float, nodes: int, leafiness: float
    ) -> None:
        """A drooping branch, with a pair of leaves hanging from most of its nodes."""
        rng, point = self.rng, start
        spacing, earliness = rng.uniform(0.55, 1.4), rng.random()
        for remaining in range(nodes, 0, -1):
            if self.distance_outside(point) > (remaining * spacing + 3) * size:
                return
            direction = unit(direction - 0.04 * self.up + rng.normal(0, 0.03, 3))
            previous, point = point, point + direction * size * spacing
            if self.distance_outside(point) > 3 * size:
                continue
            self.wood(previous, point, 0.06 * size)
            sideways = unit(cross(direction, self.up))
            for side in (sideways, -sideways):
                if rng.random() < leafiness:
                    hang = rng.uniform(0.2, 1) * self.up
                    self.leaf(point, side + 0.5 * direction - hang + rng.normal(0, 0.2, 3), size)
            rank = 0.01 + 0.99 * (0.8 * earliness + 0.2 * rng.random())
            self.nodes.append((point, size * rng.uniform(0.8, 1.2), rank))

    def bush(self, foot: NDArray, size: float) -> None:
        """A cone of tiered branches, about 1.4 m tall."""
        rng = self.rng
        right = np.array([1.0, 0, 0])
        near = cross(right, self.up)
        top = foot + self.up * size * rng.uniform(24, 30)
        self.wood(foot, foot + 0.92 * (top - foot), 0.13 * size)
        for tier, height in enumerate(np.linspace(0.25, 1, 56)):
            turn = 2.4 * tier + rng.normal(0, 0.3)
            outward = np.cos(turn) * right + np.sin(turn) * near + (height - 0.3) * 0.6 * self.up
            nodes = round(21 - 14 * height)
            self.branch(foot + height * (top - foot), outward, size, nodes, 0.7)

    def plantation(self, size: float) -> None:
        """Soil and staggered rows of bushes, which shrink with distance."""
        rng = self.rng
        height, width = self.canvas.shape[:2]
        slope = -self.up[1] / self.up[2]
        shape = (height, width)
        clods = sum(0.2 * grain * noise(rng, shape, grain) for grain in (size / 8, size / 2))
        ground = slope * np.arange(height)[:, None] + clods
        soil = np.exp(0.25 * noise(rng, shape, size / 4))[..., None] * self.soil
        self.canvas[:] = sprites.relief(soil, ground, True, 0)
        y = height - 20 * size * self.up[1]
        while y > -10 * size:
            scale = size * max(1 - 0.2 * self.up[1] * (y / height - 1), 0.5)
            for x in np.arange(-rng.uniform(0, 12) * scale, width + 12 * scale, 26 * scale):
                foot = y + rng.normal(0, scale)
                self.bush(np.array([x, foot, slope * foot]), scale)
            y -= 29 * scale * self.up[2]

    def flowered(self, share: float = 1) -> Surface:
        """A copy of the canvas with clusters on about that share of the nodes.

        The flower channel holds each cluster's rank, 0 to 1: low ranks share their branches.
        """
        canvas = self.canvas.copy()
        for point, size, rank in self.nodes:
            if rank <= share:
                turn = self.rng.uniform(0, 2 * np.pi)
                along = np.array([np.cos(turn), np.sin(turn), 0]) * size * 0.6
                across = np.array([-along[1], along[0], 0]) * self.rng.uniform(0.8, 1)
                sprite = self.parts.clusters[self.rng.integers(len(self.parts.clusters))]
                centre = point + size * (0.2 * self.up + [0, 0, 0.35])
                stamp(canvas, sprite, centre, along, across, flower=rank)
        return canvas
