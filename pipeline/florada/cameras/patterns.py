"""A camera's `time_pattern`: strftime codes that say where the time stands in a file's path."""

import re
from datetime import UTC, datetime
from functools import cache

CODES = {
    "Y": r"\d{4}",
    "y": r"\d\d",
    "m": r"1[0-2]|0?[1-9]",
    "b": r"[a-z]{3}",
    "B": r"[a-z]{3,9}",
    "d": r"3[01]|[12]\d|0?[1-9]",
    "j": r"\d{1,3}",
    "H": r"2[0-3]|[01]?\d",
    "I": r"1[0-2]|0?[1-9]",
    "p": r"[ap]m",
    "M": r"[0-5]\d",
    "S": r"[0-5]\d",
    "z": r"Z|[+-]\d\d:?\d\d",
    "s": r"\d{9,10}",
}


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """The regular expression for a pattern. Raises ValueError for one that gives no full time."""
    seen: set[str] = set()

    def translate(match: re.Match[str]) -> str:
        code = match[1]
        if code is None:
            return {"*": ".*?", "?": "."}.get(match[0], re.escape(match[0]))
        if code == "%":
            return "%"
        if code not in CODES:
            raise ValueError(f"has the unknown code %{code}: use %{' %'.join(CODES)}, ? and *")
        group = "?:" if code in seen else f"?P<{code}>"
        seen.add(code)
        return f"({group}{CODES[code]})"

    expression = re.sub(r"%(.?)|.", translate, pattern)
    has_date = seen & set("Yy") and ("j" in seen or ("d" in seen and seen & set("mbB")))
    if "s" not in seen and not (has_date and ("H" in seen or {"I", "p"} <= seen)):
        raise ValueError('needs a year, a month, a day and an hour, such as "%d%m%Y_%H%M"')
    return re.compile(rf"(?<!\d(?=\d)){expression}(?!(?<=\d)\d)", re.IGNORECASE | re.ASCII)


def match_pattern(pattern: str, path: str) -> datetime | None:
    """The last time in `path` that fits the pattern: aware with %z or %s, otherwise naive."""
    for match in reversed(list(compile_pattern(pattern).finditer(path))):
        fields = match.groupdict()
        if "s" in fields:
            return datetime.fromtimestamp(int(fields["s"]), UTC)
        try:
            return datetime.strptime(" ".join(fields.values()).upper(), "%" + " %".join(fields))
        except ValueError:
            continue
    return None
