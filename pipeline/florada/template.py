"""The commented florada.toml that a new workspace starts with."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import tomli_w

from florada.errors import FloradaError
from florada.settings import SHOOTING_TIMES, Site, validate
from florada.settings_values import CAMERA_LOGIN

_HEAD = """\
# Florada's settings. Run `florada check` after a change. Relative paths start from this folder.
# Passwords stay out of this file.

# device = "auto"  # or "cpu", "cuda"
"""
_DEFAULT = {name: field.default for name, field in Site.model_fields.items()}
_SITE_EXAMPLES: dict[str, tuple[object, str]] = {
    "latitude": (25.0, "with longitude, gives the sun's elevation"),
    "longitude": (98.9, "west and south are negative"),
    "shooting_times": ([f"{slot:%H:%M}" for slot in SHOOTING_TIMES], ""),
    "days_to_ripeness": (_DEFAULT["days_to_ripeness"], "arabica; robusta takes longer"),
    "season_start": (_DEFAULT["season_start"], "the month in which a flowering season begins"),
}
_CAMERA_EXAMPLES: dict[str, tuple[object, str]] = {
    "depression": (52.5, "degrees below the horizon"),
    "azimuth": (0, "degrees clockwise from north"),
    "roi": ("north.png", "white is measured; or a PhenoCam *_roi.csv list"),
    "date_order": ("dmy", "for names such as 07-03-2017"),
    "time_pattern": ("%Y%j_%H%M", "for names that Florada cannot read by itself"),
}
_NOTES = {
    "timezone": 'of the cameras\' clocks; "-03:00" for clocks that ignore daylight saving',
    "source": "a folder, s3://bucket/prefix, or an http(s) snapshot address",
}
_FIRST_CAMERA = """\
# One entry for each fixed view. Remove the # signs to add the first.
# [[sites.cameras]]
# name = "north"
# source = "photos/north"  # {source}
""".format_map(_NOTES)
_TAIL = f"""\
# A camera whose clock was wrong takes a correction, below its other lines:
# [[sites.cameras.clock_corrections]]
# from = 2017-03-10  # the dates that the wrong clock showed
# to = 2017-03-16
# shift_hours = -12

# A snapshot address takes its login from the variable {CAMERA_LOGIN}=user:password.
"""


def settings_text(
    site: str, timezone: str, cameras: Sequence[Mapping[str, object]], **site_keys: object
) -> str:
    """A florada.toml for one site. Values of None are left out; a bad one raises FloradaError."""
    site_table = _plain({"name": site, "timezone": timezone, **site_keys})
    camera_tables = [_plain(camera) for camera in cameras]
    validate({"sites": [{**site_table, "cameras": camera_tables}]}, Path())
    parts = [_HEAD, f"[[sites]]\n{_lines(site_table, _NOTES)}{_hints(site_table, _SITE_EXAMPLES)}"]
    for number, camera in enumerate(camera_tables):
        text = _lines(camera, {} if number else _NOTES)
        parts.append(
            f"[[sites.cameras]]\n{text}{'' if number else _hints(camera, _CAMERA_EXAMPLES)}"
        )
    if not cameras:
        parts.append(_FIRST_CAMERA + _hints({}, _CAMERA_EXAMPLES))
    return "\n".join([*parts, _TAIL])


def _plain(table: Mapping[str, object]) -> dict[str, object]:
    plain = {
        key: str(value) if isinstance(value, Path) else value
        for key, value in table.items()
        if value is not None
    }
    for value in plain.values():
        if isinstance(value, str) and any("\ud800" <= letter <= "\udfff" for letter in value):
            raise FloradaError(f"{value!a} is not UTF-8, as florada.toml must be: rename it")
    return plain


def _lines(table: Mapping[str, object], notes: Mapping[str, str]) -> str:
    return "".join(_line(key, value, notes.get(key, "")) for key, value in table.items())


def _hints(table: Mapping[str, object], examples: Mapping[str, tuple[object, str]]) -> str:
    return "".join(f"# {_line(key, *examples[key])}" for key in examples if key not in table)


def _line(key: str, value: object, note: str) -> str:
    return f"{key} = {_inline(value)}{f'  # {note}' if note else ''}\n"


def _inline(value: object) -> str:
    """On one line, where tomli_w would spread a list or start a table."""
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{key} = {_inline(item)}' for key, item in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").removesuffix("\n")
