"""florada.toml, typed. Every mistake in it becomes one line that names the key and the fix."""

import os
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from florada.cameras.patterns import compile_pattern
from florada.errors import FloradaError

FILE_NAME = "florada.toml"
SHOOTING_TIMES = (*(time(hour) for hour in range(8, 18)), time(17, 30))
CAMERA_LOGIN = "FLORADA_CAMERA_LOGIN"
BUCKET_LOGIN = "FLORADA_BUCKET_LOGIN"

_USE_LOGIN = f"set {CAMERA_LOGIN}=user:password in the environment ({BUCKET_LOGIN} for a bucket)"
_USE_SLASHES = "write a path with forward slashes, as backslashes in double quotes are escapes"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LOGIN_BEFORE_HOST = re.compile(r"\w+://[^/]*(@|:.*@)|[^/\\:]+:[^/\\]*@")
_PASSWORD_IN_QUERY = re.compile(
    r"(passw(or)?d|pwd|psw|loginpass?|secret|token|signature|api_?key|\b(pass|pw|key|auth))"
    r"=(?!\{password\}|&|$)",
    re.IGNORECASE,
)


def _name(text: str) -> str:
    if not text.strip() or _CONTROL.search(text):
        raise ValueError("must be one line of printable text")
    return _as_typed(text)


def _as_typed(name: str) -> str:
    """Names that look the same are the same, however an editor encodes accents and spaces."""
    return unicodedata.normalize("NFC", name).replace("\u00a0", " ").strip()


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError("must be a path, in quotes")
    text = str(value)
    folder = Path(info.context or "")
    if not os.path.lexists(folder / text):
        if _CONTROL.search(text):
            raise ValueError(f"holds a control character: {_USE_SLASHES}")
        if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|\\", text):
            raise ValueError("is a Windows path: write where it is mounted here, such as /mnt/d/x")
        text = text.replace("\\", "/")
        # A Mac writes an accent as a character of its own, and the disk may have it either way.
        spellings = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
        text = next((each for each in spellings if os.path.lexists(folder / each)), text)
    try:
        return folder / Path(text).expanduser()
    except RuntimeError:
        raise ValueError("starts with ~ and an unknown user: write ~/ for your home") from None


def _source(value: object, info: ValidationInfo) -> str:
    text = str(value).strip()
    if _LOGIN_BEFORE_HOST.match(text):
        raise ValueError(f"holds a login: take it out, and {_USE_LOGIN}")
    scheme, is_address, rest = text.partition("://")
    if (is_address or "?" in text) and _PASSWORD_IN_QUERY.search(text):
        raise ValueError(f"holds a password: write {{password}} in its place, and {_USE_LOGIN}")
    if not is_address:
        return str(_path(value, info))
    if scheme.lower() not in ("s3", "http", "https") or not re.match(r"[^/?#\s]", rest):
        raise ValueError(
            "must be a folder, s3://bucket/prefix or an http(s) snapshot address: "
            "for FTP or a network share, give the folder where its files lie on this machine"
        )
    if (port := re.match(r"(?:\[.*?\]|[^/?#\[]*):(\d+)", rest)) and int(port[1]) > 65535:
        raise ValueError("has a port above 65535: correct the number after the colon")
    return f"{scheme.lower()}://{rest}"


def _variable(text: str) -> str:
    if not re.fullmatch(r"FLORADA_\w+", text, re.ASCII):
        raise ValueError(
            'must name an environment variable, such as "FLORADA_NORTH_LOGIN", '
            "that holds user:password"
        )
    return text


def _pattern(text: str) -> str:
    compile_pattern(text)
    return text


def _time_of_day(value: object) -> time:
    if match := re.fullmatch(r"([01]?\d|2[0-3])[:h.]([0-5]\d)(:00)?", str(value).strip()):
        return time(int(match[1]), int(match[2]))
    raise ValueError(f'has {value}: write 24-hour times in quotes, such as "08:00" and "17:30"')


def _reading(value: object) -> datetime:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?", str(value)):
        raise ValueError(f"is {value}: write 2017-03-07 or 2017-03-07T08:00:00, with no zone")
    try:
        return datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError(f"is {value}, which no calendar has: write year-month-day") from None


def _last_reading(value: object) -> datetime:
    """A date alone includes the whole of that day."""
    reading = _reading(value)
    return reading if ":" in str(value) else datetime.combine(reading, time.max)


def _exact_reading(value: object) -> datetime:
    if isinstance(value, str | date) and ":" not in str(value):
        raise ValueError("needs the time of day too, such as 2017-03-07T08:00:00")
    return _reading(value)


@cache
def parse_zone(text: str) -> tzinfo:
    if match := re.fullmatch(r"([+-])(0\d|1[0-4]):([0-5]\d)", text):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3]))
        return timezone(-offset if match[1] == "-" else offset)
    try:
        return ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        zones = sorted(available_timezones())
        cities = [zone for zone in zones if zone.lower().endswith(f"/{text.lower()}")]
        raise ValueError(
            f'is "{text}", which is no time zone: write a name such as "America/Sao_Paulo" '
            f'or an offset such as "-03:00"{_did_you_mean(cities[0] if cities else text, zones)}'
        ) from None


