"""Keeping the local Airflow's history, and the servers' logs, from growing for ever."""

import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

from florada.stack.airflow import COMMAND
from florada.stack.local import Stack

KEPT = timedelta(days=30)
LOG_BYTES = 5_000_000

# Not `dag`: after a month's rest, every DAG would look forgotten.
_TABLES = "callback,dag_run,dag_version,job,log,revoked_token,task_instance"


def trim_history(stack: Stack, before: datetime) -> None:
    """Only the workspace's own Airflow is touched, which runs no DAGs but Florada's."""
    for server in stack.servers():
        for service in server.services:
            _keep_end(service.log)
    logs = stack.airflow.folder / "logs"
    folders = [*logs.glob("dag_id=*/*/"), *logs.glob("dag_processor/[0-9]*/")]
    if old := [each for each in folders if each.stat().st_mtime < before.timestamp()]:
        clean = [*COMMAND, "db", "clean", "--tables", _TABLES, "--skip-archive", "--yes"]
        clean += ["--clean-before-timestamp", before.isoformat(), "--error-on-cleanup-failure"]
        stack.airflow.services[0].run(clean, stack.airflow.environment())
    for folder in old:
        shutil.rmtree(folder)


def _keep_end(log: Path) -> None:
    """In place, as the server holds the file open."""
    if log.exists() and log.stat().st_size > LOG_BYTES:
        with log.open("r+b") as file:
            file.seek(-LOG_BYTES // 2, os.SEEK_END)
            file.readline()
            end = file.read()
            file.seek(0)
            file.write(end)
            file.truncate()
