"""Which cameras wrote a tree of photos, judged from the names alone."""

import glob
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from posixpath import basename, splitext
from unicodedata import normalize

from florada.cameras.archive import matches
from florada.cameras.folder import Folder
from florada.cameras.names import MONTH_NAMES, time_in_path

_DATE = re.compile(
    r"(?<!\d)(?:(?:\d\d[-_.]?){0,2}(?:19[7-9]\d|20\d\d)(?:[-_. t]?\d\d?){0,6}"
    r"|\d\d([-_.]?)(?:0[1-9]|1[0-2])\1(?:[0-2]\d|3[01]))(?!\d)"
    rf"|(?:\d\d?[-_. ]?)?(?<![a-z])(?:{MONTH_NAMES})(?![a-z])(?:[-_. ]?\d\d?(?!\d))?",
    re.IGNORECASE,
)
_CARD = re.compile(
    r"dcim|(?-i:[1-9]\d\d[A-Z_][A-Z\d_]{4})|(sd|card|visit|check|download|batch|week|day)[-_ ]?\d+",
    re.IGNORECASE,
)
_CONTAINER = re.compile(r"jpe?g|snap(shots?)?|images?|photos?|fotos?|pictures?", re.IGNORECASE)
_CHANNEL = re.compile(r"(pic_)?\d{3}")
# What changes between the frames of one camera: why it shot, and a running number.
_VARYING = re.compile(
    r"(?<![a-z])(md|io|sd|hd)?alarm(?![a-z])|(?<![a-z])(schedule|snap(shot)?|timing|motion)(?![a-z])"
    r"|^\d+-$|^[ap]$|(?<=^img.)\d+|(?<=^dsc.)\d+|(?<=^wsct)\d+|(?<=^rcnx)\d+",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"(.*\D)\d{4,}(?: \(\d+\))?")


@dataclass(frozen=True)
class Found:
    name: str
    source: Path
    files: str | None
    """The glob that picks this camera's files, when it shares its folder."""
    roi: Path | None
    count: int
    """Image files."""


def find_cameras(folder: Path) -> list[Found]:
    """The cameras under a folder, each with a name of its own. No file is opened."""
    root = folder.resolve()
    paths = [file.path for file in Folder(root).files() if not file.path.endswith("/")]
    return _named_apart(list(_find(root, paths)), root)


def left_out(folder: Path, cameras: list[Found]) -> list[str]:
    """The pictures under a folder that none of the cameras takes, and the unreadable folders."""
    root = folder.resolve()
    globs = defaultdict(list)
    for camera in cameras:
        globs[camera.source.relative_to(root).parts].append(camera.files)

    def is_taken(path: str) -> bool:
        parts = tuple(path.split("/"))
        return any(
            matches(files, "/".join(parts[depth:]))
            for depth in range(len(parts))
            for files in globs.get(parts[:depth], ())
        )

    paths = (file.path for file in Folder(root).files())
    return [path for path in paths if path.endswith("/") or not is_taken(path)]


def _find(folder: Path, paths: list[str]) -> Iterator[Found]:
    """A subfolder is a camera, or holds some, unless its name only sorts this folder's frames."""
    below = defaultdict(list)
    for path in paths:
        head, _, rest = path.partition("/")
        below[head if rest else ""].append(rest)
    others = _camera_folders([head for head in below if head], folder.name)
    own = [path for path in paths if path.partition("/")[0] not in others]
    if others and not any(_signature(path) or "/" in path for path in own):
        own = []  # A map or a logo beside the cameras' folders.
    found = _cameras_in(folder, own, paths)
    if own and not found:
        # No glob keeps them apart, and one camera too many is safer than two views mixed.
        others = [head for head in below if head]
        found = _cameras_in(folder, [path for path in own if "/" not in path], paths)
    yield from found
    for name in others:
        if "\\x" not in name:
            yield from _find(folder / name, below[name])
        else:  # Not UTF-8, so florada.toml can hold it only as part of a file's path.
            yield _camera(folder, name, f"{glob.escape(name)}/**", len(below[name]))


def _camera_folders(names: list[str], parent: str) -> list[str]:
    undated = {name: _words(_DATE.sub("", name)) for name in names}
    dated = Counter(text for name, text in undated.items() if _DATE.search(name))
    is_series = len(dated) == 1 and dated.total() > 1
    return [
        name
        for name, text in undated.items()
        if not _CARD.fullmatch(name)
        and not (_DATE.search(name) and (is_series or text in ("", "to")))
        and not (re.fullmatch(r"\d\d?", name) and re.fullmatch(r"[\d_-]{4,}", parent))
    ]


def _cameras_in(folder: Path, own: list[str], paths: list[str]) -> list[Found]:
    """The cameras whose source is this folder, or none if no glob keeps them apart."""
    if not own:
        return []
    splits = [groups for groups in (_by_inner_folder(own), _by_name(own)) if len(groups) > 1]
    if len(own) < len(paths):
        splits.append({"": own})
    for groups in splits:
        globs = {key: _glob(key, set(members), paths) for key, members in sorted(groups.items())}
        if all(globs.values()):
            return [_camera(folder, _words(key), globs[key], len(groups[key])) for key in globs]
    return [_camera(folder, "", None, len(own))] if len(own) == len(paths) else []


