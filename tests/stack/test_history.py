import os
import time

from florada.stack.history import LOG_BYTES
from florada.storage.database import connect, run
from tests.farm import eventually


def test_the_daily_tidy_drops_old_runs_and_logs_and_keeps_new_ones(airflow_farm):
    stack, airflow = airflow_farm.workspace.stack, airflow_farm.workspace.airflow
    old, new = (airflow.trigger("florada_tidy", {}) for _ in range(2))
    eventually(lambda: airflow.state(new) == airflow.state(old) == "success")
    ids = [airflow.request("GET", each).json()["dag_run_id"] for each in (old, new)]
    logs = [stack.airflow.folder / f"logs/dag_id=florada_tidy/run_id={each}" for each in ids]
    os.utime(logs[0], (time.time() - 31 * 86400,) * 2)
    engine = connect(stack.postgres.url("airflow", stack.state.airflow_database_password))
    with engine.begin() as connection:
        age = "UPDATE dag_run SET start_date = now() - interval '31 days' WHERE run_id = :id"
        run(connection, age, id=ids[0])
    engine.dispose()
    with stack.garage.service.log.open("a") as log:
        log.write("an old line\n" * (LOG_BYTES // 10) + "the last line\n")

    tidy = airflow.trigger("florada_tidy", {})
    eventually(lambda: airflow.state(tidy) == "success")

    assert [airflow.request("GET", each).status_code for each in (old, new)] == [404, 200]
    assert [each.exists() for each in logs] == [False, True]
    kept = stack.garage.service.log.read_text()
    assert len(kept) < LOG_BYTES
    assert kept.startswith("an old line\n")
    assert "the last line\n" in kept
