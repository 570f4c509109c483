"""The little of Airflow's REST API that the command line needs."""

import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import httpx

from florada.errors import FloradaError
from florada.stack.state import HOST

PARSE_SECONDS = 120


def _path(dag: str, run: Mapping[str, Any]) -> str:
    return f"/dags/{dag}/dagRuns/{quote(run['dag_run_id'])}"


class AirflowApi:
    def __init__(self, url: str, user: str, password: str) -> None:
        self.url = url.rstrip("/")
        self._login = {"username": user, "password": password}
        # A proxy must not see the password of a server on this machine.
        remote = httpx.URL(url).host not in (HOST, "localhost")
        self._client = httpx.Client(base_url=self.url, timeout=60, trust_env=remote)

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Call a path below /api/v2. Any answer but success, 404 and 409 is an error."""
        try:
            if "Authorization" not in self._client.headers:
                self._log_in()
            response = self._client.request(method, f"/api/v2{path}", **options)
            if response.status_code in (401, 403):  # a token lasts a day, and a backfill may not
                self._log_in()
                response = self._client.request(method, f"/api/v2{path}", **options)
        except httpx.TransportError as error:
            raise FloradaError(f"cannot reach Airflow at {self.url}: {error}") from error
        if response.is_error and response.status_code not in (404, 409):
            raise FloradaError(f"Airflow answered {response.status_code}: {response.text[:300]}")
        return response

    def add_pool(self, name: str) -> None:
        """With one slot, as one task keeps a GPU or all the cores busy. One that exists stays."""
        if self.request("GET", f"/pools/{quote(name)}").status_code == 404:
            pool = {"name": name, "slots": 1, "description": "Florada tasks that run the model"}
            self.request("POST", "/pools", json=pool)

    def trigger(self, dag: str, form: Mapping[str, object]) -> str:
        """Start a run, once Airflow has read the DAG's file. Returns the run's path."""
        deadline = time.monotonic() + PARSE_SECONDS
        while (known := self.request("GET", f"/dags/{dag}")).is_error or known.json()["is_stale"]:
            if time.monotonic() > deadline:
                raise FloradaError(f"Airflow has no DAG {dag}: see the import errors at {self.url}")
            time.sleep(0.5)
        if known.json()["is_paused"]:
            raise FloradaError(f"{dag} is paused: switch it on at {self.url}/dags/{dag}")
        body = {"logical_date": None, "conf": form}
        run = self.request("POST", f"/dags/{dag}/dagRuns", json=body).raise_for_status().json()
        return _path(dag, run)

    def state(self, run: str) -> str:
        """`queued`, `running`, `success` or `failed`."""
        return str(self.request("GET", run).json().get("state", "failed"))

    def retrying(self, run: str) -> str | None:
        """A task of the run that has failed and waits to be tried again, if any does."""
        answer = self.request("GET", f"{run}/taskInstances", params={"state": "up_for_retry"})
        return next((task["task_id"] for task in answer.json().get("task_instances", [])), None)

    def stop(self, dag: str, **only: str) -> int:
        """Mark the DAG's unfinished runs failed, which ends their tasks. Returns their number."""
        runs = self._unfinished(dag, **only)
        for run in reversed(runs):  # the newest first, or it would start as the oldest ends
            self.request("PATCH", _path(dag, run), json={"state": "failed"})
        return len(runs)

    def cancel_backfills(self, tag: str) -> int:
        """End Airflow's own backfills of the DAGs with this tag. Returns their number."""
        ended: set[str] = set()
        only = {"run_type": "backfill", "tags": tag}
        # The runs come a page at a time. A DAG has one backfill at most that is not complete.
        while dags := {run["dag_id"] for run in self._unfinished("~", **only)} - ended:
            for dag in dags:
                newest = {"dag_id": dag, "order_by": "-id", "limit": 1}
                for each in self.request("GET", "/backfills", params=newest).json()["backfills"]:
                    self.request("PUT", f"/backfills/{each['id']}/cancel")
                self.stop(dag, **only)  # Cancelling spares the runs that have started.
            ended |= dags
        return len(ended)

    def problems(self, run: str) -> list[str]:
        """What the run's tasks gave as their reasons to fail."""
        query = {"xcom_key": "problems"}
        entries = self.request("GET", f"{run}/taskInstances/~/xcomEntries", params=query).json()
        lines = []
        for entry in entries.get("xcom_entries", []):
            path = f"{run}/taskInstances/{entry['task_id']}/xcomEntries/problems"
            answer = self.request("GET", path, params={"map_index": entry["map_index"]})
            lines += answer.json()["value"]
        return list(dict.fromkeys(lines))

    def page(self, run: str) -> str:
        return self.url + run.replace("/dagRuns/", "/runs/")

    def _unfinished(self, dag: str, **only: str) -> list[dict[str, Any]]:
        query = {"state": ["queued", "running"], **only}
        return self.request("GET", f"/dags/{dag}/dagRuns", params=query).json().get("dag_runs", [])

    def _log_in(self) -> None:
        self._client.headers.pop("Authorization", None)
        answer = self._client.post("/auth/token", json=self._login)
        if answer.is_error:
            raise FloradaError(
                f"Airflow at {self.url} refused the login: "
                "check FLORADA_AIRFLOW_USER and FLORADA_AIRFLOW_PASSWORD"
            )
        self._client.headers["Authorization"] = f"Bearer {answer.json()['access_token']}"
