"""A camera's `time_pattern`: strftime codes that say where the time stands in a file's path."""

import re
from datetime import UTC, datetime
from functools import cache

CODES = {
    "Y": r"(?:19|20)\d\d",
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
    """The regular expression for a pattern. Raises ValueError for one that gives no date."""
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
    if not has_date and "s" not in seen:
        raise ValueError('needs a year, a month (%m) and a day, such as "%d%m%Y_%H%M"')
    if ("I" in seen) != ("p" in seen) or ("M" in seen and not seen & set("HI")):
        raise ValueError("needs a whole hour: %H, or %I with %p")
    return re.compile(rf"(?<!\d(?=\d)){expression}(?!(?<=\d)\d)", re.IGNORECASE | re.ASCII)


def match_pattern(pattern: str, path: str) -> datetime | None:
    """The last time in `path` that fits the pattern: aware with %z or %s, otherwise naive.

    A pattern with no hour gives noon.
    """
    for match in reversed(list(compile_pattern(pattern).finditer(path))):
        fields = match.groupdict()
        if "s" in fields:
            return datetime.fromtimestamp(int(fields["s"]), UTC)
        if not fields.keys() & set("HI"):
            fields["H"] = "12"
        try:
            return datetime.strptime(" ".join(fields.values()).upper(), "%" + " %".join(fields))
        except ValueError:
            continue
    return None