def _by_inner_folder(paths: list[str]) -> dict[str, list[str]]:
    """For trees such as 2017-03-07/north/, and a Dahua recorder's 2017-03-07/002/jpg/."""
    groups = defaultdict(list)
    for path in paths:
        inner = [
            name
            for name in path.split("/")[1:-1]
            if _CHANNEL.fullmatch(name)
            or (
                re.search(r"[^\W\d_]", _DATE.sub("", name))
                and not (_CARD.fullmatch(name) or _CONTAINER.fullmatch(name))
            )
        ]
        groups[f"*/**/{glob.escape(inner[0])}/**" if inner else ""].append(path)
    # A year's folder holds up to 366 numbered days, which are no channels.
    return {} if "" in groups or _are_numbered_days(groups) else groups


def _are_numbered_days(groups: dict[str, list[str]]) -> bool:
    return all(re.search(r"^\d{4}/\d{3}/", members[0]) for members in groups.values())


def _by_name(paths: list[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    spellings: dict[str, str] = {}
    for path in paths:
        signature = _signature(path)
        groups[spellings.setdefault(signature.lower(), signature)].append(path)
    strays = groups.pop("", [])
    # Names that differ only in a number, with a frame or two each, are one camera counting.
    families = Counter(re.sub(r"\d+", "", key) for key in groups)
    counting = max(families.values(), default=0) > max(2, len(paths) / 3)
    if counting and not _shoot_together(groups):
        return {}
    return {} if len(strays) > len(paths) / 4 else groups


def _shoot_together(groups: dict[str, list[str]]) -> bool:
    times = [time_in_path(members[0]).readings for members in groups.values()]
    return len({readings[0].replace(second=0) for readings in times if readings}) == 1


def _signature(path: str) -> str:
    """A glob for what stays the same in the names that this file's camera writes."""
    stem = splitext(basename(path))[0]
    span = time_in_path(basename(path)).span
    if not span:
        counted = _COUNTED.fullmatch(stem)
        return f"{glob.escape(counted[1])}[0-9][0-9][0-9][0-9]*" if counted else ""
    before, stamp, after = stem[: span[0]], stem[span[0] : span[1]], stem[span[1] :]
    shape = "[0-9]" * (len(stamp[:4]) - len(stamp[:4].lstrip("0123456789"))) + "*"
    label = re.fullmatch(r"[-_ ]+[^\W\d_][^\d()]*\d{0,2}", after)
    if label and not before and not _VARYING.search(after):
        return f"{shape}{glob.escape(after)}.*"
    return _VARYING.sub("*", glob.escape(before)) + shape


def _glob(key: str, members: set[str], paths: list[str]) -> str | None:
    """The plainest glob that takes exactly these files."""
    name = key or "*"
    short = re.sub(r"(?<=.)(?<!\])(\[0-9\])+\*$", "*", name)
    for place in ("", "./", "[0-9]*/**/", "DCIM/**/"):
        for candidate in dict.fromkeys((place + short, place + name)):
            if all(matches(candidate, path) == (path in members) for path in paths):
                return candidate
    return None


def _words(text: str) -> str:
    return " ".join(re.sub(r"\[0-9\]|[*/\[\]]", "", text).split()).strip("-_. ")


def _camera(folder: Path, label: str, files: str | None, count: int) -> Found:
    lists = sorted([*folder.glob("[Rr][Oo][Ii]/[!.]*_roi.csv"), *folder.glob("[!.]*_roi.csv")])
    prefix = f"{label.lower()}_" if label else ""
    roi = next((file for file in lists if file.name.lower().startswith(prefix)), None)
    return Found(label or folder.name, folder, files, roi, count)


def _named_apart(cameras: list[Found], root: Path) -> list[Found]:
    """Cameras of one name take their parent folder's too, and failing that a number."""
    cameras = [replace(camera, name=_own_name(camera, root)) for camera in cameras]
    counts = Counter(camera.name for camera in cameras)
    taken: Counter[str] = Counter()
    named = []
    for camera in cameras:
        name = camera.name
        if counts[name] > 1:
            folders = camera.source.relative_to(root).parts
            name = "-".join(dict.fromkeys([*folders, name]))
        name = _printable(name)
        taken[name] += 1
        named.append(replace(camera, name=name if taken[name] == 1 else f"{name} ({taken[name]})"))
    return named


def _own_name(camera: Found, root: Path) -> str:
    """The camera in north/snap/ is north."""
    folders = [root.name, *camera.source.relative_to(root).parts]
    names = (camera.name, *reversed(folders))
    return next((name for name in names if not _CONTAINER.fullmatch(name)), root.name)


def _printable(name: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in normalize("NFC", name))
    return text.strip() or "camera"
