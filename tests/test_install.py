"""The package, installed away from the checkout, runs the main job."""

import site
import subprocess
import sys
import sysconfig
from datetime import datetime
from pathlib import Path

import pytest

from tests import farm as farms

CHECKOUT = Path(__file__).parents[1]


def run(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_the_committed_package_runs_the_main_job_through_airflow(tmp_path, monkeypatch):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    wheels, environment = tmp_path / "wheels", tmp_path / "environment"
    pip = [sys.executable, "-m", "pip", "--quiet"]
    run(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, f"git+{CHECKOUT.as_uri()}")
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    python = environment / "bin/python"
    run(*pip, "--python", python, "install", "--no-deps", *wheels.glob("*.whl"))
    # The libraries, some gigabytes, are borrowed. A path in a .pth file leaves out the checkout.
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    monkeypatch.setattr(farms, "FLORADA", environment / "bin/florada")
    farm = farms.Farm(tmp_path / "workspace")
    for day in range(1, 15):
        farm.shoot("photos/north", datetime(2017, 3, day, 12))

    where = run(python, "-c", "import florada.dags as d; print(d.__file__)", cwd=farm.folder)
    farm.spawn("init", "photos")
    try:
        farm.spawn("backfill", "--from", "2017-03-01", "--to", "2017-03-14")
        events = farm.spawn("sql", "--csv", "SELECT camera, peak_date FROM flowering_events")
    finally:
        farm.spawn("down")

    assert Path(where.strip()).is_relative_to(environment)
    assert events.out == "camera,peak_date\nnorth,2017-03-07\n"
