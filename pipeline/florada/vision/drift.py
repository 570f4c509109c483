"""How far a frame has shifted from its camera's reference, whatever the light and season."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.vision.arrays import Image
from florada.vision.region import overlap
from florada.vision.tiles import INFO_BAR

Floats = NDArray[np.float32]

WIDTH, HEIGHT = 256, 160
"""Every thumbnail is stretched to this grid, so resolutions can differ and the FFT is quick."""
CLEAR_PEAK = 2.0
"""How many times the next-best match a trusted one is. Unrelated photos reach about 1.5."""
STILL = 0.3
"""Grid steps. A smaller shift counts as none, so that a still camera keeps its exact region."""
FAR = 0.25
"""The share of the width or height beyond which a shifted view is a different view."""

_BAR = round(HEIGHT * INFO_BAR)
# Fades out the edges, and the info bars, whose text stays put when the scene moves.
_WINDOW = np.sqrt(
    np.outer(np.pad(np.hanning(HEIGHT - 2 * _BAR), _BAR), np.hanning(WIDTH)), dtype=np.float32
)


@dataclass(frozen=True)
class Landmarks:
    """What two frames of one view have in common."""

    texture: Floats
    """Fine detail at even contrast, so that sun, shade and sky count alike. Its norm is 1."""
    spectrum: Floats
    layout: Floats
    """Broad light and dark areas, which outlast the leaves. Its mean is 0 and its norm is 1."""


@dataclass(frozen=True)
class Drift:
    shift: tuple[float, float] | None
    """Right and down, as shares of the width and height. None without a trustworthy match."""
    moved: bool
    """The view is far from the reference, or has nothing in common with it."""


def find_landmarks(thumbnail: Image) -> Landmarks:
    grey = cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grid = cv2.GaussianBlur(cv2.resize(grey, (WIDTH, HEIGHT)), (3, 3), 0)
    detail = grid - cv2.blur(grid, (5, 5))
    texture = _unit(detail / (cv2.blur(np.abs(detail), (15, 15)) + 2) * _WINDOW)
    layout = cv2.resize(grid[16:-16], None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    return Landmarks(texture, np.asarray(cv2.dft(texture)), _unit(layout - layout.mean()))


def estimate_drift(frame: Landmarks, reference: Landmarks) -> Drift:
    """Cross-correlate the textures, and trust only a peak that stands alone."""
    product = cv2.mulSpectrums(frame.spectrum, reference.spectrum, 0, conjB=True)
    correlation = cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
    row, column = divmod(int(correlation.argmax()), WIDTH)
    # With the peak at (5, 5), its slopes are the 11 x 11 corner and its rivals are the rest.
    around = np.roll(correlation, (5 - row, 5 - column), axis=(0, 1))
    peak, rival = around[5, 5], max(around[11:].max(), around[:11, 11:].max())
    if peak <= CLEAR_PEAK * rival:
        # Unrelated photos stay under both limits; a forest, across its seasons, is over both.
        unrelated = peak < 0.1 and np.vdot(frame.layout, reference.layout) < 0.4
        return Drift(None, bool(unrelated))

    def agreement(step: tuple[int, int]) -> float:
        here, there = overlap(*step)
        return float((frame.texture[here] * reference.texture[there]).sum())

    # The FFT wraps around, so it cannot tell 60% to the right from 40% to the left.
    steps = [(x, y) for x in (column, column - WIDTH) for y in (row, row - HEIGHT)]
    right, down = max(steps, key=agreement)
    x, y = right + _vertex(around[5, 4:7]), down + _vertex(around[4:7, 5])
    if max(abs(x), abs(y)) < STILL:
        return Drift((0.0, 0.0), False)
    return Drift((x / WIDTH, y / HEIGHT), max(abs(x) / WIDTH, abs(y) / HEIGHT) > FAR)


def _vertex(values: NDArray) -> float:
    """Where a parabola through three values peaks, in steps from the middle one."""
    before, middle, after = values
    return float((after - before) / (2 * (2 * middle - before - after) + 1e-9))


def _unit(values: NDArray) -> Floats:
    return values / np.float32(cv2.norm(values) + 1e-6)
