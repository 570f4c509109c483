"""Run a DAG from the command line, and wait for it."""

import time
from collections.abc import Mapping
from datetime import date

from florada.cli.output import complain
from florada.steps.workspace import Selection, Workspace


def selection_form(selection: Selection) -> dict[str, object]:
    days = {"first": selection.first, "last": selection.last}
    given = {end: day.isoformat() for end, day in days.items() if date.min < day < date.max}
    return {"site": selection.site, "cameras": list(selection.cameras), **given}


def run_dag(workspace: Workspace, dag: str, form: Mapping[str, object]) -> list[str]:
    """Returns why the run failed; nothing if it succeeded."""
    airflow = workspace.airflow
    run = airflow.trigger(dag, form)
    complain(f"Running in Airflow: {airflow.page(run)}")
    try:
        while (state := airflow.state(run)) not in ("success", "failed"):
            time.sleep(1)
    except KeyboardInterrupt:
        complain(f"The run goes on in Airflow. To stop it, mark it failed at {airflow.page(run)}")
        complain("To stop all the servers: florada down")
        raise
    if state == "success":
        return []
    return airflow.problems(run) or [f"the run failed: its logs are at {airflow.page(run)}"]
