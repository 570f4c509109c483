"""A seeded season of a coffee plantation, as fixed cameras would photograph it."""

import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from florada.errors import FloradaError
from florada.synthetic.bush import Grower, Parts, upward
from florada.synthetic.canvas import blank
from florada.synthetic.light import develop, flower_mask, skylight, sunlight
from florada.synthetic.sprites import FLOWER, Floats
from florada.vision.arrays import Image, Mask
from florada.vision.cores import cores

DEPRESSIONS = {"low": 27.5, "mid": 52.5, "high": 77.5}
AZIMUTHS = {"north": 0.0, "southeast": 120.0, "southwest": 240.0}
LATITUDE = 25.0
JPEG_QUALITY = 88
CLUSTERS_ACROSS = 44
"""The frame's width, in cluster widths: about 2.2 m."""

FLOWERINGS = {
    date(2017, 3, 7): {-1: 0.14, 0: 0.21, 1: 0.15},
    date(2017, 3, 25): {-1: 0.16, 0: 0.26, 1: 0.19, 2: 0.13},
    date(2017, 4, 11): {-1: 0.17, 0: 0.29, 1: 0.21, 2: 0.14},
    date(2017, 4, 27): {-1: 0.15, 0: 0.23, 1: 0.16},
    date(2017, 5, 25): {0: 0.19, 1: 0.13},
}
"""The share of nodes in flower, by days from each peak. Wei et al. (2020) picture these dates."""

PEAKS = tuple(FLOWERINGS)


@dataclass(frozen=True)
class View:
    """A camera's direction in degrees: down from level, and clockwise from north."""

    name: str
    depression: float
    azimuth: float


def views(azimuths: int) -> list[View]:
    """Three depression angles at each of one to three azimuths."""
    if not 1 <= azimuths <= len(AZIMUTHS):
        raise FloradaError(f"A season has 1 to {len(AZIMUTHS)} azimuths, not {azimuths}.")
    return [
        View(f"{direction}-{tilt}", depression, azimuth)
        for direction, azimuth in list(AZIMUTHS.items())[:azimuths]
        for tilt, depression in DEPRESSIONS.items()
    ]


def share_in_flower(day: date) -> float:
    return sum(shares.get((day - peak).days, 0) for peak, shares in FLOWERINGS.items())


