"""### Train a model on labelled photos

Trigger this with a method, or run `florada train`. `bin-cnn` fine-tunes the default model, for
which a few frames are enough; the others are the methods of Wei et al. (2020).

- Leave **Folder** empty to learn from the frames labelled in the Florada page. Otherwise give a
  folder with `images/` and `masks/` that the worker can read.
- The log of `train` gives the scores on the held-out days. The model and its curves are written
  to `models/` in the worker's workspace, and the model is stored.
- It is **not activated**. When the scores please you: `florada models --activate ID`.
- A task that is retried or cleared goes on from its last finished epoch.
"""

from typing import Any

from airflow.sdk import DAG, Param, get_current_context, task
from florada.dags import tasks


def whole_number(default: int, title: str, description: str, **limits: Any) -> Param:
    return Param(default, type="integer", title=title, description=description, **limits)


FORM = {
    "method": Param(
        "bin-cnn",
        type="string",
        enum=["bin-cnn", "otsu", "paper-cnn", "paper-bin-cnn", "spmg"],
        title="Method",
    ),
    "folder": Param(
        None, type=["null", "string"], title="Folder", description="Empty: the page's labels."
    ),
    "split": Param(
        None,
        type=["null", "string"],
        enum=[None, "day", "camera"],
        title="Hold out by",
        description="Empty: by day, or by camera if there is one day.",
    ),
    "start": Param(
        "pretrained",
        type="string",
        title="Start",
        description="pretrained, gaussian (VGG only), or a model to go on from.",
    ),
    "epochs": whole_number(100, "Epochs", "At most.", minimum=0),
    "frozen": whole_number(0, "Frozen groups", "Of VGG: quicker.", minimum=0, maximum=5),
    "samples": whole_number(21_087, "Samples", "The most windows or patches.", minimum=100),
    "stride": whole_number(31, "Stride", "Pixels between windows.", minimum=1, maximum=31),
    "seed": whole_number(0, "Seed", "The same seed gives the same model.", minimum=0),
    "flower_size": Param(
        None,
        type=["null", "number"],
        minimum=1,
        title="Flower size",
        description="A typical cluster's width, in pixels.",
    ),
}


def log_progress(stage: str, done: int, total: int) -> None:
    if done % (total // 10 + 1) == 0 or stage == "Epochs":
        print(f"{stage}: {done} of {total}")


with DAG("florada_train", params=FORM, doc_md=__doc__, max_active_runs=1, **tasks.DEFAULTS):

    @task(**tasks.LEARNING)
    def train() -> str:
        """The id of the new model."""
        from florada.steps.models import find_model, model_weights
        from florada.steps.train import train_model
        from florada.training.recipe import STARTS, Recipe

        form = {name: get_current_context()["params"][name] for name in FORM}
        method, folder = form.pop("method"), form.pop("folder")
        with tasks.workspace() as here:
            if form["start"] not in STARTS:
                form["start"] = model_weights(here, find_model(here, form["start"]))
            recipe = Recipe(**form, device=here.settings.device)
            photos = here.folder / folder if folder else None
            out = here.folder / "models" / f"{method}.safetensors"
            model, trained = train_model(here, photos, method, out, recipe, log_progress)
        print(trained, f"Stored as {model}", sep="\n")
        return model

    train()
