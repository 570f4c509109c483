"""The local Airflow: its API server with the UI, its scheduler and its DAG processor."""

import base64
import json
import os
import sys
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import httpx

from florada.stack.postgres import Postgres
from florada.stack.service import Service
from florada.stack.state import HOST, State, write_private
from florada.storage.database import connect, run

ADMIN, VIEWER = "admin", "viewer"
COMMAND = (sys.executable, "-m", "florada.plugins.airflow")
PARTS = {"api-server": [], "scheduler": ["--skip-serve-logs"], "dag-processor": []}


def hostname() -> str:
    return HOST


class Airflow:
    name = "Airflow"
    ports = ("airflow",)

    def __init__(self, home: Path, state: State) -> None:
        self.state = state
        self.folder = home / "airflow"
        self._postgres = Postgres(home, state)
        # The scheduler would wait for its tasks, which are safe to cut short and resume later.
        self.services = [Service(part, self.folder, stop_seconds=2) for part in PARTS]

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.state.ports['airflow']}"

    def variables(self) -> dict[str, str]:
        return {
            "FLORADA_AIRFLOW_URL": self.address,
            "FLORADA_AIRFLOW_USER": ADMIN,
            "FLORADA_AIRFLOW_PASSWORD": self.state.airflow_password,
        }

    def logins(self) -> dict[str, str]:
        return {ADMIN: self.state.airflow_password, VIEWER: self.state.viewer_password}

    def environment(self) -> dict[str, str]:
        """What Airflow's programs run in. The caller's settings for another Airflow stay out."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("AIRFLOW_")}
        options = {
            f"AIRFLOW__{section}__{key}".upper(): str(value)
            for section, values in self._configuration().items()
            for key, value in values.items()
        }
        return inherited | options | {
            "AIRFLOW_HOME": str(self.folder),
            "FLORADA_WORKSPACE": str(self.folder.parents[1]),
            "no_proxy": f"{HOST},{os.environ.get('no_proxy', os.environ.get('NO_PROXY', ''))}",
        }  # fmt: skip

    def start(self) -> None:
        self.folder.mkdir(exist_ok=True)
        environment = self.environment()
        passwords = self.folder / "simple_auth_manager_passwords.json.generated"
        write_private(passwords, json.dumps(self.logins()))
        migrated = self.folder / f"migrated-to-{version('apache-airflow')}"
        if not migrated.exists():
            self.services[0].run([*COMMAND, "db", "migrate"], environment)
            migrated.touch()
        self._close_old_jobs()
        for service in self.services:
            service.start([*COMMAND, service.name, *PARTS[service.name]], environment)
        # One client for all the questions: a new one reads every root certificate.
        with httpx.Client(base_url=self.address, trust_env=False) as client:
            for service in self.services:
                service.wait_until(partial(self._healthy, client, service.name))

    def _close_old_jobs(self) -> None:
        """All of Airflow has stopped. Told so, it resumes their tasks without waiting for them."""
        engine = connect(self._database)
        with engine.begin() as connection:
            run(connection, "UPDATE job SET state = 'failed' WHERE state = 'running'")
        engine.dispose()

    @property
    def _database(self) -> str:
        return self._postgres.url("airflow", self.state.airflow_database_password)

    def _healthy(self, client: httpx.Client, part: str) -> bool:
        key = "metadatabase" if part == "api-server" else part.replace("-", "_")
        try:
            health = client.get("/api/v2/monitor/health").json()
        except httpx.TransportError:
            return False
        return bool(health[key]["status"] == "healthy")

    def _configuration(self) -> dict[str, dict[str, object]]:
        state = self.state
        return {
            "core": {
                "dags_folder": files("florada.dags"),
                "load_examples": False,
                "executor": "florada.plugins.executor.Executor",
                "parallelism": 4,
                "hostname_callable": f"{__name__}.hostname",
                "execution_api_server_url": f"{self.address}/execution/",
                "simple_auth_manager_users": f"{ADMIN}:admin,{VIEWER}:viewer",
                "fernet_key": base64.urlsafe_b64encode(
                    bytes.fromhex(state.airflow_secret)
                ).decode(),
            },
            "database": {"sql_alchemy_conn": self._database},
            "api": {
                "host": HOST,
                "port": state.ports["airflow"],
                "base_url": self.address,
                "instance_name": "Florada",
                "secret_key": state.airflow_secret,
            },
            "api_auth": {"jwt_secret": state.airflow_secret},
            # Work that a crash cut short resumes in under a minute, rather than in five.
            "scheduler": {
                "task_instance_heartbeat_timeout": 40,
                "orphaned_tasks_check_interval": 20,
            },
            "dag_processor": {"parsing_processes": 1, "print_stats_interval": 0},
            # At INFO the servers' own logs would grow by the minute, for years.
            "logging": {"logging_level": "WARNING", "namespace_levels": "task=INFO"},
        }
