import logging
import threading
import traceback
from base64 import b64encode
from contextlib import suppress
from hashlib import md5
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from urllib.parse import parse_qs
from urllib.request import parse_http_list, parse_keqv_list

import pytest
from PIL import Image

from florada.cameras.sources import Snapshot, open_source
from florada.errors import FloradaError
from florada.settings import Camera

PASSWORD = "hunter2:&/ #"
_buffer = BytesIO()
Image.new("RGB", (32, 24), "green").save(_buffer, "JPEG")
PICTURE = _buffer.getvalue()


def digest(*parts):
    return md5(":".join(parts).encode()).hexdigest()


class FakeCamera(BaseHTTPRequestHandler):
    def do_GET(self):
        self.login = self.headers.get("Authorization", "")
        self.server.logins.append(self.login)
        with suppress(ConnectionError):
            getattr(self, self.path[1:].partition("?")[0])()

    def send(self, status=200, body=PICTURE, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def open(self):
        self.send()

    def basic(self):
        if self.login == "Basic " + b64encode(f"admin:{PASSWORD}".encode()).decode():
            return self.send()
        return self.send(401, b"", WWW_Authenticate='Basic realm="camera"')

    def digest(self):
        if self.login.startswith("Digest "):
            sent = parse_keqv_list(parse_http_list(self.login.removeprefix("Digest ")))
            secret, request = digest("admin", "camera", PASSWORD), digest("GET", self.path)
            if sent["response"] == digest(secret, "n", sent["nc"], sent["cnonce"], "auth", request):
                return self.send()
        return self.send(401, b"", WWW_Authenticate='Digest realm="camera", nonce="n", qop="auth"')

    def query(self):
        if parse_qs(self.path.partition("?")[2]) == {"usr": ["admin"], "pwd": [PASSWORD]}:
            return self.send()
        return self.send(200, f"<p>Login failed for {self.path}</p>".encode())

    def moved(self):
        self.send(302, b"", Location="/digest")

    def circle(self):
        self.send(302, b"", Location=self.path)

    def broken(self):
        self.send(500, self.path.encode())

    def garbled(self):
        self.wfile.write(f"{self.path}\r\n\r\n".encode())

    def cut(self):
        self.send(body=PICTURE[:-20])

    def video(self):
        self.send(Content_Type="multipart/x-mixed-replace; boundary=frame")

    def endless(self):
        self.send()
        while True:
            self.wfile.write(bytes(65536))

    def trickle(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nX-Slow: ")
        while not threading.Event().wait(0.02):
            self.wfile.write(b"a")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("FLORADA_CAMERA_LOGIN", f"admin:{PASSWORD}")
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), FakeCamera) as server:
        server.logins = []
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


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
