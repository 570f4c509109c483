"""Start and stop a workspace's servers together, and say how to reach them."""

import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from florada.errors import FloradaError
from florada.stack.airflow import Airflow
from florada.stack.garage import Garage
from florada.stack.postgres import Postgres
from florada.stack.service import Service
from florada.stack.state import State

Server = Postgres | Garage | Airflow

LEAST_FREE_BYTES = 32 * 2**20
"""Postgres stops when it cannot add 16 MiB to its journal."""


class Stack:
    """The local servers of the workspace in `folder`, less those that the user brings."""

    def __init__(self, folder: Path) -> None:
        self.home = folder.resolve() / ".florada"
        self._file = self.home / "servers.json"
        self._load()

    def _load(self) -> None:
        self.state = State.read(self._file)
        self.postgres = Postgres(self.home, self.state)
        self.garage = Garage(self.home, self.state)
        self.airflow = Airflow(self.home, self.state)

    def servers(self, with_airflow: bool = True) -> list[Server]:
        """The servers to run, each after those that it depends on."""
        with_airflow &= "FLORADA_AIRFLOW_URL" not in os.environ
        needed: dict[Server, bool] = {
            self.postgres: with_airflow or "FLORADA_DATABASE_URL" not in os.environ,
            self.garage: "FLORADA_STORE_URL" not in os.environ,
            self.airflow: with_airflow,
        }
        return [server for server in needed if needed[server]]

    def variables(self) -> dict[str, str]:
        """The FLORADA_* variables in force: the user's own, else the local servers'."""
        variables = dict(os.environ)
        for server in self.servers():
            if server.ports[0] in self.state.ports:
                local = server.variables()
                if next(iter(local)) not in os.environ:
                    variables |= local
        return variables

    def up(self, with_airflow: bool = True, starting: Callable[[str], object] = str) -> None:
        """Start whatever is not running, after clearing away what a crash left of it."""
        self.home.mkdir(mode=0o700, exist_ok=True)
        if not (ignore := self.home / ".gitignore").exists():
            ignore.write_text("*\n")
        with FileLock(self.home / "lock"):
            self._load()
            # A running Airflow is stopped below if Postgres has to start, and must come back.
            for server in self.servers(with_airflow or is_running(self.airflow)):
                # It outlasts a command that is killed while the server is half set up.
                unready = self.home / f"{server.ports[0]}.starting"
                if is_running(server) and not unready.exists():
                    continue
                unready.touch()
                starting(server.name)
                if server is self.postgres:
                    _stop(self.airflow)  # it holds the old port
                _stop(server)
                for port in server.ports:
                    self.state.claim_port(port)
                self.state.write(self._file)
                try:
                    server.start()
                except BaseException as error:
                    _stop(server)
                    if isinstance(error, FloradaError) and (full := self.full_disk()):
                        raise FloradaError(full) from error
                    raise
                unready.unlink()

    def outage(self) -> str | None:
        """What keeps the local servers from working, if anything does."""
        stopped = [server.name for server in self.servers() if not is_running(server)]
        cause = f"{stopped[0]} has stopped: florada up resumes the work" if stopped else None
        return self.full_disk() or cause

    def full_disk(self) -> str | None:
        """A line that says so, if the local servers have no room to work."""
        if self.state.ports and shutil.disk_usage(self.home).free < LEAST_FREE_BYTES:
            return f"the disk of {self.home} is full: free some space, and run the command again"
        return None

    def down(self) -> None:
        if self.home.exists():
            with FileLock(self.home / "lock"):
                for server in (self.airflow, self.garage, self.postgres):
                    _stop(server)


def is_running(server: Server) -> bool:
    return all(service.running() for service in server.services)


def _stop(server: Server) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(Service.stop, server.services))
