"""florada.toml, typed: its tables, their defaults, and the rules between their keys."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time, timedelta, tzinfo
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from florada.errors import FloradaError
from florada.settings_mistakes import explain_syntax, explain_value
from florada.settings_values import (
    USE_LOGIN,
    ExactReading,
    File,
    FirstReading,
    LastReading,
    Name,
    Number,
    Source,
    TimeOfDay,
    TimePattern,
    Variable,
    as_typed,
    did_you_mean,
    parse_zone,
)

FILE_NAME = "florada.toml"
NO_CAMERAS = f"{FILE_NAME} has no cameras: add one under [[sites.cameras]]"
SHOOTING_TIMES = (*(time(hour) for hour in range(8, 18)), time(17, 30))


class _Table(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, hide_input_in_errors=True
    )

    @classmethod
    def _keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, Mapping) else ():
            if key not in cls._keys():
                raise ValueError(f'unknown key "{key}"{_advice_on_key(key, cls._keys())}')
        return table


class ClockCorrection(_Table):
    """A stretch of a camera's raw readings, both ends included, and how wrong they are."""

    first: FirstReading = Field(datetime.min, alias="from")
    last: LastReading = Field(datetime.max, alias="to")
    shift_hours: Annotated[Number, Field(ge=-1e6, le=1e6)] | None = None
    clock_read: ExactReading | None = None
    really_was: ExactReading | None = None

    @property
    def shift(self) -> timedelta:
        """What to add to a raw reading."""
        if self.clock_read and self.really_was:
            return self.really_was - self.clock_read
        return timedelta(hours=self.shift_hours or 0)

    def covers(self, reading: datetime) -> bool:
        return self.first <= reading <= self.last

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = [
            value is not None for value in (self.shift_hours, self.clock_read, self.really_was)
        ]
        if given not in ([True, False, False], [False, True, True]):
            raise ValueError("give either shift_hours, or both clock_read and really_was")
        if (self.first, self.last) == (datetime.min, datetime.max):
            raise ValueError("give from, to or both: the dates that the wrong clock showed")
        if self.first > self.last:
            raise ValueError("from is later than to: swap them")
        if abs(self.shift) > timedelta(days=200 * 365):
            raise ValueError("the clock is moved by over 200 years: check the years")
        if self.clock_read and not self.covers(self.clock_read):
            raise ValueError(
                "clock_read lies outside from and to: write those as the wrong clock showed them"
            )
        return self


class Camera(_Table):
    """One fixed view. Angles are in degrees, and `flower_size` in the reference's pixels."""

    name: Name
    source: Source
    files: Annotated[str, Field(min_length=1)] | None = None
    login: Variable | None = None
    depression: Annotated[Number, Field(ge=-90, le=90)] | None = None
    azimuth: Annotated[Number, Field(ge=0, le=360)] | None = None
    roi: File | None = None
    reference: File | None = None
    flower_size: Annotated[Number, Field(gt=0)] | None = None
    model: Name | None = None
    time_from: Literal["auto", "name", "exif", "modified"] = "auto"
    time_pattern: TimePattern | None = None
    date_order: Literal["ymd", "dmy", "mdy"] | None = None
    clock_corrections: tuple[ClockCorrection, ...] = ()

    @field_validator("clock_corrections")
    @classmethod
    def _refuse_overlaps(cls, given: tuple[ClockCorrection, ...]) -> tuple[ClockCorrection, ...]:
        ordered = sorted(given, key=lambda correction: correction.first)
        if any(earlier.last >= later.first for earlier, later in pairwise(ordered)):
            raise ValueError("overlap: set from and to so that no reading falls in two of them")
        return tuple(ordered)


