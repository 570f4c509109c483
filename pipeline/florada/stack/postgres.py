"""The local Postgres, with one database for Florada and one for Airflow."""

import os
import pwd
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

from florada.stack.programs import program_folder
from florada.stack.service import Service
from florada.stack.state import HOST, State


class Postgres:
    name = "Postgres"
    ports = ("postgres",)

    def __init__(self, home: Path, state: State) -> None:
        self.state = state
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self.service = Service("postgres", home / "postgres", account, signal.SIGINT)
        self.services = [self.service]
        # `nobody` cannot walk down to a private workspace, but can use a folder it starts in.
        self._data = "/proc/self/cwd" if account else "."

    @property
    def address(self) -> str:
        return f"{HOST}:{self.state.ports['postgres']}"

    def url(self, role: str, password: str) -> str:
        return f"postgresql+psycopg2://{role}:{password}@{self.address}/{role}"

    def variables(self) -> dict[str, str]:
        return {"FLORADA_DATABASE_URL": self.url("florada", self.state.database_password)}

    def start(self) -> None:
        programs, port = program_folder(), str(self.state.ports["postgres"])
        if not self.service.folder.exists():
            self._create(programs)
        # After a crash this names a dead process, or a stranger that has been given its id.
        (self.service.folder / "postmaster.pid").unlink(missing_ok=True)
        listen = ["-h", HOST, "-p", port, "-k", ""]
        self.service.start([programs / "postgres", "-D", self._data, *listen, "-c", "jit=off"], {})
        probe = [str(programs / "pg_isready"), "-q", "-h", HOST, "-p", port, "-U", "florada"]
        self.service.wait_until(lambda: subprocess.run(probe).returncode == 0)

    def _create(self, programs: Path) -> None:
        """Build the cluster aside, so that an interruption leaves no half of one."""
        draft = replace(self.service, folder=self.service.folder.with_suffix(".draft"))
        shutil.rmtree(draft.folder, ignore_errors=True)
        draft.folder.mkdir(mode=0o700)
        if draft.account:
            os.chown(draft.folder, draft.account.pw_uid, draft.account.pw_gid)
        # The superuser gets no password, so nobody can log in with it.
        options = ["--auth-local=reject", "--auth-host=scram-sha-256", "--username=postgres"]
        text = ["--encoding=UTF8", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        draft.run([programs / "initdb", "-D", self._data, *options, *text], {"TZ": "UTC"})
        script = f"""
            CREATE ROLE florada LOGIN CREATEDB CREATEROLE PASSWORD '{self.state.database_password}'
            CREATE ROLE airflow LOGIN PASSWORD '{self.state.airflow_database_password}'
            CREATE DATABASE florada OWNER florada
            CREATE DATABASE airflow OWNER airflow
            REVOKE CONNECT ON DATABASE airflow FROM PUBLIC
        """
        strict = ["-c", "exit_on_error=on", "-c", "log_min_error_statement=panic"]
        single_user = ["--single", "-D", self._data, *strict, "postgres"]
        draft.run([programs / "postgres", *single_user], {}, script)
        draft.folder.rename(self.service.folder)
