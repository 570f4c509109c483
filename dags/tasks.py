"""What Florada's DAGs share.

Tasks import the steps as they run, which keeps parsing quick. Names of sites and cameras reach
them through closures and parameters, never as arguments, which Airflow would render as templates.
"""

import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any

from airflow.sdk import Param, get_current_context
from airflow.sdk.exceptions import AirflowFailException

from florada.errors import FloradaError
from florada.steps.workspace import Selection, Workspace

SETTINGS = Workspace().settings

DEFAULTS: dict[str, Any] = {
    "tags": ["florada"],
    "catchup": False,
    "is_paused_upon_creation": False,
    "default_args": {
        "owner": "florada",
        # Work resumes within half a minute, and outlasts a server that is down for ten.
        "retries": 25,
        "retry_delay": timedelta(seconds=1),
        "retry_exponential_backoff": 2,
        "max_retry_delay": timedelta(seconds=30),
        "execution_timeout": timedelta(hours=1),
    },
}
ON_GPU: dict[str, Any] = {"queue": SETTINGS.gpu_queue, "pool": SETTINGS.gpu_pool}
LIVE_FIRST: dict[str, Any] = {"priority_weight": 100}
LONG: dict[str, Any] = {"execution_timeout": timedelta(hours=24)}
LEARNING: dict[str, Any] = {**LONG, **ON_GPU, "retries": 6}
"""Each try can take hours."""

LIVE_FRAMES = 1000
"""The most that a live run measures, so that a backlog never holds up the next slot."""


def site_field() -> Param:
    names = [site.name for site in SETTINGS.sites]
    return Param(
        None, type=["null", "string"], examples=names, title="Site", description="Empty: all."
    )


def cameras_field() -> Param:
    names = sorted({camera.name for _, camera in SETTINGS.select()})
    return Param(
        None, type=["null", "array"], examples=names, title="Cameras", description="Empty: all."
    )


def day_field(title: str, description: str) -> Param:
    return Param(None, type=["null", "string"], format="date", title=title, description=description)


def form_selection() -> Selection:
    """What the fields `site`, `cameras`, `first` and `last` of the run's form say."""
    form = get_current_context()["params"]
    days = {end: date.fromisoformat(form[end]) for end in ("first", "last") if form[end]}
    return Selection(form["site"] or None, form["cameras"] or (), **days)


@contextmanager
def workspace() -> Iterator[Workspace]:
    """A fault that only the user can mend fails the task at once, with no retry."""
    # Told to stop, an Airflow task works on for a minute. Any step can be cut short safely.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        yield Workspace()
    except FloradaError as error:
        fail_with([str(error)])
    except Exception as error:
        from florada.steps.faults import explain

        if cause := explain(error):
            _leave_problems([cause])
        raise


def fail_with(problems: Iterable[str]) -> None:
    """Fail the task if there are problems."""
    if lines := list(problems):
        _leave_problems(lines)
        raise AirflowFailException("; ".join(lines))


def _leave_problems(lines: list[str]) -> None:
    """The command line finds them there once the task has had its last try."""
    get_current_context()["ti"].xcom_push("problems", lines)


def run_ingest(selection: Selection, *, live: bool) -> list[str]:
    from florada.steps.ingest import ingest

    with workspace() as here:
        result = ingest(here, selection, live=live)
    print(
        f"Stored {result.files} files, and rejected {result.rejected}", *result.problems, sep="\n"
    )
    return result.problems


def run_measure(selection: Selection, *, live: bool) -> list[str]:
    from florada.steps.measure import measure

    with workspace() as here:
        result = measure(here, selection, LIVE_FRAMES if live else None)
    print(f"Measured {result.frames} frames", *result.problems, sep="\n")
    return result.problems


def run_summarise(*, live: bool) -> None:
    from florada.steps.notify import notify
    from florada.steps.summarise import summarise

    with workspace() as here:
        summarise(here)
        if live:
            notify(here)
