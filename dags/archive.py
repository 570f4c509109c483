"""### Store and measure past days

Trigger this with the days that you want, or run `florada backfill`. It stores the files of those
days, measures every frame that has no result under its camera's model and region, and updates the
days and events. What is done already is left alone, so it is safe to run again.

- Both dates are local to the site, and both are included. Leave them empty for everything.
- **Dry run** only counts what is left to do, in the log of `choose`.
- **A red `summarise`** with green tasks before it means that a camera could not be read. Its log
  names the camera and the cause. The other cameras were measured as usual.
"""

from dataclasses import replace
from datetime import date
from itertools import chain

from airflow.sdk import DAG, Param, get_current_context, task
from florada.dags import tasks

INGEST_TASKS, CAMERAS_PER_TASK = 4, 16

FORM = {
    "site": tasks.site_field(),
    "first": tasks.day_field("First day", "Empty: from the earliest frame."),
    "last": tasks.day_field("Last day", "Empty: to the latest frame."),
    "cameras": tasks.cameras_field(),
    "dry_run": Param(False, type="boolean", title="Dry run", description="Only count the work."),
}

with DAG("florada_archive", params=FORM, doc_md=__doc__, max_active_runs=1, **tasks.DEFAULTS):

    @task
    def choose() -> list[list[str]]:
        """The names of the cameras that each `ingest` takes."""
        from florada.steps.plan import rehearse

        with tasks.workspace() as workspace:
            selection = tasks.form_selection()
            chosen = workspace.settings.select(selection.site, selection.cameras)
            if get_current_context()["params"]["dry_run"]:
                print(*rehearse(workspace, selection), sep="\n")
                return []
        names = sorted({camera.name for _, camera in chosen})
        count = min(len(names[::CAMERAS_PER_TASK]), INGEST_TASKS)
        return [names[start::count] for start in range(count)]

    @task(**tasks.LONG)
    def ingest(cameras: list[str]) -> list[str]:
        return tasks.run_ingest(replace(tasks.form_selection(), cameras=cameras), live=False)

    @task
    def split() -> list[list[str]]:
        """The first and last day that each `measure` takes."""
        from florada.steps.plan import batches

        with tasks.workspace() as workspace:
            spans = batches(workspace, tasks.form_selection())
        return [[first.isoformat(), last.isoformat()] for first, last in spans]

    @task(
        **tasks.LONG, **tasks.ON_GPU, map_index_template="{{ task.op_kwargs.days | join(' to ') }}"
    )
    def measure(days: list[str]) -> list[str]:
        first, last = map(date.fromisoformat, days)
        return tasks.run_measure(
            replace(tasks.form_selection(), first=first, last=last), live=False
        )

    @task(**tasks.LONG, trigger_rule="none_failed_min_one_success")
    def summarise(unread: list[list[str]], lost: list[list[str]]) -> None:
        tasks.run_summarise(live=False)
        tasks.fail_with(chain(*(unread or []), *(lost or [])))

    unread, days = ingest.expand(cameras=choose()), split()
    unread >> days
    summarise(unread, measure.expand(days=days))  # type: ignore[arg-type]
