"""The templates, scripts and styles that the page and the report share."""

import hashlib
import re
from base64 import b64encode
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


def data_address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


@cache
def modules(entry: str) -> dict[str, str]:
    """An import map that holds a module and all that it imports, so that none needs a request."""
    source = assets()[f"{entry}.js"].decode()
    named = f"{source}//# sourceURL={entry}.js"  # for the browser's debugger
    found = {f"florada/{entry}": data_address(named.encode(), "text/javascript")}
    for imported in re.findall(r'"florada/([\w-]+)";$', source, re.MULTILINE):
        found |= modules(imported)
    return found
