"""Commands for the local servers."""

import os
from typing import TYPE_CHECKING

import typer

from florada.cli.output import complain, print_table, say
from florada.errors import FloradaError

if TYPE_CHECKING:
    from florada.steps.workspace import Workspace


def started(*, with_airflow: bool = False) -> "Workspace":
    """The current workspace, with the servers that it needs running."""
    from florada.steps.workspace import Workspace

    workspace = Workspace()
    pool = workspace.settings.gpu_pool  # Bad settings are reported before anything starts.
    workspace.stack.up(with_airflow, lambda name: complain(f"Starting {name}..."))
    if with_airflow:
        workspace.airflow.add_pool(pool)
    return workspace


def print_login(workspace: "Workspace") -> None:
    stack = workspace.stack
    say(f"Airflow is at {workspace.airflow.url}")
    if stack.airflow in stack.servers():
        for user, password in stack.airflow.logins().items():
            say(f"  user: {user:6}  password: {password}")


def say_what_runs() -> None:
    from florada.stack.local import is_running
    from florada.steps.workspace import Workspace

    stack = Workspace().stack
    if names := [server.name for server in stack.servers() if is_running(server)]:
        complain(f"Still running: {', '.join(names)}. To stop them: florada down")


def up() -> None:
    """Start Postgres, the object store and Airflow, and print the UI's address and login."""
    from florada.steps.register import register_sites

    workspace = started(with_airflow=True)
    register_sites(workspace)
    print_login(workspace)


def down() -> None:
    """Stop the local servers. Everything stored is kept."""
    _existing().stack.down()
    say("The local servers are stopped.")


def status() -> None:
    """Show which local servers run. Exits with 1 unless all do."""
    from florada.stack.local import is_running

    stack = _existing().stack
    running = {server: is_running(server) for server in stack.servers()}
    rows = [
        (server.name, "running", server.address) if runs else (server.name, "stopped", None)
        for server, runs in running.items()
    ]
    print_table(["server", "state", "address"], rows)
    raise typer.Exit(0 if all(running.values()) else 1)


def airflow(context: typer.Context) -> None:
    """Run one of Airflow's own commands on the local Airflow."""
    from florada.stack.airflow import COMMAND

    stack = started(with_airflow=True).stack
    if stack.airflow not in stack.servers():
        raise FloradaError("FLORADA_AIRFLOW_URL is set: use that Airflow's own command")
    os.execve(COMMAND[0], [*COMMAND, *context.args], stack.airflow.environment())


def _existing() -> "Workspace":
    """Its settings may be broken: that must not keep the servers from being stopped."""
    from florada.steps.workspace import Workspace

    workspace = Workspace()
    if not workspace.stack.home.exists():
        _ = workspace.settings
    return workspace
