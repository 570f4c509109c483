"""What can happen to `florada backfill --local`. Each time, it ends with the undisturbed rows."""

import os
import signal
import subprocess

import psutil
import pytest

from florada.steps.ingest import ingest
from florada.steps.measure import measure
from florada.steps.summarise import summarise
from florada.steps.workspace import Selection
from tests.farm import Farm, eventually, has_ended
from tests.faults.archive import DAYS, FRAMES, lost_objects, results, stock
from tests.faults.gates import Gates, moments


def test_it_is_killed_at_twelve_moments_and_repeats_nothing(undisturbed, farm, backfill):
    stock(farm)
    gates, kills, helpers = Gates(farm), moments(seed=1, count=12), []
    gates.close(*kills)

    for _ in kills:
        gate = gates.wait(command := backfill(farm, "--local"))
        helpers += psutil.Process(command.pid).children()
        command.kill()
        gates.open(gate, killed=True)
    assert lost_objects(farm) == []
    backfill(farm, "--local").ends_with(0)

    assert results(farm) == undisturbed
    assert gates.writes() == (FRAMES, FRAMES)
    assert helpers
    eventually(lambda: all(map(has_ended, helpers)))


def test_two_backfills_and_a_live_run_share_the_same_days(undisturbed, farm, backfill):
    stock(farm)
    gates = Gates(farm)
    gates.close(("frames", DAYS[-1]), ("measurements", DAYS[-1]))
    both = backfill(farm, "--local"), backfill(farm, "--local")

    gate = gates.wait(both[0])
    measure(farm.workspace, Selection(), most=1)
    summarise(farm.workspace)
    gates.open(gate)
    gate = gates.wait(both[0])
    assert ingest(farm.workspace, Selection(), live=True).problems == []
    measure(farm.workspace, Selection(), most=FRAMES)
    summarise(farm.workspace)
    gates.open(gate)

    for each in both:
        assert f"{FRAMES} measured" in each.ends_with(0)
    assert results(farm) == undisturbed
    assert gates.writes() == (FRAMES, FRAMES)


@pytest.fixture
def own(tmp_path):
    """A workspace with a Postgres and an S3 server that the test may break."""
    farm = Farm(tmp_path / "workspace")
    yield farm
    farm.workspace.stack.down()


def start(farm):
    stock(farm)
    farm.workspace.stack.up(with_airflow=False)
    return Gates(farm)


def test_it_says_which_server_died_and_what_ctrl_c_leaves_running(undisturbed, own, backfill):
    gates = start(own)
    gates.close(("frames", DAYS[0]), ("frames", DAYS[-1]), ("measurements", DAYS[-1]))
    gates.close(("days", DAYS[0]))

    gate = gates.wait(command := backfill(own, "--local"))
    os.kill(own.workspace.stack.garage.service.pid(), signal.SIGKILL)
    gates.open(gate)
    assert "Error: the object store at 127.0.0.1:" in command.ends_with(1)

    for _ in ("in ingest", "in measure"):
        gate = gates.wait(command := backfill(own, "--local"))
        os.kill(own.workspace.stack.postgres.service.pid(), signal.SIGKILL)
        assert "Error: Postgres failed: " in command.ends_with(1)
        own.workspace.stack.up(with_airflow=False)
        gates.open(gate)

    gate = gates.wait(command := backfill(own, "--local"))
    os.killpg(command.pid, signal.SIGINT)
    gates.open(gate)
    said = command.ends_with(130)
    assert "What was finished is kept" in said
    assert "Still running: Postgres, Object store. To stop them: florada down" in said

    backfill(own, "--local").ends_with(0)
    assert results(own) == undisturbed
    assert gates.writes() == (FRAMES, FRAMES)


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "workspace"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_it_says_that_the_disk_is_full(undisturbed, small_disk, own, backfill):
    gates, ballast = start(own), small_disk / "ballast"
    gates.close(("frames", DAYS[0]))

    gate = gates.wait(command := backfill(own, "--local"))
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, psutil.disk_usage(small_disk).free)
    gates.open(gate)
    assert "is full: free some space" in command.ends_with(1)
    assert "is full: free some space" in backfill(own, "--local").ends_with(1)

    ballast.unlink()
    backfill(own, "--local").ends_with(0)
    assert results(own) == undisturbed
