"""Logins, which live in the environment and never in florada.toml."""

import os

from florada.errors import FloradaError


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