def sunshine(day: date, seed: int = 0) -> float:
    """0 under full cloud, 1 under a clear sky; the weather holds for three days at a time."""
    clear = np.random.default_rng([seed, day.toordinal() // 3]).random() < 0.55
    return 0.8 * clear + 0.2 * np.random.default_rng([seed, day.toordinal(), 1]).random()


def sun_direction(view: View, slot: time) -> NDArray:
    """Towards the sun in the camera's axes, in mid-April, with solar noon at 12:45."""
    hour_angle = np.radians(15 * (slot.hour + slot.minute / 60 - 12.75))
    latitude, declination, azimuth = np.radians([LATITUDE, 10, view.azimuth])
    polar, equatorial = np.sin(declination), np.cos(declination) * np.cos(hour_angle)
    east = -np.cos(declination) * np.sin(hour_angle)
    north = np.cos(latitude) * polar - np.sin(latitude) * equatorial
    height = np.sin(latitude) * polar + np.cos(latitude) * equatorial
    up, right = upward(view.depression), np.array([1, 0, 0])
    return (
        (east * np.cos(azimuth) - north * np.sin(azimuth)) * right
        + (east * np.sin(azimuth) + north * np.cos(azimuth)) * np.cross(up, right)
        + height * up
    )


class Scene:
    """One view's bushes, grown once and then lit for any moment. `size` is width and height."""

    def __init__(self, view: View, size: tuple[int, int], seed: int = 0) -> None:
        self.view, self.size, self.seed = view, size, seed
        self._key = [seed, round(10 * view.depression), round(view.azimuth)]
        rng = np.random.default_rng(self._key)
        # Small frames are drawn at twice their size, so that petals keep their shape.
        width, height = (side * (2 if size[0] < 1000 else 1) for side in size)
        self._cluster = width / CLUSTERS_ACROSS
        grower = Grower(rng, Parts.draw(rng, 12), blank(width, height), upward(view.depression))
        grower.plantation(self._cluster)
        fullest = max(map(share_in_flower, PEAKS))
        self._surfaces = grower.canvas, grower.flowered(fullest)
        self._ranks = self._surfaces[1][..., FLOWER].copy()
        self._sky = [
            self._lens(skylight(each, grower.up, self._cluster, darkest=0.8))
            for each in self._surfaces
        ]
        self._sun: tuple[time | None, list[Floats]] = None, []
        self._grain = rng.normal(1, 0.025, (size[1] + 64, size[0], 3)).astype(np.float32)

    def frame(self, moment: datetime) -> tuple[Image, Mask]:
        """The photograph at a local time, and its true flower mask.

        Lighting a new time of day is the slow part: ask for frames slot by slot.
        """
        rng = np.random.default_rng([*self._key, moment.toordinal(), *moment.timetuple()[3:6]])
        strength = sunshine(moment.date(), self.seed) * rng.uniform(0.8, 1)
        layers = (
            np.asarray(cv2.addWeighted(sky, 1.25 - 1.1 * strength, sun, 2.0 * strength, 0), "f4")
            for sky, sun in zip(self._sky, self._sunlight(moment.time()), strict=True)
        )
        light, mask = next(layers), np.zeros(self.size[::-1], bool)
        if share := share_in_flower(moment.date()):
            petals = (self._ranks > 0) & (self._ranks <= share)
            light += (next(layers) - light) * self._lens(petals)[..., None]
            mask = self._lens(flower_mask(petals, self._cluster)) > 0.5
        warmth = 0.05 * strength + rng.normal(0, 0.02)
        exposure = np.diag([1 + warmth, 1, 1 - warmth]) * rng.uniform(0.9, 1.1)
        light *= self._grain[rng.integers(64) :][: self.size[1]]
        return develop(cv2.transform(light, exposure)), mask

    def _sunlight(self, slot: time) -> list[Floats]:
        lit_for, layers = self._sun
        if lit_for != slot:
            sun = sun_direction(self.view, slot)
            layers = [self._lens(sunlight(each, sun, self._cluster)) for each in self._surfaces]
            self._sun = slot, layers
        return layers

    def _lens(self, layer: NDArray) -> Floats:
        soft = cv2.GaussianBlur(layer.astype(np.float32), (3, 3), 0.55)
        return np.asarray(cv2.resize(soft, self.size, interpolation=cv2.INTER_AREA))


def render_season(
    folder: Path,
    *,
    size: tuple[int, int],
    azimuths: int,
    first: date,
    last: date,
    times: Sequence[time],
    seed: int = 0,
    masks: bool = False,
    progress: Callable[[int], None] | None = None,
) -> list[View]:
    """Write `folder/<view>/<view>_YYYY_MM_DD_HHMMSS.jpg` for each day and time, where missing.

    `size` is width and height. With `masks`, each true mask is `folder/masks/<frame>.png`.
    `progress` is called with how many more frames are ready, those already there included.
    """
    days = [first + timedelta(number) for number in range((last - first).days + 1)]
    advance = progress or (lambda frames: None)

    def files(view: View, moment: datetime) -> list[Path]:
        name = f"{view.name}_{moment:%Y_%m_%d_%H%M%S}"
        return [folder / view.name / f"{name}.jpg", folder / "masks" / f"{name}.png"][: 1 + masks]

    def shoot(scene: Scene, moment: datetime) -> None:
        image, mask = scene.frame(moment)
        pictures = cv2.cvtColor(image, cv2.COLOR_RGB2BGR), mask * np.uint8(255)
        for file, picture in zip(files(scene.view, moment), pictures, strict=False):
            _write(file, picture)

    with ThreadPoolExecutor(cores()) as pool:
        for view in views(azimuths):
            moments = [datetime.combine(day, slot) for slot in times for day in days]
            missing = [each for each in moments if not all(map(Path.exists, files(view, each)))]
            advance(len(moments) - len(missing))
            if not missing:
                continue
            scene = Scene(view, size, seed)
            for _, (leader, *followers) in itertools.groupby(missing, datetime.time):
                # The slot's first frame lights the scene, which the rest then share.
                shoot(scene, leader)
                advance(1)
                for _ in pool.map(shoot, itertools.repeat(scene), followers):
                    advance(1)
    return views(azimuths)


def _write(file: Path, picture: NDArray) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    quality = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY] if file.suffix == ".jpg" else []
    unfinished = file.with_name(f".{file.name}.part")
    unfinished.write_bytes(cv2.imencode(file.suffix, picture, quality)[1].tobytes())
    unfinished.replace(file)