class Site(_Table):
    """Cameras that share a clock and a schedule.

    The shooting times default to those of Wei et al. (2020), and the days to ripeness to
    arabica's 226 ± 15 (Bragantia 2009).
    """

    name: Name
    timezone: str
    latitude: Annotated[Number, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[Number, Field(ge=-180, le=180)] | None = None
    shooting_times: tuple[TimeOfDay, ...] = SHOOTING_TIMES
    slot_tolerance_minutes: Annotated[Number, Field(ge=0, le=720)] = 10
    days_to_ripeness: Annotated[int, Field(gt=0, le=730)] = 226
    ripeness_margin_days: Annotated[int, Field(ge=0, le=365)] = 15
    season_start: Annotated[int, Field(ge=1, le=12)] = 1
    cameras: tuple[Camera, ...] = ()

    @property
    def zone(self) -> tzinfo:
        return parse_zone(self.timezone)

    @field_validator("timezone")
    @classmethod
    def _check_zone(cls, text: str) -> str:
        parse_zone(text.strip())
        return text.strip()

    @field_validator("shooting_times")
    @classmethod
    def _sort(cls, times: tuple[time, ...]) -> tuple[time, ...]:
        if not times:
            raise ValueError('is empty: give at least one time, such as ["12:00"]')
        return tuple(sorted(set(times)))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("give both latitude and longitude, or neither")
        fetches = any(camera.source.startswith(("http://", "https://")) for camera in self.cameras)
        if fetches and self.slot_tolerance_minutes < 3:
            raise ValueError("slot_tolerance_minutes leaves no time for a snapshot: give 3 or more")
        _refuse_repeats("cameras", (camera.name for camera in self.cameras))
        return self


class Settings(_Table):
    """A workspace's florada.toml."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    gpu_queue: Name = "gpu"
    gpu_pool: Name = "gpu"
    sites: tuple[Site, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        _refuse_repeats("sites", (site.name for site in self.sites))
        return self

    def select(
        self, site: str | None = None, cameras: Sequence[str] = ()
    ) -> list[tuple[Site, Camera]]:
        """The named cameras of the named site, in the file's order. No name means all."""
        sites = _known("site", [site] if site else [], [each.name for each in self.sites])
        pairs = [(s, camera) for s in self.sites if s.name in sites for camera in s.cameras]
        names = _known("camera", cameras, [camera.name for _, camera in pairs])
        return [(s, camera) for s, camera in pairs if camera.name in names]


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f'has {count} {kind} named "{name}": give each its own name')


def _advice_on_key(key: str, keys: list[str]) -> str:
    homes: dict[type[_Table], str] = {
        Settings: "to the top of the file",
        Site: "under [[sites]], above the site's first camera",
        Camera: "under a [[sites.cameras]]",
        ClockCorrection: "under a [[sites.cameras.clock_corrections]]",
    }
    if key in ("cameras", "camera"):
        return ": head each camera with [[sites.cameras]]"
    if re.search("pass|pwd|secret|user|token|_key", key.lower()):
        return f": logins stay out of this file, so {USE_LOGIN}"
    for table, home in homes.items():
        if key in table._keys():
            return f": move it {home}"
    return did_you_mean(key, keys) or f": the keys here are {', '.join(keys)}"


def _known(kind: str, asked: Sequence[str], known: list[str]) -> list[str]:
    names = [as_typed(name) for name in asked]
    for name in names:
        if name not in known:
            listing = ", ".join(f'"{each}"' for each in dict.fromkeys(known)) or "none"
            raise FloradaError(f'There is no {kind} "{name}": {FILE_NAME} has {listing}')
    return names or known


def load(folder: Path) -> Settings:
    """Read a workspace's settings. Relative paths in them start from `folder`."""
    file = folder.absolute() / FILE_NAME
    try:
        text = file.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise FloradaError(f"There is no {FILE_NAME} in {file.parent}: run florada init") from None
    except OSError as error:
        raise FloradaError(f"Cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise FloradaError(f"{file} is not UTF-8 text: save it with the encoding UTF-8") from None
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise FloradaError(f"{FILE_NAME}: {explain_syntax(str(error), text)}") from None
    settings = validate(table, file.parent)
    if not settings.sites:
        raise FloradaError(f"{FILE_NAME} has no site: add [[sites]], with a name and a timezone")
    return settings


def validate(table: Mapping[str, Any], folder: Path) -> Settings:
    """Settings from the contents of a florada.toml that lies in `folder`."""
    try:
        return Settings.model_validate(table, context=folder)
    except ValidationError as error:
        raise FloradaError(f"{FILE_NAME}: {explain_value(error.errors()[0], table)}") from None
