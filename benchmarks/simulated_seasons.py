"""Seeded camera-seasons of per-frame coverage, with the flowerings that they truly hold.

No long series of a real coffee camera is public, so the rates here are assumptions, chosen to be
hard. All coverages are shares of the frame, 0 to 1.
"""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from florada.phenology.windows import Floats

DAYS = 92
ELEVEN_SLOTS = np.array([8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 17.5])
NOON = np.array([12.0])


@dataclass(frozen=True)
class Flowering:
    """True dates: the first and last day with a fifth of the peak's coverage, and the peak."""

    onset: date
    peak: date
    end: date
    peak_coverage: float
    shown: bool
    """Whether any usable frame was taken on a day with at least half of the peak's coverage."""


@dataclass(frozen=True)
class Season:
    frames: pd.DataFrame
    flowerings: list[Flowering]
    slots: int
    poor_model: bool
    change: date | None
    """When a tag appeared, or the white balance or the model changed."""


def simulate(seed: int, disturbed: bool = True) -> Season:
    """One camera's 92 days. Three cameras in ten shoot once a day; one in five has a poor model.

    Every season has glare, fog, outages and weak events. A disturbed one may also have a tag, a
    step and odd frames; it is otherwise the same as the undisturbed one of its seed.
    """
    rng = np.random.default_rng(seed)
    start = date(2017, 1, 1) + timedelta(int(rng.integers(365)))
    hours = NOON if rng.random() < 0.3 else ELEVEN_SLOTS
    poor_model = rng.random() < 0.2
    shape = (DAYS, len(hours))

    curves = _flowerings(rng)
    sun = _sun(rng, hours)
    intense = sun + rng.normal(0, 0.08, shape) > 0.5
    # Hard light hides flowers from some cameras and swells them for others.
    seen = (1 + rng.uniform(-0.3, 0.3) * sun) * rng.lognormal(0, 0.1, len(hours))
    flowers = sum(curves, np.zeros(DAYS))[:, None] * seen * _scatter(rng, shape, 0.07, 0.12)
    background = _background(rng, shape)
    glare = _glare(rng, sun, hours, poor_model)
    coverage, change = _change(rng, flowers, background, glare)

    odd = rng.random(shape) < 0.002
    coverage += odd * _log_uniform(rng, 0.0003, 0.03, shape)
    if not disturbed:
        coverage, change = flowers + background + glare, None
    fog = _fog(rng, hours)
    noticed = rng.random(shape) < 0.8
    coverage *= np.where(fog, rng.uniform(0.3, 0.9, shape), 1)
    usable = ~(fog & noticed) & (rng.random(shape) > 0.02)
    taken = _taken(rng, shape)

    lighting = np.where(intense & ~fog, "intense", "soft")
    contrast = _contrast(rng, sun, fog)
    day = np.broadcast_to(np.arange(DAYS)[:, None], shape)
    frames = pd.DataFrame(
        {
            "local_date": pd.to_datetime(np.datetime64(start) + day[taken]),
            "hour": (hours + rng.uniform(0, 0.03, shape))[taken],
            "lighting": pd.Series(lighting[taken]).where(usable[taken]),
            "contrast": np.where(usable, contrast, np.nan)[taken],
            "coverage": np.where(usable, coverage.clip(0, 1), np.nan)[taken],
        }
    )
    observed = (usable & taken).any(axis=1)
    flowerings = [_truth(curve, observed, start) for curve in curves]
    changed = None if change is None else start + timedelta(change)
    return Season(frames, flowerings, len(hours), poor_model, changed)


def _log_uniform(
    rng: np.random.Generator, low: float, high: float, shape: tuple[int, ...] = ()
) -> Floats:
    return np.exp(rng.uniform(np.log(low), np.log(high), shape))


def _scatter(rng: np.random.Generator, shape: tuple[int, int], day: float, frame: float) -> Floats:
    """Factors about 1: one that a day's frames share, times one for each frame."""
    return rng.lognormal(0, day, (DAYS, 1)) * rng.lognormal(0, frame, shape)


def _flowerings(rng: np.random.Generator) -> list[Floats]:
    """Each flowering's daily coverage: none to five of coffee, or one long bloom of apple."""
    if rng.random() < 0.08:
        rise, fall = rng.integers(7, 14, 2)
        peak = rng.integers(DAYS)
        curve = np.interp(np.arange(DAYS), [peak - rise, peak, peak + fall], [0, 1, 0])
        return [curve * _log_uniform(rng, 0.01, 0.1)]
    number = int(rng.integers(6))
    peaks = np.sort(rng.integers(DAYS - 7 * max(number - 1, 0), size=number))
    return [_coffee(rng, peak + 7 * index) for index, peak in enumerate(peaks)]


