"""Times in the names that cameras give their files and folders."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from functools import cache
from posixpath import split, splitext

MONTH_NAMES = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    "sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_MONTHS = [name[:3] for name in MONTH_NAMES.split("|")]

_YEAR = r"(?P<y>19[7-9]\d|20\d\d)"
_WORD = rf"(?<![a-z])(?P<m>{MONTH_NAMES})"
_YEAR_FIRST = (
    rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)",
    rf"{_YEAR}(?P<gap>[-_.: ])(?P<m>\d\d?)(?P=gap)(?P<d>\d\d?)(?!\d)",
    rf"{_YEAR}[-_. ]?{_WORD}[-_. ]?(?P<d>\d\d?)(?!\d)",
    rf"{_YEAR}年(?P<m>\d\d?)月(?P<d>\d\d?)日",
)
_MONTH_IN_WORDS = (
    rf"(?P<d>\d\d?)[-_. ]?{_WORD}[-_. ]?{_YEAR}",
    rf"{_WORD}[-_. ]?(?P<d>\d\d?),?[-_. ]{_YEAR}",
)
_YEAR_LAST = (
    rf"(?P<a>\d\d)(?P<b>\d\d){_YEAR}",
    rf"(?P<a>\d\d?)(?P<gap>[-_. ])(?P<b>\d\d?)(?P=gap){_YEAR}(?!\d)",
)
_SHORT_YEAR = (r"(?P<a>\d\d)(?P<gap>[-_.]?)(?P<b>\d\d)(?P=gap)(?P<c>\d\d)",)
# Twelve digits in a row may hold a long year and no seconds, or a short year and seconds.
_TWELVE_DIGITS = (r"(?P<a>\d\d)(?P<b>\d\d)(?P<c>\d\d)(?=\d{6}(?!\d))",)
_FULL_YEAR = _YEAR_FIRST + _MONTH_IN_WORDS + _YEAR_LAST
_OVER_FOLDERS = (
    rf"{_YEAR}(?:/|[-_]?(?=\w+/))(?P<m>\d\d|\d(?!\d)|{MONTH_NAMES})[-_/]?(?P<d>\d\d|(?<!\d)\d)(?!\d)",
)
# These two write the year in two digits, always first, and hundredths of a second.
_AXIS = (r"(?P<y>\d\d)-(?P<m>\d\d)-(?P<d>\d\d)(?=_\d\d-\d\d-\d\d-\d\d(?!\d))",)
_HISILICON = (r"(?<=^[pa])(?P<y>\d\d)(?P<m>\d\d)(?P<d>\d\d)(?=\d{8}$)",)

_HOUR = r"(?P<H>[01]\d|2[0-3]|(?<!\d)\d(?!\d))"
_HALF = r"(?:[-_ \u202f]?(?P<half>[ap])\.?m(?![a-z\d]))?"
_TO_THE_SECOND = (
    rf"{_HOUR}(?P<mark>[-_.: ]?|h)(?P<M>[0-5]\d)(?:(?P=mark)|m)(?P<S>[0-5]\d)"
    rf"(?:\d{{3}}|\.\d+|s)?(?!\d){_HALF}"
)
# Not plot 1_12, a size of 1920x1080, or a channel's number in front of the real time.
_NO_TIME_FOLLOWS = r"(?!(?:[-_.:]\d\d){2}(?!\d)|[-_ ]\d{6}(?!\d)|(?<=_\d\d)[-.:]\d\d(?!\d))"
_TO_THE_MINUTE = rf"(?!\d_){_HOUR}(?P<mark>[-_.:h]?)(?P<M>[0-5]\d)(?!x?\d){_NO_TIME_FOLLOWS}{_HALF}"
_TO_THE_MARKED_MINUTE = rf"(?<=\D)(?=\d\d?\D){_TO_THE_MINUTE}"
_TO_THE_HUNDREDTH = r"(?P<H>[01]\d|2[0-3])(?P<M>[0-5]\d)(?P<S>[0-5]\d)\d\d$"
_BETWEEN = r"(?P<between>[-_., ]{0,3}|[-_ ]?t|[_ ]at[_ ])"
_ZONE = (
    r"(?:(?P<utc>z|[_ ]?utc)(?![a-z\d+-])|(?P<offset>[+-](?:0\d|1[0-4])[:_]?(?:00|30|45))(?!\d))?"
)

# Dates with the times that may follow them. A form hides the accidental matches of later ones.
_Forms = list[tuple[tuple[str, ...], tuple[str, ...]]]
_SURE_FORMS: _Forms = [
    (_HISILICON, (_TO_THE_HUNDREDTH,)),
    (_YEAR_FIRST, (_TO_THE_SECOND,)),
    (_FULL_YEAR + _TWELVE_DIGITS, (_TO_THE_SECOND, _TO_THE_MINUTE)),
    (_AXIS, (_TO_THE_SECOND,)),
]
_SHORT_FORMS: _Forms = [(_SHORT_YEAR, (_TO_THE_SECOND,)), (_SHORT_YEAR, (_TO_THE_MARKED_MINUTE,))]

_IP_ADDRESS = re.compile(r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)")
# 0001 and 000123 count files far more often than they tell a time just after midnight.
_COUNTER = re.compile(r"(?:^|[-_ ])00(?!00|15|30|45)\d\d$|^00(?!0000)\d{4}$")
_DAHUA_TIME = re.compile(r"/([01]\d|2[0-3])/([0-5]\d)[/.]([0-5]\d)(?:\[[^/]*)?$")


@dataclass(frozen=True)
class NamedTime:
    """What a path says of its time."""

    readings: tuple[datetime, ...] = ()
    """Every way to read it; each is naive unless the name gives a zone."""
    settled_by: str | None = None
    """The setting needed, when no single reading can be trusted."""
    from_folders: bool = False
    """The date stands in the folders, not in the file's own name."""
    span: tuple[int, int] | None = None
    """Where date and time stand in the file's name, when they stand there together."""


