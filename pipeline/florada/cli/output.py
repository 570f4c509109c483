"""Tables and CSV on standard output; progress and complaints on standard error."""

import csv
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """A file's name must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def say_lines(report: object) -> None:
    for line in str(report).splitlines():
        say(line)


def complain(text: str) -> None:
    console.print(printable(text))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def progress_bars() -> Progress:
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    label = TextColumn("{task.description}", markup=False)
    return Progress(label, *columns, console=console, refresh_per_second=2)


def as_table(records: Sequence[Mapping[str, object]]) -> tuple[list[str], list[list[object]]]:
    """The header and rows of one or more records with the same keys."""
    return list(records[0]), [list(record.values()) for record in records]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns as wide as their contents, so that no value is ever cut short."""
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        padded = (t + " " * (width - cell_len(t)) for t, width in zip(line, widths, strict=True))
        print("  ".join(padded).rstrip())


def write_csv(
    header: Sequence[str], rows: Iterable[Sequence[object]], file: TextIO | None = None
) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(file or sys.stdout, lineterminator="\n")
    writer.writerow(map(_defused, header))
    writer.writerows(map(_defused, row) for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.1f}"
    return "" if value is None else printable(str(value))


def _defused(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
