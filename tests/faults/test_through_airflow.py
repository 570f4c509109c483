"""What can happen to a backfill that Airflow runs."""

import os
import signal
from contextlib import suppress
from datetime import datetime

import psutil
import pytest

from tests.farm import eventually, has_ended
from tests.faults.archive import FIRST_BATCH, FRAMES, results, stock
from tests.faults.gates import Gates, moments


@pytest.fixture
def gates(airflow_farm):
    gates = Gates(airflow_farm)
    yield gates
    airflow_farm.workspace.stack.up(with_airflow=False)
    gates.remove()


def run_of(command):
    """The path of the command's run, from the address that it prints."""
    command.says("Running in Airflow: ")
    address = command.said.partition("Running in Airflow: ")[2].split()[0]
    return address[address.index("/dags/") :].replace("/runs/", "/dagRuns/")


def tasks_at(gate, farm):
    """The process that waits at the gate, and any that does the same step for a live run."""
    step = {"frames": "ingest", "measurements": "measure", "days": "summarise"}[gate.split()[0]]
    query = {"state": "running", "task_id": step}
    answer = farm.workspace.airflow.request("GET", "/dags/~/dagRuns/~/taskInstances", params=query)
    pids = [task["pid"] for task in answer.json()["task_instances"]]
    scheduler = farm.workspace.stack.airflow.services[1]
    tasks = [process for process in scheduler.processes() if process.pid in pids]
    assert tasks
    return tasks


def is_idle(process):
    with suppress(psutil.NoSuchProcess):
        return "<idle>" in " ".join(process.cmdline())


def test_ctrl_c_leaves_the_run_going_and_says_how_to_stop_it(airflow_farm, gates, backfill):
    farm, moment = airflow_farm, datetime(2016, 3, 7, 12)
    farm.shoot("stopped", moment)
    farm.configure("stopped")
    gates.close(("frames", moment.date()))
    gate = gates.wait(command := backfill(farm))
    run, tasks = run_of(command), tasks_at(gate, farm)

    os.killpg(command.pid, signal.SIGINT)

    said = command.ends_with(130)
    assert "The run goes on in Airflow" in said
    assert "florada backfill --stop" in said
    assert "Still running: Postgres, Object store, Airflow. To stop them: florada down" in said
    assert farm.workspace.airflow.state(run) == "running"
    assert "Stopped 1 backfill." in farm.spawn("backfill", "--stop").out
    eventually(lambda: all(map(has_ended, tasks)))
    assert farm.workspace.airflow.state(run) == "failed"


@pytest.mark.stops_airflow
def test_one_run_outlives_the_death_of_each_of_its_parts(
    undisturbed, airflow_farm, gates, backfill
):
    farm, stack = airflow_farm, airflow_farm.workspace.stack
    services = {each.name: each for server in stack.servers() for each in server.services}
    # A task outlives its worker, so the worker's turn comes after the task's.
    victims = {
        "frames": ["command", "task", "garage"],
        "measurements": ["task", "scheduler", "worker"],
        "days": ["task", "worker", "every server"],
    }
    for seed, (table, names) in enumerate(victims.items()):
        gates.close(*moments(seed, len(names), [table], FIRST_BATCH))
    stock(farm)
    # One of them holds the lock of the queue that they all wait at.
    for worker in eventually(lambda: list(filter(is_idle, services["scheduler"].processes()))):
        worker.kill()
    run, seen = run_of(command := backfill(farm)), set()

    def processes():
        return {process for service in services.values() for process in service.processes()}

    while any(victims.values()):
        gate = gates.wait(command)
        seen |= processes()
        match victim := victims[gate.split()[0]].pop(0):
            case "command":
                command.kill()
                command = backfill(farm)
            case "task" | "worker":
                for task in tasks_at(gate, farm):
                    with suppress(psutil.NoSuchProcess):
                        if (process := task if victim == "task" else task.parent()) in seen:
                            process.kill()
            case "garage":
                os.kill(services["garage"].pid(), signal.SIGKILL)
                gates.open(gate)
                eventually(lambda: farm.workspace.airflow.retrying(run) == "ingest")
                command.says("Waiting: Object store has stopped")
                stack.up()
            case "scheduler":
                os.kill(services["scheduler"].pid(), signal.SIGKILL)
                command.says("Waiting: Airflow has stopped: florada up resumes the work")
                stack.up()
            case "every server":
                for service in services.values():
                    os.kill(service.pid(), signal.SIGKILL)  # which leaves their workers behind
                command.says("Waiting: Postgres has stopped")
                assert farm.spawn("status", check=False).code == 1
                farm.spawn("up")
        gates.open(gate, killed=victim in ("task", "scheduler"))

    assert f"{FRAMES} measured" in command.ends_with(0)
    assert farm.workspace.airflow.state(run) == "success"
    assert results(farm) == undisturbed
    assert gates.writes() == (FRAMES, FRAMES)
    seen |= processes()
    farm.spawn("down")
    assert all(map(has_ended, seen))
