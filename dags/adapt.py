"""### Tune the model to a site, with no labelling

Trigger this with days on which you know that there were no flowers, or run `florada adapt`. The
model learns that nothing inside the cameras' regions on those days is a flower. Choose sunny days
too: glare is what it most often mistakes. The days must be stored already (`florada_archive`).

- Leave both dates empty to use the days marked flower-free in the Florada page.
- The log of `adapt` gives false coverage and recall, before and after.
- **A red `adapt`** has activated nothing that is worse: either the days look as if they were in
  flower, or the new model lost its recall. The log says which.
- `florada_arrivals` then measures the stored frames again. To undo: `florada models --back`.
"""

from airflow.sdk import DAG, Param, get_current_context, task
from florada.dags import tasks

FORM = {
    "site": tasks.site_field(),
    "first": tasks.day_field("First flower-free day", "Empty, with the last: the marked days."),
    "last": tasks.day_field("Last flower-free day", "Included."),
    "cameras": tasks.cameras_field(),
    "activate": Param(
        True, type="boolean", title="Activate", description="Measure with the new model."
    ),
    "despite_events": Param(
        False,
        type="boolean",
        title="Despite events",
        description="I have looked: the flowerings found in these days were false.",
    ),
    "steps": Param(
        500,
        type="integer",
        minimum=1,
        title="Steps",
        description="Fewer are quicker, but cost recall.",
    ),
}

with DAG("florada_adapt", params=FORM, doc_md=__doc__, max_active_runs=1, **tasks.DEFAULTS):

    @task(**tasks.LEARNING)
    def adapt() -> list[str]:
        """The ids of the new models."""
        from florada.steps.adapt import adapt_cameras

        form = get_current_context()["params"]
        if bool(form["first"]) != bool(form["last"]):
            tasks.fail_with(["give both the first and the last flower-free day, or neither"])
        with tasks.workspace() as workspace:
            results = adapt_cameras(
                workspace,
                tasks.form_selection(),
                marked_days=not form["first"],
                despite_events=form["despite_events"],
                activating=form["activate"],
                steps=form["steps"],
            )
        print(*results, sep="\n")
        tasks.fail_with(result.problem for result in results if result.problem)
        return [result.model for result in results]

    adapt()
