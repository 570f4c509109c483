"""The error that users are meant to read."""


class FloradaError(Exception):
    """A fault that the user can mend. Its message is one line, and names the cause."""
