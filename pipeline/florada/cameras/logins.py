"""Logins, which live in the environment: never in florada.toml, and never in a log."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from florada.errors import FloradaError

_may_log = ContextVar("may_log", default=True)
for _logger in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy"):
    logging.getLogger(_logger).addFilter(lambda _record: _may_log.get())


@contextmanager
def unlogged() -> Iterator[None]:
    """httpx logs every address and, when debugging, every header: either may hold a secret."""
    before = _may_log.set(False)
    try:
        yield
    finally:
        _may_log.reset(before)


def read_login(variable: str, *, required: bool) -> tuple[str, str] | None:
    """The user and password in a variable that holds `user:password`."""
    value = os.environ.get(variable, "").rstrip("\r\n")
    if not value and not required:
        return None
    user, colon, password = value.partition(":")
    if not colon:
        state = "has no colon" if value else "is not set"
        raise FloradaError(f"{variable} {state}; set it to user:password before florada starts")
    return user, password
