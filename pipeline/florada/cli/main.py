"""The commands, and how they end when something goes wrong.

Each command imports what it needs as it runs, so that the others and `--help` start quickly.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from florada.cli import (
    adapt,
    backfill,
    check,
    connection,
    demo,
    evaluate,
    export,
    init,
    labels,
    models,
    query,
    report,
    segment,
    servers,
    train,
)
from florada.cli.output import complain
from florada.errors import FloradaError

INTERRUPTED = 130
"""The exit status after Ctrl-C."""

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

PANELS: dict[str, list[Callable[..., None]]] = {
    "Set up": [demo.demo, init.init, check.check, servers.up, servers.down, servers.status],
    "Measure": [backfill.backfill, segment.segment],
    "Results": [query.events, query.sql, connection.connection, export.export, report.report],
    "Models": [models.models, adapt.adapt, train.train, evaluate.evaluate, labels.labels],
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.command(
    rich_help_panel="Set up",
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)(servers.airflow)


@app.callback()
def florada(
    workspace: Annotated[
        Path | None,
        typer.Option("--workspace", "-w", help="The folder of florada.toml, if not this one."),
    ] = None,
) -> None:
    """Find coffee flowerings in the frames of fixed cameras."""
    if workspace:
        os.environ["FLORADA_WORKSPACE"] = str(workspace)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except SystemExit as end:
        if end.code == INTERRUPTED:
            servers.say_what_runs()
        raise
    except Exception as error:
        if not (message := _explain(error)):
            raise
        complain(f"Error: {message}")
        sys.exit(1)


def _explain(error: Exception) -> str | None:
    """One line for a fault of the user's or a server's. None for one of Florada's own."""
    if isinstance(error, FloradaError):
        return str(error)
    from florada.steps.faults import explain

    return explain(error)
