"""Frames in a folder: an FTP drop, a share or a memory card."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path

from florada.cameras.archive import Archive, SourceFile, is_frame, matches, may_hold_frames
from florada.errors import FloradaError
from florada.vision.header import check_size

_NEVER = datetime.fromtimestamp(0, UTC)
_LATEST = datetime(9000, 1, 1, tzinfo=UTC).timestamp()
"""A Windows share can date a file in the year 30828, which no datetime holds."""


class Folder(Archive):
    def __init__(self, root: Path, glob: str | None = None, mask: Path | None = None) -> None:
        """`mask` is the camera's region, which is no frame even when it lies among them."""
        self.root = root
        self.glob = glob
        self.mask = mask and mask.resolve()

    def files(self) -> Iterator[SourceFile]:
        try:
            entries = _entries(self.root)
        except OSError as error:
            raise self._unreadable(error) from None
        return self._walk(entries, "", [self.root.resolve()])

    def stat(self, path: str) -> SourceFile | None:
        try:
            file = _describe(path, (self.root / on_disk(path)).stat())
        except (FileNotFoundError, NotADirectoryError) as error:
            if self.root.is_dir():
                return None
            raise self._unreadable(error) from None
        except OSError as error:
            raise self._unreadable(error, path) from None
        return SourceFile(path, 0, _NEVER) if path.endswith("/") else file

    def read(self, path: str) -> bytes:
        try:
            if path.endswith("/"):
                _entries(self.root / on_disk(path))
            with (self.root / on_disk(path)).open("rb") as file:
                check_size(os.fstat(file.fileno()).st_size)
                return file.read()
        except OSError as error:
            raise self._unreadable(error, path) from None

    def _walk(
        self, entries: list[os.DirEntry[str]], prefix: str, trees: list[Path]
    ) -> Iterator[SourceFile]:
        for entry in entries:
            path = prefix + as_text(entry.name)
            is_folder = False
            try:
                if is_folder := entry.is_dir():
                    if may_hold_frames(entry.name) and _leads_somewhere_new(entry, trees):
                        yield from self._walk(_entries(Path(entry)), f"{path}/", trees)
                elif self._wants(entry, path) and not _repeats_a_frame(entry, trees):
                    yield _describe(path, entry.stat())
            except FileNotFoundError:
                continue  # Renamed or removed since the listing, as uploads are.
            except OSError:
                if is_folder or is_frame(entry.name):
                    yield SourceFile(path + "/" * is_folder, 0, _NEVER)

    def _wants(self, entry: os.DirEntry[str], path: str) -> bool:
        is_mask = self.mask and entry.name == self.mask.name and self.mask == Path(entry).resolve()
        return is_frame(entry.name) and not is_mask and matches(self.glob, path) and entry.is_file()

    def _unreadable(self, error: OSError, path: str = "") -> FloradaError:
        fixes = {
            PermissionError: "let this user read it",
            NotADirectoryError: "set source to a folder",
        }
        fix = fixes.get(type(error), "check the camera's source, and that its disk is mounted")
        place = f"{as_text(str(self.root))}/{path}".rstrip("/")
        return FloradaError(f"cannot read {place} ({error.strerror}); {fix}")


def as_text(name: str) -> str:
    r"""A name on disk as valid text: a byte that is not UTF-8 becomes `\xe9` or the like."""
    return os.fsencode(name.replace(r"\x", r"\x5cx")).decode(errors="backslashreplace")


def on_disk(path: str) -> str:
    """The reverse of `as_text`."""
    unescaped = re.sub(rb"\\x([0-9a-f]{2})", lambda code: bytes([int(code[1], 16)]), path.encode())
    return os.fsdecode(unescaped)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return sorted(entries, key=attrgetter("name"))


def _describe(path: str, status: os.stat_result) -> SourceFile:
    modified = min(status.st_mtime, _LATEST)
    return SourceFile(path, status.st_size, datetime.fromtimestamp(modified, UTC))


def _leads_somewhere_new(folder: os.DirEntry[str], trees: list[Path]) -> bool:
    """Follows a link once, and never upwards, where it would loop or reach other cameras."""
    if not folder.is_symlink():
        return True
    link = Path(folder)
    target = link.resolve()
    leads_up = any(below.is_relative_to(target) for below in (trees[0], link.parent.resolve()))
    if leads_up or _is_listed(target, trees):
        return False
    trees.append(target)
    return True


def _repeats_a_frame(file: os.DirEntry[str], trees: list[Path]) -> bool:
    """A link such as latest.jpg, to a file that is listed under its own name."""
    if not file.is_symlink():
        return False
    target = Path(file).resolve()
    return is_frame(target.name) and _is_listed(target.parent, trees)


def _is_listed(folder: Path, trees: list[Path]) -> bool:
    return any(
        folder.is_relative_to(tree) and all(map(may_hold_frames, folder.relative_to(tree).parts))
        for tree in trees
    )
