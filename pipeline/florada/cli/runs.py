"""Run a DAG from the command line, and wait for it."""

import time
from collections.abc import Mapping
from datetime import date

from florada.cli.output import complain
from florada.errors import FloradaError
from florada.steps.workspace import Selection, Workspace

PATIENCE_SECONDS = 300
"""How long a command waits for a server that has stopped."""


def selection_form(selection: Selection) -> dict[str, object]:
    days = {"first": selection.first, "last": selection.last}
    given = {end: day.isoformat() for end, day in days.items() if date.min < day < date.max}
    return {"site": selection.site, "cameras": list(selection.cameras), **given}


def run_dag(workspace: Workspace, dag: str, form: Mapping[str, object]) -> list[str]:
    """Returns why the run failed; nothing if it succeeded."""
    airflow = workspace.airflow
    run = airflow.trigger(dag, form)
    try:
        complain(f"Running in Airflow: {airflow.page(run)}")
        state = _wait(workspace, run)
    except KeyboardInterrupt:
        complain(f"The run goes on in Airflow. To stop it, mark it failed at {airflow.page(run)}")
        raise
    if state == "success":
        return []
    return airflow.problems(run) or [f"the run failed: its logs are at {airflow.page(run)}"]


def _wait(workspace: Workspace, run: str) -> str:
    """The state in which the run ends. It may outlive a restart of the servers."""
    airflow, told = workspace.airflow, None
    began = served = time.monotonic()
    while True:
        try:
            if (state := airflow.state(run)) in ("success", "failed"):
                return state
            outage, task = None, airflow.retrying(run)
        except FloradaError as error:
            outage, task = str(error), None
        outage, now = workspace.stack.outage() or outage, time.monotonic()
        if not outage:
            served = now
        elif now - served > PATIENCE_SECONDS:
            raise FloradaError(outage)
        news = outage or (task and f"{task} failed, and will be tried again: its log says why")
        if news and news != told:
            complain(f"Waiting: {news}")
            told = news
        # Each answer takes the cores from the work, so a long run is asked less often.
        time.sleep(min(0.5 + (now - began) / 100, 4))
