"""The templates, scripts and styles that the page and the report share."""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

STATIC = Path(__file__).with_name("static")

templates = Environment(
    loader=PackageLoader("florada.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@cache
def assets() -> dict[str, bytes]:
    """Florada's static files and the chart library, by name."""
    plotly = find_spec("plotly")  # Its Python is not needed, so it is not imported.
    assert plotly and plotly.origin
    library = Path(plotly.origin).with_name("package_data") / "plotly.min.js"
    return {file.name: file.read_bytes() for file in [*STATIC.iterdir(), library]}


@cache
def address(name: str) -> str:
    """Where the page finds a file. It changes when the file does, so browsers may keep it."""
    return f"static/{name}?version={hashlib.sha256(assets()[name]).hexdigest()[:12]}"


def modules(entry: str) -> dict[str, str]:
    """The files of a module and of all that it imports, by the names that an import map needs."""
    source = assets()[f"{entry}.js"].decode()
    found = {f"florada/{entry}": f"{entry}.js"}
    for imported in re.findall(r'^import .*"florada/([\w-]+)";', source, re.MULTILINE):
        found |= modules(imported)
    return found
