"""Airflow's local executor, mended so that the death of an idle worker does not stall the rest."""

import fcntl
from pathlib import Path

from airflow.configuration import AIRFLOW_HOME
from airflow.executors.local_executor import LocalExecutor


class Executor(LocalExecutor):
    """An idle worker waits for a task while it holds the queue's lock, and a kill never frees that.

    The kernel does free a lock on a file, so the queue gets one of those.
    """

    def _spawn_worker(self) -> None:
        self.activity_queue._rlock = _Turn()  # type: ignore[attr-defined]
        super()._spawn_worker()


class _Turn:
    def __enter__(self) -> None:
        self._file = Path(AIRFLOW_HOME, "queue.lock").open("w")
        fcntl.flock(self._file, fcntl.LOCK_EX)

    def __exit__(self, *_: object) -> None:
        self._file.close()
