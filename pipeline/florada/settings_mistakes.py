"""What the TOML parser and pydantic say of florada.toml, as one line with the place and the fix."""

import re
from collections.abc import Mapping
from typing import Any

from florada.settings_values import CONTROL, USE_SLASHES


def explain_syntax(reason: str, text: str) -> str:
    """Never quotes a value, which may be a password."""
    lines = text.rstrip().split("\n")
    at = re.search(r"\(at line (\d+)", reason)
    number = min(int(at[1]), len(lines)) if at else len(lines)
    line = lines[number - 1]
    key = re.match(r"\s*(\w+)\s*=", line)
    fixes = {
        r"[\u201c\u201d\u2018\u2019]": 'use straight quotes (") in place of curly ones',
        r"\u00a0": "retype the line, which holds a no-break space",
        r'"[^"]*\\': USE_SLASHES,
        r"=\s*-?\d+,\d": "write a number with a decimal point, such as 52.5",
        r"=\s*\d{4}-\d\d-\d\d": "write a date as 2017-03-07 or 2017-03-07T08:00:00",
        r"^\s*\[": "head each site with [[sites]], and each camera with [[sites.cameras]]",
        "": 'write key = value, with text in quotes, such as name = "north"',
    }
    fix = next(fix for pattern, fix in fixes.items() if re.search(pattern, line))
    if key and "overwrite" in reason:
        fix = "the key is given twice: remove one, or start the next camera with [[sites.cameras]]"
    return f"line {number}{f' ({key[1]})' if key else ''} is not valid TOML: {fix}"


def explain_value(error: Mapping[str, Any], table: Any) -> str:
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
    message = ": ".join(filter(None, [", ".join(places), f"{key} {problem}".strip()]))
    return CONTROL.sub(" ", message)
