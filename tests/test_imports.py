"""Imports point one way, and the quick commands stay quick."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "pipeline/florada"
FACES = {"florada.cli", "florada.web", "florada.dags", "florada.plugins"}
SERVERS = {"airflow", "sqlalchemy", "psycopg2", "pydantic", "minio"}
SCIENCE = (
    FACES
    | SERVERS
    | {f"florada.{each}" for each in ("steps", "storage", "stack", "settings", "cameras")}
)
FORBIDDEN = {
    "steps": FACES | {"airflow"},
    **dict.fromkeys(["cameras", "storage", "stack"], FACES | {"florada.steps", "airflow"}),
    **dict.fromkeys(["vision", "training", "phenology", "synthetic"], SCIENCE),
}


def imported(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", FORBIDDEN)
def test_a_package_imports_nothing_above_it(package):
    forbidden = tuple(f"{name}." for name in FORBIDDEN[package])
    names = [
        (file.name, name) for file in (PACKAGE / package).glob("*.py") for name in imported(file)
    ]

    assert names
    assert [(file, name) for file, name in names if f"{name}.".startswith(forbidden)] == []


@pytest.mark.parametrize("words", [["--help"], ["events"], ["sql", "SELECT 1"]])
def test_a_quick_command_imports_neither_torch_nor_airflow(farm, words):
    farm.configure("north")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from florada.cli.main import main; main()",
    ]

    done = subprocess.run([*command, *words], capture_output=True, text=True, check=True)

    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in modules
    assert not modules & {"torch", "airflow"}


@pytest.mark.parametrize(
    ("module", "unused"),
    [
        ("florada.steps.train", {"torch", "sklearn"}),
        ("florada.steps.adapt", {"torchvision", "sklearn"}),
        ("florada.training.train", {"torchvision", "sklearn", "matplotlib"}),
    ],
)
def test_learning_loads_a_library_only_to_use_it(module, unused):
    command = [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"]

    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    assert module in modules
    assert not unused & set(modules)