def time_in_path(path: str, order: str | None = None) -> NamedTime:
    """Read a relative POSIX path. `order` is ymd, dmy or mdy, for dates that do not show theirs."""
    folders, name = split(splitext(path)[0])
    name = _IP_ADDRESS.sub(lambda address: "#" * len(address[0]), name)
    found = _together(name, order, _SURE_FORMS)
    if not found and not _dates(_FULL_YEAR, name):
        found = _together(name, order, _SHORT_FORMS)
    return found or _apart(folders, name, order) or NamedTime()


def _together(name: str, order: str | None, forms: _Forms) -> NamedTime | None:
    """A date and a time side by side."""
    for dates, times in forms:
        matches = [match for form in dates for match in _stamps(form, times, name)]
        if found := _choose([(match, match) for match in matches], order):
            return found
    return None


def _apart(folders: str, name: str, order: str | None) -> NamedTime | None:
    """A date in the name or in the nearest folders, and a time of day elsewhere."""
    if days := _dates(_FULL_YEAR, name):
        pairs = [(day, clock) for day in days for clock in _clocks(_without(day))]
        return _choose(pairs, order, together=False)
    path = f"{folders}/{name}"
    days = _dates(_FULL_YEAR + _OVER_FOLDERS, folders)
    nearest = [day for day in days if "/" not in folders[day.end() : max(d.end() for d in days)]]
    if dahua := _DAHUA_TIME.search(path):
        name = "-".join(dahua.groups())
        nearest = [day for day in nearest if day.end() <= dahua.start()]
    pairs = [(day, clock) for day in nearest for clock in _clocks(name)]
    if not days:
        stamps = _stamps(_OVER_FOLDERS[0], (_TO_THE_SECOND, _TO_THE_MINUTE), path)
        pairs = [(stamp, stamp) for stamp in stamps if stamp.end() > len(folders)]
    return _choose(pairs, order, together=False, from_folders=True)


