"""The routes of the page itself. They need no workspace."""

import gzip
import mimetypes
import secrets
from functools import cache

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from florada.web.assets import address, assets, modules, templates

KEEP = {"Cache-Control": "private, max-age=31536000, immutable"}
"""For an address that holds its content's version."""

router = APIRouter()


@router.get("/")
def page() -> HTMLResponse:
    nonce = secrets.token_urlsafe()
    imports = modules("app")
    html = templates.get_template("page.html").render(address=address, imports=imports, nonce=nonce)
    # Plotly styles its elements inline, and draws a heat map as a data: image.
    policy = (
        f"default-src 'self'; script-src 'self' 'nonce-{nonce}'; img-src 'self' data: blob:; "
        "style-src 'self' 'unsafe-inline'; frame-ancestors 'self'"
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})


@router.get("/static/{name}")
def static_file(name: str) -> Response:
    if name not in assets():
        raise HTTPException(404)
    kind, _ = mimetypes.guess_type(name)
    return Response(_compressed(name), media_type=kind, headers=KEEP | {"Content-Encoding": "gzip"})


@cache
def _compressed(name: str) -> bytes:
    """Once, where Airflow would compress the chart library for every visitor."""
    return gzip.compress(assets()[name], compresslevel=5)