def _did_you_mean(word: str, known: Iterable[str]) -> str:
    spellings = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), spellings, n=1, cutoff=0.7) or [
        name for name in spellings if len(word) > 2 and name.startswith(word.lower())
    ]
    return f'; did you mean "{spellings[close[0]]}"?' if close else ""


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f'has {count} {kind} named "{name}": give each its own name')


Name = Annotated[str, AfterValidator(_name)]
File = Annotated[Path, BeforeValidator(_path)]
Number = Annotated[float, Field(allow_inf_nan=False)]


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

    first: Annotated[datetime, BeforeValidator(_reading)] = Field(datetime.min, alias="from")
    last: Annotated[datetime, BeforeValidator(_last_reading)] = Field(datetime.max, alias="to")
    shift_hours: Annotated[Number, Field(ge=-1e6, le=1e6)] | None = None
    clock_read: Annotated[datetime, BeforeValidator(_exact_reading)] | None = None
    really_was: Annotated[datetime, BeforeValidator(_exact_reading)] | None = None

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
    source: Annotated[str, BeforeValidator(_source)]
    files: Annotated[str, Field(min_length=1)] | None = None
    login: Annotated[str, AfterValidator(_variable)] | None = None
    depression: Annotated[Number, Field(ge=-90, le=90)] | None = None
    azimuth: Annotated[Number, Field(ge=0, le=360)] | None = None
    roi: File | None = None
    reference: File | None = None
    flower_size: Annotated[Number, Field(gt=0)] | None = None
    model: Name | None = None
    time_from: Literal["auto", "name", "exif", "modified"] = "auto"
    time_pattern: Annotated[str, AfterValidator(_pattern)] | None = None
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
    shooting_times: tuple[Annotated[time, BeforeValidator(_time_of_day)], ...] = SHOOTING_TIMES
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


def _known(kind: str, asked: Sequence[str], known: list[str]) -> list[str]:
    names = [_as_typed(name) for name in asked]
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
        raise FloradaError(f"{FILE_NAME}: {_explain_syntax(str(error), text)}") from None
    settings = validate(table, file.parent)
    if not settings.sites:
        raise FloradaError(f"{FILE_NAME} has no site: add [[sites]], with a name and a timezone")
    return settings


def validate(table: Mapping[str, Any], folder: Path) -> Settings:
    """Settings from the contents of a florada.toml that lies in `folder`."""
    try:
        return Settings.model_validate(table, context=folder)
    except ValidationError as error:
        message = f"{FILE_NAME}: {_explain_value(error.errors()[0], table)}"
        raise FloradaError(_CONTROL.sub(" ", message)) from None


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
        return f": logins stay out of this file, so {_USE_LOGIN}"
    for table, home in homes.items():
        if key in table._keys():
            return f": move it {home}"
    return _did_you_mean(key, keys) or f": the keys here are {', '.join(keys)}"


def _explain_syntax(reason: str, text: str) -> str:
    """Never quotes a value, which may be a password."""
    lines = text.rstrip().split("\n")
    at = re.search(r"\(at line (\d+)", reason)
    number = min(int(at[1]), len(lines)) if at else len(lines)
    line = lines[number - 1]
    key = re.match(r"\s*(\w+)\s*=", line)
    fixes = {
        r"[\u201c\u201d\u2018\u2019]": 'use straight quotes (") in place of curly ones',
        r"\u00a0": "retype the line, which holds a no-break space",
        r'"[^"]*\\': _USE_SLASHES,
        r"=\s*-?\d+,\d": "write a number with a decimal point, such as 52.5",
        r"=\s*\d{4}-\d\d-\d\d": "write a date as 2017-03-07 or 2017-03-07T08:00:00",
        r"^\s*\[": "head each site with [[sites]], and each camera with [[sites.cameras]]",
        "": 'write key = value, with text in quotes, such as name = "north"',
    }
    fix = next(fix for pattern, fix in fixes.items() if re.search(pattern, line))
    if key and "overwrite" in reason:
        fix = "the key is given twice: remove one, or start the next camera with [[sites.cameras]]"
    return f"line {number}{f' ({key[1]})' if key else ''} is not valid TOML: {fix}"


def _explain_value(error: Mapping[str, Any], table: Any) -> str:
    kinds = {"sites": "site", "cameras": "camera", "clock_corrections": "clock correction"}
    places, headers, path = [], [], list(error["loc"])
    while len(path) > 1 and path[0] in kinds:
        key, index, *path = path
        table = table[key][index]
        name = table.get("name") if isinstance(table, Mapping) else None
        places.append(f'{kinds[key]} "{name}"' if name else f"{kinds[key]} {index + 1}")
        headers.append(key)
    key = path[0] if path else ""
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        example = {"name": "hillside", "timezone": "America/Sao_Paulo", "source": "photos/north"}
        problem = f'is missing: add a line such as {key} = "{example[key]}"'
    elif key in kinds or error["type"] == "model_type":
        header = ".".join(filter(None, [*headers, key]))
        problem = f"must be written under [[{header}]], with double brackets"
    elif error["type"] == "tuple_type":
        problem = 'must be a list, such as ["08:00", "12:00"]'
    else:
        problem = re.sub(r"^\w+ should", "must", error["msg"]).split(", unable")[0]
    return ": ".join(filter(None, [", ".join(places), f"{key} {problem}".strip()]))
