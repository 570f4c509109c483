"""The page's application: one gate before all routes, and one line for each failure."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from minio.error import MinioException
from sqlalchemy.exc import OperationalError
from urllib3.exceptions import HTTPError

from florada.errors import FloradaError
from florada.web import files, reading, writing
from florada.web.visitor import Visitor

ROUTERS = (files.router, reading.router, writing.router)


def create_app(identify: Callable[..., Visitor]) -> FastAPI:
    """`identify` is a FastAPI dependency that refuses a visitor who is not logged in."""

    async def admit(request: Request, visitor: Annotated[Visitor, Depends(identify)]) -> None:
        if request.method != "GET" and not visitor.can_write:
            raise HTTPException(403, "Your Airflow role can only look: ask for the role User.")
        request.state.visitor = visitor

    # FastAPI's own documentation routes would not pass the gate.
    app = FastAPI(dependencies=[Depends(admit)], openapi_url=None)
    for router in ROUTERS:
        app.include_router(router)
    app.add_exception_handler(FloradaError, _refuse)
    app.add_exception_handler(OperationalError, _unreachable("Postgres"))
    for error in (MinioException, HTTPError):
        app.add_exception_handler(error, _unreachable("The object store"))
    return app


def _refuse(request: Request, error: Exception) -> JSONResponse:
    message = str(error)
    return JSONResponse({"detail": f"{message[:1].upper()}{message[1:]}."}, 400)


def _unreachable(server: str) -> Callable[[Request, Exception], JSONResponse]:
    """The error's own text stays back, as it names hosts and users."""
    detail = f"{server} does not answer: see florada status."
    return lambda request, error: JSONResponse({"detail": detail}, 503)
