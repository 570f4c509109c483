"""The DAGs that adapt and train, on a real Airflow."""

from datetime import datetime

from florada.cli.runs import run_dag
from tests.labelled import training_set


def test_the_adapt_dag_activates_a_model_and_refuses_days_in_flower(airflow_farm):
    farm, form = airflow_farm, {"cameras": ["adapting"], "steps": 60}
    farm.configure("adapting")
    farm.shoot("adapting", datetime(2017, 3, 12, 11))
    farm.shoot("adapting", datetime(2017, 4, 11, 11))
    farm.spawn("backfill", "--local")

    form |= {"first": "2017-03-12", "last": "2017-04-11"}
    [problem] = run_dag(farm.workspace, "florada_adapt", form)
    assert "in flower" in problem

    assert run_dag(farm.workspace, "florada_adapt", form | {"last": "2017-03-12"}) == []
    origin = "SELECT origin FROM cameras JOIN models ON models.id = model WHERE name = 'adapting'"
    assert farm.column(origin) == ["adapted"]


def test_the_train_dag_stores_a_model(airflow_farm):
    farm = airflow_farm
    training_set(farm.folder / "labelled")
    form = {"method": "spmg", "folder": "labelled", "samples": 1000}

    assert run_dag(farm.workspace, "florada_train", form) == []

    [key] = farm.column("SELECT weights FROM models WHERE details ->> 'method' = 'spmg'")
    assert farm.workspace.store.get(key) == (farm.folder / "models/spmg.safetensors").read_bytes()