def _choose(
    pairs: list[tuple[re.Match[str], re.Match[str]]],
    order: str | None,
    together: bool = True,
    from_folders: bool = False,
) -> NamedTime | None:
    options = [
        (its_order, datetime.combine(day, clock), day_match)
        for day_match, clock_match in pairs
        if (clock := _clock(clock_match))
        for its_order, day in _days(day_match)
    ]
    if not options:
        return None
    # A date that shows its own order needs no setting; any other must fit the one that is set.
    options = [option for option in options if option[0] == order] or [
        option for option in options if not order or "a" not in option[2].re.groupindex
    ]
    if not options:
        return NamedTime(settled_by="date_order")
    readings = tuple(dict.fromkeys(reading for _, reading, _ in options))
    match = options[0][2]
    settled_by = None
    if len(readings) > len({option[0] for option in options}):
        settled_by = "time_pattern"
    elif len(readings) > 1 or ("c" in match.re.groupindex and not order):
        settled_by = "date_order"
    return NamedTime(readings, settled_by, from_folders, match.span() if together else None)


@cache
def _compiled(expression: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\d(?=\d)){expression}", re.IGNORECASE | re.ASCII)


def _overlapping(expression: str, text: str) -> Iterator[re.Match[str]]:
    start = 0
    while match := _compiled(expression).search(text, start):
        yield match
        start = match.start() + 1


def _stamps(day: str, clocks: tuple[str, ...], text: str) -> list[re.Match[str]]:
    """Each place where the date's form is followed by a time, read as fully as it can be."""
    fullest: dict[int, re.Match[str]] = {}
    for clock in clocks:
        for match in _overlapping(day + _BETWEEN + clock + _ZONE, text):
            fullest.setdefault(match.start(), match)
    return list(fullest.values())


def _dates(forms: tuple[str, ...], text: str) -> list[re.Match[str]]:
    return [day for form in forms for day in _overlapping(form + r"(?!\d)", text) if _days(day)]


def _without(match: re.Match[str]) -> str:
    return f"{match.string[: match.start()]}#{match.string[match.end() :]}"


def _clocks(name: str) -> list[re.Match[str]]:
    """A time of day on its own. Without marks or seconds it must be the whole name."""
    marked = [match for match in _overlapping(_TO_THE_SECOND, name) if match["mark"]]
    bare = name.partition("[")[0].strip("#-_ ")
    whole = [_compiled(form).fullmatch(bare) for form in (_TO_THE_SECOND, _TO_THE_MINUTE)]
    return marked or [match for match in whole if match]


def _days(match: re.Match[str]) -> list[tuple[str, date]]:
    """Each real date that a match could mean, with the order that gives it."""
    field = match.groupdict()
    if "c" in field:
        a, b, c = field["a"], field["b"], field["c"]
        ways = {"ymd": (a, b, c), "dmy": (c, b, a), "mdy": (c, a, b)}
    elif "a" in field:
        a, b, year = field["a"], field["b"], field["y"]
        ways = {"dmy": (year, b, a), "mdy": (year, a, b)}
    else:
        ways = {"ymd": (field["y"], field["m"], field["d"])}
    days = []
    for order, (year, month, day) in ways.items():
        century = 0 if len(year) == 4 else 1900 if int(year) >= 70 else 2000
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        with suppress(ValueError):
            days.append((order, date(century + int(year), number, int(day))))
    return days


def _clock(match: re.Match[str]) -> time | None:
    field = match.groupdict()
    hour, minute, second = (int(field.get(key) or 0) for key in "HMS")
    if _COUNTER.search(match[0]):
        return None
    if field.get("half") and 1 <= hour <= 12:
        hour = hour % 12 + (12 if field["half"].lower() == "p" else 0)
    zone: tzinfo | None = UTC if field.get("utc") else None
    # Outside ISO 8601, "-0300" may as well be a counter.
    if (offset := field.get("offset")) and (offset[0] == "+" or field["between"] in ("T", "t")):
        zone = datetime.strptime(offset.replace("_", ":"), "%z").tzinfo
    return time(hour, minute, second, tzinfo=zone)
