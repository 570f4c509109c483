"""### Files that arrive between shooting times

Every three minutes this lists each camera's source, and takes whatever has turned up: an upload a
little after its slot, or a backlog from weeks ago. It also asks again for a snapshot that failed,
while its slot lasts, and works through frames that a new model or region has left unmeasured.

`measure` and `summarise` are skipped when there is nothing to do. A camera that cannot be read is
logged here, shown in `camera_health`, and fails its site's own DAG.
"""

from datetime import timedelta

from airflow.sdk import DAG, task
from florada.dags import tasks

from florada.steps.workspace import Selection

with DAG(
    "florada_arrivals",
    schedule=timedelta(minutes=3),
    doc_md=__doc__,
    max_active_runs=1,
    **tasks.DEFAULTS,
):

    @task.short_circuit(**tasks.LIVE_FIRST)
    def ingest() -> bool:
        from florada.steps.plan import has_work

        tasks.run_ingest(Selection(), live=True)
        with tasks.workspace() as workspace:
            return has_work(workspace)

    @task(**tasks.LIVE_FIRST, **tasks.ON_GPU)
    def measure() -> None:
        tasks.run_measure(Selection(), live=True)

    @task(**tasks.LIVE_FIRST)
    def summarise() -> None:
        tasks.run_summarise(live=True)

    ingest() >> measure() >> summarise()
