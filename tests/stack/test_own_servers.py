"""Servers that the user brings: MinIO for the store, and an Airflow with Celery workers."""

import secrets
import socket
from contextlib import ExitStack
from datetime import datetime

import pytest

from florada.stack.airflow import COMMAND, Airflow
from florada.stack.programs import program_folder
from florada.stack.service import Service
from florada.stack.state import HOST, State
from tests.farm import Farm

RESULTS = "SELECT file, coverage, mask, quality FROM frame_coverage ORDER BY file"


@pytest.fixture
def serve(tmp_path):
    """Start a program in a folder of its own, and stop it after the test."""

    def start(name, command, environment, port=None):
        service = Service(name, tmp_path / name)
        service.folder.mkdir()
        running.callback(service.stop)
        service.start(command, environment)
        service.wait_until(lambda: port is None or listening(port))
        return service

    with ExitStack() as running:
        yield start


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def free_port():
    state = State()
    state.claim_port("any")
    return state.ports["any"]


def a_fortnight(farm):
    for day in range(1, 15):
        farm.shoot("north", datetime(2017, 3, day, 12))
    farm.configure("north")


def test_minio_serves_as_the_store(farm, cli, serve, monkeypatch):
    port, password = free_port(), secrets.token_hex()
    minio = [program_folder(["minio-server"]) / "minio", "server", "--address", f"{HOST}:{port}"]
    offline = dict.fromkeys(["MINIO_UPDATE", "MINIO_CALLHOME_ENABLE", "MINIO_BROWSER"], "off")
    login = {"MINIO_ROOT_USER": "grower", "MINIO_ROOT_PASSWORD": password, "HOME": "."}
    server = serve("minio", [*minio, "data"], offline | login, port)
    monkeypatch.setenv("FLORADA_STORE_URL", f"http://{HOST}:{port}/coffee")
    monkeypatch.setenv("FLORADA_STORE_ACCESS_KEY", "grower")
    monkeypatch.setenv("FLORADA_STORE_SECRET_KEY", password)
    monkeypatch.delenv("FLORADA_STORE_REGION")
    a_fortnight(farm)

    cli("backfill", "--local")

    assert "2017-03-07" in cli("events").out
    assert len(list((server.folder / "data/coffee/originals").iterdir())) == 14


def test_celery_workers_give_the_rows_of_a_local_run(farm, cli, serve, tmp_path, monkeypatch):
    a_fortnight(farm)
    cli("backfill", "--local")
    expected = farm.rows(RESULTS)
    for name in ("DATABASE", "STORE"):
        monkeypatch.delenv(f"FLORADA_{name}_URL")

    port = free_port()
    valkey = program_folder(["valkey-server"]) / "valkey-server"
    serve("broker", [valkey, "--bind", HOST, "--port", str(port)], {}, port)
    local = Airflow._configuration

    def with_celery(airflow):
        options = local(airflow)
        options["core"]["executor"] = "CeleryExecutor"
        results = f"db+{options['database']['sql_alchemy_conn']}"
        return options | {
            "celery": {"broker_url": f"redis://{HOST}:{port}", "result_backend": results}
        }

    monkeypatch.setattr(Airflow, "_configuration", with_celery)
    stack = farm.workspace.stack
    try:
        stack.up()
        # The worker that segments has the settings, but neither the photographs nor Airflow's home.
        far = Farm(tmp_path / "far")
        far.configure({"name": "north", "source": "not mounted"})
        workers = {}
        for queue, folder in {"default": farm.folder, "gpu": far.folder}.items():
            home = {"AIRFLOW_HOME": str(tmp_path / queue), "FLORADA_WORKSPACE": str(folder)}
            command = [*COMMAND, "celery", "worker", "--skip-serve-logs", "--concurrency", "1"]
            command += ["--queues", queue, "--celery-hostname", queue]
            environment = stack.airflow.environment() | stack.variables() | home
            workers[queue] = serve(queue, command, environment)

        cli("backfill")

        assert farm.rows(RESULTS) == expected
        assert farm.column("SELECT count(*) FROM measurements") == [14]
        ran = {
            queue: {log.name for log in worker.folder.glob("logs/*/*/task_id=*")}
            for queue, worker in workers.items()
        }
        assert ran["gpu"] == {"task_id=measure"}
        assert "task_id=measure" not in ran["default"]
    finally:
        stack.down()
