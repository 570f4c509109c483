"""A source that keeps its files, and which of those files are frames."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from unicodedata import normalize

# The last four cannot be measured. They are listed so that they are rejected with a reason.
_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif", ".avif", ".bmp")
_NOT_A_FRAME = re.compile(
    r"^[.~]|^lastsnap\.|\.(part|partial|filepart|tmp|temp|uploading)\.\w+$"
    r"|_ir_\d{4}_\d\d_\d\d_\d{6}\."  # PhenoCam's infrared twin
    r"|_[a-z]{2}_\d{4}_\d\d\.tif$"  # PhenoCam's region mask
)
_NOT_FOR_FRAMES = re.compile(
    r"\..*|[$#@]recycle(\.bin)?|recycle[rd]|@eadir|@recently-snapshot|#snapshot|__macosx"
    r"|lost\+found|system volume information|rois?|masks|previews|thumb(s|nails)"
)


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: str
    """Relative to the source, with forward slashes, and always valid UTF-8."""
    size: int
    """Bytes."""
    modified: datetime
    """Aware, in UTC."""


class Archive(ABC):
    """A folder or a bucket. It is only read, and every fault is a FloradaError."""

    @abstractmethod
    def files(self) -> Iterator[SourceFile]:
        """Every frame's file, in a stable order, without opening any.

        A subfolder that cannot be listed comes as a path that ends in a slash, whose `read` gives
        the reason: so it is reported like any bad file, and stops no other.
        """

    @abstractmethod
    def stat(self, path: str) -> SourceFile | None:
        """The file as it is now, or None if it has gone."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """The whole file, from any thread. One that is too large raises BadImage, unread."""


def is_frame(name: str) -> bool:
    name = name.lower()
    return name.endswith(_SUFFIXES) and not _NOT_A_FRAME.search(name)


def may_hold_frames(folder_name: str) -> bool:
    return not _NOT_FOR_FRAMES.fullmatch(folder_name.lower())


def matches(glob: str | None, path: str) -> bool:
    """Whether a camera's `files` takes a path, in any letter case.

    A glob with no slash fits the file's name at any depth. Any other fits the whole path, where
    `**` stands for any folders.
    """
    if glob is None:
        return True
    wanted, parts = (normalize("NFC", text.lower()).split("/") for text in (glob, path))
    if len(wanted) == 1:
        return fnmatchcase(parts[-1], wanted[0])
    return _fits([part or "**" for part in wanted if part != "."], parts)


def _fits(wanted: list[str], parts: list[str]) -> bool:
    if not wanted or not parts:
        return not wanted and not parts
    if wanted[0] == "**":
        return len(wanted) == 1 or any(_fits(wanted[1:], parts[at:]) for at in range(len(parts)))
    return fnmatchcase(parts[0], wanted[0]) and _fits(wanted[1:], parts[1:])
