"""Start and stop a workspace's servers together, and say how to reach them."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from florada.stack.airflow import Airflow
from florada.stack.garage import Garage
from florada.stack.postgres import Postgres
from florada.stack.state import State

Server = Postgres | Garage | Airflow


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
        (self.home / ".gitignore").write_text("*\n")
        with FileLock(self.home / "lock"):
            self._load()
            # A running Airflow is stopped below if Postgres has to start, and must come back.
            for server in self.servers(with_airflow or is_running(self.airflow)):
                if is_running(server):
                    continue
                starting(server.name)
                if server is self.postgres:
                    _stop(self.airflow)  # it holds the old port
                _stop(server)
                for port in server.ports:
                    self.state.claim_port(port)
                self.state.write(self._file)
                try:
                    server.start()
                except BaseException:
                    _stop(server)  # or the next call would take it for ready
                    raise

    def down(self) -> None:
        if self.home.exists():
            with FileLock(self.home / "lock"):
                for server in (self.airflow, self.garage, self.postgres):
                    _stop(server)


def is_running(server: Server) -> bool:
    return all(service.running() for service in server.services)


def _stop(server: Server) -> None:
    for service in reversed(server.services):
        service.stop()
