"""CSV files, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from florada.errors import FloradaError


def read_rows(path: Path, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """The rows under the first header with these columns, each with its line number.

    Blank rows and `#` comments are left out. A header's case, spaces and dashes do not matter.
    """
    try:
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise FloradaError(f"cannot read {path}: {error.strerror}; check the path") from error
    spellings = {column.replace("_", ""): column for column in columns}
    for start, line in enumerate(lines, 1):
        for delimiter in ",;\t":
            names = [re.sub(r"[ -]", "_", name.lower()) for name in _cells(line, delimiter)]
            header = [spellings.get(name.replace("_", ""), name) for name in names]
            if set(columns) <= set(header):
                rows = enumerate((_cells(line, delimiter) for line in lines[start:]), start + 1)
                return [
                    (number, dict(zip(header, cells, strict=False)))
                    for number, cells in rows
                    if any(cells) and not cells[0].startswith("#")
                ]
    raise FloradaError(f"{path} has no header {','.join(columns)}; save it with one, as UTF-8 CSV")


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]
