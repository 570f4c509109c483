"""House rules for every DAG, as Airflow parses them."""

import subprocess
import sys
from json import loads

import pytest

from tests.farm import Farm

DESCRIBE = """
import json
from importlib.resources import files
from airflow.dag_processing.dagbag import DagBag

bag = DagBag(str(files("florada.dags")))
assert not bag.import_errors, bag.import_errors
print(json.dumps({
    dag.dag_id: {
        "manual": dag.doc_md,
        "form": {name: dag.params.get_param(name).schema for name in dag.params},
        "tasks": {
            task.task_id: [task.retries, bool(task.execution_timeout), task.queue, task.pool]
            for task in dag.tasks
        },
    }
    for dag in bag.dags.values()
}))
"""


@pytest.fixture(scope="module")
def dags(tmp_path_factory):
    farm = Farm(tmp_path_factory.mktemp("dags"))
    farm.configure("north", name="São {{ João }}", top={"gpu_queue": "big", "gpu_pool": "cards"})
    environment = {"AIRFLOW_HOME": str(farm.folder / "airflow")}
    command = [sys.executable, "-c", DESCRIBE]
    done = subprocess.run(command, cwd=farm.folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return loads(done.stdout.splitlines()[-1])


def test_a_site_with_any_name_gets_its_dag(dags):
    assert {"florada_archive", "florada_arrivals"} < set(dags)
    assert len([name for name in dags if name.startswith("florada_site_S_o_Jo_o_")]) == 1


def test_every_dag_has_a_manual_and_every_task_retries_and_a_timeout(dags):
    for name, dag in dags.items():
        assert len(dag["manual"]) > 200, name
        assert all(retries and timeout for retries, timeout, *_ in dag["tasks"].values()), name
        assert all(field["type"] and field["title"] for field in dag["form"].values()), name


def test_only_segmentation_takes_the_gpu_queue_and_pool(dags):
    pipelines = [dag["tasks"] for dag in dags.values() if "ingest" in dag["tasks"]]

    assert len(pipelines) == 3
    for tasks in pipelines:
        assert tasks["measure"][2:] == ["big", "cards"]
        assert tasks["ingest"][2:] == tasks["summarise"][2:] == ["default", "default_pool"]
