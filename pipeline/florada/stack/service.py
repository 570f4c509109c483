"""One background server, and all the processes that it starts."""

import os
import pwd
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from florada.errors import FloradaError

START_SECONDS = 240

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Service:
    """A server that runs in `folder`, with its log and process id beside that folder."""

    name: str
    folder: Path
    account: pwd.struct_passwd | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    stop_seconds: float = 15
    """How long it may take to stop by itself, before it is killed."""

    @property
    def log(self) -> Path:
        return self.folder.parent / f"{self.name}.log"

    @property
    def _pid_file(self) -> Path:
        return self.folder.parent / f"{self.name}.pid"

    def run(
        self, command: Command, environment: Mapping[str, str] | None = None, stdin: str = ""
    ) -> str:
        """Run one of the server's set-up commands to its end, and return what it printed."""
        with self.log.open("a") as log:
            done = subprocess.run(
                command,
                input=stdin,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                **self._context(environment),
            )
            if done.returncode:
                log.write(done.stdout)
                raise FloradaError(f"could not set up {self.name}: see {self.log}")
        return done.stdout

    def start(self, command: Command, environment: Mapping[str, str] | None = None) -> None:
        with self.log.open("a") as log:
            server = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._context(environment),
            )
        self._pid_file.write_text(str(server.pid))

    def wait_until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            if not self.running() or time.monotonic() > deadline:
                raise FloradaError(f"{self.name} did not start: see {self.log}")
            time.sleep(0.2)

    def pid(self) -> int | None:
        """The id of the main process, if that is alive."""
        pid = self._session()
        return pid if pid and self._owns(pid, pid) else None

    def running(self) -> bool:
        return self.pid() is not None

    def processes(self) -> list[psutil.Process]:
        """The server's live processes, with any that a crash of the main one left behind."""
        session = self._session()
        found = set()
        # A session whose leader lives, and is not the server, is a stranger's.
        if not session or (_lives(session) and not self.running()):
            return []
        for pid in psutil.pids():
            if self._owns(pid, session):
                with suppress(psutil.Error):
                    process = psutil.Process(pid)
                    found |= {process, *process.children(recursive=True)}
        return list(found)

    def stop(self) -> None:
        processes = self.processes()
        if pid := self.pid():
            os.kill(pid, self.stop_signal)
            deadline = time.monotonic() + self.stop_seconds
            while self.running() and time.monotonic() < deadline:
                time.sleep(0.05)
        while processes := [p for p in {*processes, *self.processes()} if _alive(p)]:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.05)
        self._pid_file.unlink(missing_ok=True)

    def _session(self) -> int:
        return int(self._pid_file.read_text() or 0) if self._pid_file.exists() else 0

    def _owns(self, pid: int, session: int) -> bool:
        # The id alone could be a stranger's, after a reboot or in a copy of the workspace.
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == session:
                process = psutil.Process(pid)
                try:
                    return self.folder.samefile(process.cwd())
                except psutil.AccessDenied:  # Airflow's workers show their folder only to root.
                    is_worker = process.name().startswith("airflow") and pid != session
                    return is_worker and process.uids().real == os.getuid()
        return False

    def _context(self, environment: Mapping[str, str] | None) -> dict[str, Any]:
        context: dict[str, Any] = {"cwd": self.folder, "env": environment, "umask": 0o077}
        if self.account:
            context |= {"user": self.account.pw_uid, "group": self.account.pw_gid}
            context |= {"extra_groups": []}
        return context


def _lives(pid: int) -> bool:
    try:
        return _alive(psutil.Process(pid))
    except psutil.NoSuchProcess:
        return False


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
