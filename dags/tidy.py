"""### Trim Airflow's history

Once a day this deletes the runs and task logs that are over 30 days old, and cuts the servers' own
logs down to their last few megabytes. None of that holds any frame or result.

It exists only in a workspace whose Airflow `florada up` has started, and touches no other Airflow.
Pause it to keep everything.
"""

from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG, task
from florada.dags import tasks

from florada.steps.workspace import Workspace


@task
def trim() -> None:
    from florada.stack.history import KEPT, trim_history

    with tasks.workspace() as workspace:
        trim_history(workspace.stack, datetime.now(UTC) - KEPT)


if Workspace().stack.airflow.folder.exists():
    with DAG(
        "florada_tidy",
        schedule=timedelta(days=1),
        doc_md=__doc__,
        max_active_runs=1,
        **tasks.DEFAULTS,
    ):
        trim()
