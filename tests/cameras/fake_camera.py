"""A camera on loopback, with a path for each way to answer."""

import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from hashlib import md5
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from urllib.parse import parse_qs
from urllib.request import parse_http_list, parse_keqv_list

from PIL import Image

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

    def send(self, status=200, body=None, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(self.server.picture if body is None else body)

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


@contextmanager
def serving(monkeypatch):
    monkeypatch.setenv("FLORADA_CAMERA_LOGIN", f"admin:{PASSWORD}")
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), FakeCamera) as server:
        server.logins, server.picture = [], PICTURE
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
