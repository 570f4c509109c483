"""### One site, at its shooting times

At each shooting time this takes snapshots, stores the files that have turned up, measures them and
updates the site's days and events. Files that arrive later are taken by `florada_arrivals`.

- **A red `summarise`** with green tasks before it means that a camera could not be read. Its log
  names the camera and the cause. The other cameras were measured as usual.
- **A run for a past date**, manual or from `airflow backfill create`, stores and measures that
  whole local day, and takes no snapshot. For more than a few days, `florada_archive` is quicker.
- Any task can be cleared and run again: it does only what is still missing.
"""

import hashlib
import re
from datetime import datetime

from airflow.sdk import DAG, get_current_context, task
from florada.dags import tasks
from florada.plugins.timetable import ShootingTimes

from florada.settings import Site
from florada.steps.workspace import Selection


def dag_id(site: Site) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", site.name)[:100]
    apart = "" if plain == site.name else f"_{hashlib.sha256(site.name.encode()).hexdigest()[:6]}"
    return f"florada_site_{plain}{apart}"


def site_dag(site: Site) -> None:
    def selection() -> Selection:
        """All days for a live run, else the run's own."""
        run = get_current_context()["dag_run"]
        day = (run.logical_date or run.run_after).astimezone(site.zone).date()
        if run.run_type == "scheduled" or day >= datetime.now(site.zone).date():
            return Selection(site.name)
        return Selection(site.name, first=day, last=day)

    def is_live() -> bool:
        return selection() == Selection(site.name)

    @task(**tasks.LIVE_FIRST)
    def ingest() -> list[str]:
        return tasks.run_ingest(selection(), live=is_live())

    @task(**tasks.LIVE_FIRST, **tasks.ON_GPU)
    def measure() -> list[str]:
        return tasks.run_measure(selection(), live=is_live())

    @task(**tasks.LIVE_FIRST)
    def summarise(unread: list[str], lost: list[str]) -> None:
        tasks.run_summarise(live=is_live())
        tasks.fail_with([*unread, *lost])

    schedule = ShootingTimes(site.timezone, site.shooting_times)
    with DAG(dag_id(site), schedule=schedule, doc_md=__doc__, max_active_runs=2, **tasks.DEFAULTS):
        unread, lost = ingest(), measure()
        unread >> lost >> summarise(unread, lost)


for each in tasks.SETTINGS.sites:
    site_dag(each)
