import logging
import traceback

import pytest

from florada.cameras.sources import Snapshot, open_source
from florada.errors import FloradaError
from florada.settings import Camera
from tests.cameras.fake_camera import PASSWORD, PICTURE, serving


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


def fetch(server, path, **keys):
    return open_source(Camera(name="north", source=f"{server.address}/{path}", **keys)).fetch()


@pytest.mark.parametrize(
    "path", ["open", "basic", "digest", "moved", "query?usr={user}&pwd={password}"]
)
def test_the_login_is_given_as_the_camera_asks_and_is_never_logged(server, path, caplog):
    caplog.set_level(logging.DEBUG)
    assert fetch(server, path) == PICTURE
    assert any(login.startswith("Basic") for login in server.logins) == (path == "basic")
    assert "hunter2" not in caplog.text


def test_each_camera_may_have_its_own_login(server, monkeypatch):
    with pytest.raises(FloradaError, match="FLORADA_NORTH is not set"):
        fetch(server, "basic", login="FLORADA_NORTH")
    monkeypatch.setenv("FLORADA_NORTH", "hunter2")
    with pytest.raises(FloradaError, match="FLORADA_NORTH has no colon"):
        fetch(server, "basic", login="FLORADA_NORTH")
    monkeypatch.setenv("FLORADA_NORTH", f"admin:{PASSWORD}")
    monkeypatch.delenv("FLORADA_CAMERA_LOGIN")
    assert fetch(server, "basic", login="FLORADA_NORTH") == PICTURE
    with pytest.raises(FloradaError, match="set FLORADA_CAMERA_LOGIN"):
        fetch(server, "basic")


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("basic", "wants another login"),
        ("digest", "wants another login"),
        ("query", "not a whole image"),
        ("cut", "not a whole image"),
        ("broken", "HTTP 500"),
        ("circle", "TooManyRedirects"),
        ("garbled", "RemoteProtocolError"),
        ("video", "sends video"),
    ],
)
def test_a_failure_gives_its_reason_and_no_password(server, monkeypatch, caplog, path, reason):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("FLORADA_CAMERA_LOGIN", "admin:hunter2-wrong")
    with pytest.raises(FloradaError, match=reason) as caught:
        fetch(server, path + "?usr={user}&pwd={password}")
    assert caught.value.__context__ is None
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_an_answer_that_trickles_in_meets_the_deadline(server):
    with pytest.raises(FloradaError, match=r"took over 0\.3 seconds"):
        Snapshot(f"{server.address}/trickle", deadline_seconds=0.3).fetch()


def test_an_endless_answer_meets_the_size_cap(server):
    with pytest.raises(FloradaError, match="over 1 MB"):
        Snapshot(f"{server.address}/endless", max_bytes=1_000_000).fetch()
