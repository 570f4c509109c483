import os
import shutil
import socket
import stat
import subprocess
from contextlib import suppress

import psutil
import pytest
from minio import Minio, S3Error
from sqlalchemy.exc import OperationalError

from florada.storage.database import connect
from tests.farm import Farm


@pytest.fixture
def own(tmp_path):
    """A workspace with its own Postgres and S3 server, in a private folder."""
    tmp_path.chmod(0o700)
    farm = Farm(tmp_path / "café da manhã")
    farm.configure()
    farm.workspace.stack.up(with_airflow=False)
    yield farm
    farm.workspace.stack.down()


def test_passwords_are_private_and_the_servers_ask_for_them(own):
    stack = own.workspace.stack

    assert stat.S_IMODE(own.folder.parent.stat().st_mode) == 0o700
    assert stat.S_IMODE(stack.home.stat().st_mode) == 0o700
    assert stat.S_IMODE((stack.home / "servers.json").stat().st_mode) == 0o600
    for role in ("florada", "postgres"):
        with pytest.raises(OperationalError, match="password"):
            connect(stack.postgres.url(role, "wrong")).connect()
    key = own.workspace.store.put("originals", b"private", ".jpg")
    with pytest.raises(S3Error, match="AccessDenied"):
        Minio(stack.garage.address.removeprefix("http://"), secure=False).get_object("florada", key)
    logs = "".join(log.read_text() for log in stack.home.glob("*.log"))
    assert stack.state.database_password not in logs
    assert stack.state.s3_secret not in logs


def test_up_recovers_from_a_crash_with_its_ports_taken_and_its_ids_reused(own):
    before = own.workspace
    key = before.store.put("originals", b"kept" * 5000, ".jpg")
    own.rows("INSERT INTO models VALUES ('kept', '', '', '{}')")
    for server in before.stack.servers(with_airflow=False):
        processes = server.service.processes()
        for process in processes:
            with suppress(psutil.NoSuchProcess):  # Postgres's helpers end by themselves.
                process.kill()
        psutil.wait_procs(processes, timeout=1)

    with (
        socket.create_server(("127.0.0.1", before.stack.state.ports["postgres"])),
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger,
    ):
        (before.stack.home / "garage.pid").write_text(str(stranger.pid))
        own.workspace.stack.up(with_airflow=False)

        assert stranger.poll() is None
    assert own.workspace.store.get(key) == b"kept" * 5000
    assert own.column("SELECT id FROM models") == ["kept"]


def test_a_copy_of_a_stopped_workspace_runs_beside_it_with_all_its_data(own, tmp_path):
    key = own.workspace.store.put("originals", b"backed up", ".jpg")
    own.rows("INSERT INTO models VALUES ('kept', '', '', '{}')")
    own.spawn("down")
    subprocess.run([shutil.which("cp"), "-a", own.folder, tmp_path / "copy"], check=True)
    copy = Farm(tmp_path / "copy")
    own.workspace.stack.up(with_airflow=False)

    try:
        copy.workspace.stack.up(with_airflow=False)
        assert copy.workspace.store.get(key) == b"backed up"
        assert copy.column("DELETE FROM models RETURNING id") == ["kept"]
    finally:
        copy.spawn("down")
    assert own.column("SELECT id FROM models") == ["kept"]


def test_down_works_with_broken_settings(own):
    (own.folder / "florada.toml").write_text("not toml")
    pid = own.workspace.stack.postgres.service.pid()

    own.spawn("down")

    assert os.waitpid(pid, 0) == (pid, 0)
    assert own.spawn("status", check=False).out.count("stopped") == 3