def _coffee(rng: np.random.Generator, peak: int) -> Floats:
    """One to four days in flower, after up to three of white buds and before one of wilting."""
    length = rng.choice([1, 2, 3, 4], p=[0.1, 0.3, 0.35, 0.25])
    opening = rng.integers(min(length, 2))
    shares = np.concatenate(
        [
            np.sort(rng.uniform(0.02, 0.15, rng.integers(4))),
            rng.uniform(0.3, 0.9, opening),
            [1],
            np.sort(rng.uniform(0.25, 0.9, length - opening - 1))[::-1],
            rng.uniform(0, 0.15, 1),
        ]
    )
    days = peak + np.arange(len(shares)) - shares.argmax()
    return np.interp(np.arange(DAYS), days, shares, 0, 0) * _log_uniform(rng, 0.003, 0.1)


def _sun(rng: np.random.Generator, hours: Floats) -> Floats:
    """Each frame's strength of sun, 0 to 1, in spells of about five days."""
    sunny_share = rng.uniform(0.15, 0.85)
    sunny = np.empty(DAYS, dtype=bool)
    for day in range(DAYS):
        sunny[day] = sunny[day - 1] if day and rng.random() < 0.6 else rng.random() < sunny_share
    sky = np.where(sunny, rng.uniform(0.6, 1, DAYS), rng.uniform(0, 0.35, DAYS))
    height = 1 - 0.3 * ((hours - 12.5) / 5) ** 2
    return ((sky[:, None] + rng.normal(0, 0.12, (DAYS, len(hours)))) * height).clip(0, 1)


def _glare(rng: np.random.Generator, sun: Floats, hours: Floats, poor_model: bool) -> Floats:
    """False coverage in sun, most at one time of day. It also reaches frames that count as soft."""
    worst = _log_uniform(rng, 0.002, 0.015) if poor_model else _log_uniform(rng, 0.0001, 0.002)
    slots = 0.2 + np.exp(-(((hours - rng.uniform(9, 16)) / rng.uniform(1.5, 4)) ** 2))
    glare = (sun - 0.3).clip(min=0) ** 2 * slots * _scatter(rng, sun.shape, 0.35, 0.35)
    return worst * glare / glare.max()


def _contrast(rng: np.random.Generator, sun: Floats, fog: np.ndarray) -> Floats:
    """From a bare forest's to a coffee row's under cloud, and half as much again in full sun."""
    light = np.where(fog, rng.uniform(0.7, 1, sun.shape), 1 + 0.75 * (sun - 0.3).clip(min=0))
    return _log_uniform(rng, 0.3, 0.75) * light * _scatter(rng, sun.shape, 0.03, 0.03)


def _background(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    """Exactly 0 for half of the cameras, else a drifting level; both with small spikes."""
    level = _log_uniform(rng, 0.0001, 0.005) * (rng.random() < 0.5)
    drift = np.exp(rng.normal(0, 0.02, (DAYS, 1)).cumsum(axis=0))
    spikes = (rng.random(shape) < 0.1) * rng.exponential(0.0002, shape)
    slots = rng.lognormal(0, 0.15, shape[1])
    return level * drift * slots * _scatter(rng, shape, 0.07, 0.12) + spikes


def _change(
    rng: np.random.Generator, flowers: Floats, background: Floats, glare: Floats
) -> tuple[Floats, int | None]:
    """Add the parts up. In two seasons of five, something changes for good at a random frame."""
    kind = rng.choice(["none", "tag", "white balance", "model"], p=[0.6, 0.15, 0.125, 0.125])
    moment = int(rng.integers(flowers.size))
    since = (np.arange(flowers.size) >= moment).reshape(flowers.shape)
    scatter = _scatter(rng, flowers.shape, 0.05, 0.08)
    if kind == "tag":
        background = background + since * _log_uniform(rng, 0.001, 0.02) * scatter
    elif kind != "none":
        worse = since if rng.random() < 0.5 else ~since
        background = background + worse * _log_uniform(rng, 0.0005, 0.01) * scatter
        glare = glare * np.where(worse, 1, rng.uniform(0.1 if kind == "model" else 0.5, 1))
        flowers = flowers * np.where(since, rng.uniform(0.8, 1.25), 1)
    return flowers + background + glare, None if kind == "none" else moment // flowers.shape[1]


def _fog(rng: np.random.Generator, hours: Floats) -> np.ndarray:
    """Fog on up to a fifth of the mornings; a third of the time it lasts all day."""
    foggy = rng.random(DAYS) < rng.uniform(0, 0.2)
    lifts = np.where(rng.random(DAYS) < 1 / 3, 24, rng.uniform(9, 13, DAYS))
    return foggy[:, None] & (hours < lifts[:, None])


def _taken(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Which frames exist: 2% are lost singly, and about one outage takes one to seven days."""
    taken = rng.random(shape) > 0.02
    for first in rng.integers(DAYS, size=rng.poisson(1)):
        taken[first : first + rng.integers(1, 8)] = False
    return taken


def _truth(curve: Floats, observed: np.ndarray, start: date) -> Flowering:
    in_flower = np.flatnonzero(curve >= 0.2 * curve.max())
    onset, peak, end = (
        start + timedelta(int(day)) for day in (in_flower[0], curve.argmax(), in_flower[-1])
    )
    shown = observed[curve >= 0.5 * curve.max()].any()
    return Flowering(onset, peak, end, float(curve.max()), bool(shown))
