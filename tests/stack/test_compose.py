"""Compose itself reads docker-compose.yml. No container is started."""

import json
import subprocess
from pathlib import Path

from florada.stack.programs import program_folder

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = [
    "ADMIN_PASSWORD",
    "AIRFLOW_SECRET",
    "BROKER_PASSWORD",
    "DATABASE_PASSWORD",
    "STORE_KEY",
    "STORE_RPC_SECRET",
    "STORE_SECRET",
]


def compose(secrets):
    command = [program_folder(["docker-compose"]) / "docker-compose", "--file", FILE]
    command += ["--env-file", "/dev/null", "--profile", "gpu", "config", "--format", "json"]
    return subprocess.run(command, env=dict.fromkeys(secrets, "x"), capture_output=True, text=True)


def test_services_are_pinned_checked_and_published_on_loopback_only():
    services = json.loads(compose(SECRETS).stdout)["services"]

    assert services["gpu-worker"]["command"][-2:] == ["--queues", "gpu"]
    for name, service in services.items():
        assert service["image"].partition(":")[2] not in ("", "latest"), name
        assert "healthcheck" in service or name.endswith("-setup"), name
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name


def test_no_password_has_a_default():
    for secret in SECRETS:
        assert f"{secret} is missing" in compose(set(SECRETS) - {secret}).stderr
