"""The kinds of value in florada.toml, as people type them. A bad one's error says what to write."""

import os
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from florada.cameras.patterns import compile_pattern

CAMERA_LOGIN = "FLORADA_CAMERA_LOGIN"
BUCKET_LOGIN = "FLORADA_BUCKET_LOGIN"

USE_LOGIN = f"set {CAMERA_LOGIN}=user:password in the environment ({BUCKET_LOGIN} for a bucket)"
USE_SLASHES = "write a path with forward slashes, as backslashes in double quotes are escapes"
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LOGIN_BEFORE_HOST = re.compile(r"\w+://[^/]*(@|:.*@)|[^/\\:]+:[^/\\]*@")
_PASSWORD_IN_QUERY = re.compile(
    r"(passw(or)?d|pwd|psw|loginpass?|secret|token|signature|api_?key|\b(pass|pw|key|auth))"
    r"=(?!\{password\}|&|$)",
    re.IGNORECASE,
)


def _name(text: str) -> str:
    if not text.strip() or CONTROL.search(text):
        raise ValueError("must be one line of printable text")
    return as_typed(text)


def as_typed(name: str) -> str:
    """Names that look the same are the same, however an editor encodes accents and spaces."""
    return unicodedata.normalize("NFC", name).replace("\u00a0", " ").strip()


def spelled_on_disk(folder: Path, typed: str) -> str:
    """A path as typed on Windows, or on a Mac, which writes an accent as a character of its own."""
    path = typed.replace("\\", "/")
    spellings = (path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD")))
    return next((each for each in spellings if os.path.lexists(folder / each)), path)


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError("must be a path, in quotes")
    text = str(value)
    folder = Path(info.context or "")
    if not os.path.lexists(folder / text):
        if CONTROL.search(text):
            raise ValueError(f"holds a control character: {USE_SLASHES}")
        if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|\\", text):
            raise ValueError("is a Windows path: write where it is mounted here, such as /mnt/d/x")
        text = spelled_on_disk(folder, text)
    try:
        return folder / Path(text).expanduser()
    except RuntimeError:
        raise ValueError("starts with ~ and an unknown user: write ~/ for your home") from None


def _source(value: object, info: ValidationInfo) -> str:
    text = str(value).strip()
    if _LOGIN_BEFORE_HOST.match(text):
        raise ValueError(f"holds a login: take it out, and {USE_LOGIN}")
    scheme, is_address, rest = text.partition("://")
    if (is_address or "?" in text) and _PASSWORD_IN_QUERY.search(text):
        raise ValueError(f"holds a password: write {{password}} in its place, and {USE_LOGIN}")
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
            f'or an offset such as "-03:00"{did_you_mean(cities[0] if cities else text, zones)}'
        ) from None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    spellings = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), spellings, n=1, cutoff=0.7) or [
        name for name in spellings if len(word) > 2 and name.startswith(word.lower())
    ]
    return f'; did you mean "{spellings[close[0]]}"?' if close else ""


Name = Annotated[str, AfterValidator(_name)]
File = Annotated[Path, BeforeValidator(_path)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Source = Annotated[str, BeforeValidator(_source)]
Variable = Annotated[str, AfterValidator(_variable)]
TimePattern = Annotated[str, AfterValidator(_pattern)]
TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]
FirstReading = Annotated[datetime, BeforeValidator(_reading)]
LastReading = Annotated[datetime, BeforeValidator(_last_reading)]
ExactReading = Annotated[datetime, BeforeValidator(_exact_reading)]
