"""Paging and errors, against a stand-in that speaks just enough of S3."""

import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import pytest

from florada.cameras.sources import SourceFile, open_source
from florada.errors import FloradaError
from florada.settings import Camera
from florada.vision.header import MAX_BYTES, BadImage

FRAMES = ["2017/a.JPG", "2017/b.jpg", "c.png", "d.jpg", "são joão+1.jpg"]
KEYS = sorted(
    [f"north/{path}" for path in [*FRAMES, "2017/", "2017/a.meta", "@eaDir/a.jpg"]]
    + ["north-2/e.jpg", "odd/huge.tif", "odd/busy.jpg"]
)


class FakeS3(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        bucket, _, key = unquote(address.path)[1:].partition("/")
        if "Credential=reader/" not in self.headers.get("Authorization", ""):
            self.send(403, "<Error><Code>AccessDenied</Code></Error>")
        elif bucket != "farm":
            self.send(404, "<Error><Code>NoSuchBucket</Code></Error>")
        elif not key:
            self.send(200, self.page(dict(parse_qsl(address.query))))
        elif key == "odd/cold.jpg":
            self.send(403, "<Error><Code>InvalidObjectState</Code></Error>")
        elif key == "odd/busy.jpg" and not hasattr(self.server, "throttled"):
            self.server.throttled = True
            self.send(429, "<Error><Code>TooManyRequests</Code></Error>")
        elif key in KEYS:
            self.send(200, "frame", MAX_BYTES + 1 if "huge" in key else None)
        else:
            self.send(404, "<Error><Code>NoSuchKey</Code></Error>")

    do_HEAD = do_GET

    def page(self, query):
        keys = [key for key in KEYS if key.startswith(query.get("prefix", ""))]
        end = int(query.get("continuation-token", 0)) + 3
        contents = "".join(
            f"<Contents><Key>{quote(key)}</Key><Size>5</Size>"
            "<LastModified>2017-03-07T00:00:00.250Z</LastModified></Contents>"
            for key in keys[end - 3 : end]
        )
        return (
            f"<ListBucketResult><Name>farm</Name><EncodingType>url</EncodingType>{contents}"
            f"<IsTruncated>{str(end < len(keys)).lower()}</IsTruncated>"
            f"<NextContinuationToken>{end}</NextContinuationToken></ListBucketResult>"
        )

    def send(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/xml")
        self.send_header("Content-Length", str(length or len(body)))
        self.send_header("Last-Modified", "Tue, 07 Mar 2017 00:00:00 GMT")
        self.end_headers()
        self.wfile.write(body.encode() * (self.command == "GET"))

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), FakeS3) as server:
        monkeypatch.setenv("FLORADA_BUCKET_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("FLORADA_BUCKET_REGION", "here")
        monkeypatch.setenv("FLORADA_BUCKET_LOGIN", "reader:hunter2")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield
        server.shutdown()


def bucket(address, **keys):
    return open_source(Camera(name="north", source=address, **keys))


@pytest.mark.parametrize("address", ["s3://farm/north", "s3://farm/north/"])
def test_every_page_of_a_prefix_is_listed_and_read(address):
    source = bucket(address)
    files = list(source.files())
    assert files == [SourceFile(path, 5, datetime(2017, 3, 7, tzinfo=UTC)) for path in FRAMES]
    assert [source.stat(path) for path in FRAMES] == files
    assert {source.read(path) for path in FRAMES} == {b"frame"}
    assert source.stat("gone.jpg") is None


def test_a_glob_picks_from_a_whole_bucket():
    assert [file.path for file in bucket("s3://farm", files="e.*").files()] == ["north-2/e.jpg"]


def test_faults_name_their_fix(monkeypatch):
    with pytest.raises(FloradaError, match=r"NoSuchBucket.*source"):
        list(bucket("s3://orchard/north").files())
    with pytest.raises(FloradaError, match="NoSuchKey"):
        bucket("s3://farm/north").read("gone.jpg")
    with pytest.raises(BadImage, match="over 400 MB"):
        bucket("s3://farm/odd").read("huge.tif")
    with pytest.raises(FloradaError, match="restore it from the archive"):
        bucket("s3://farm/odd").read("cold.jpg")
    monkeypatch.setenv("FLORADA_OTHER", "stranger:hunter2")
    with pytest.raises(FloradaError, match=r"AccessDenied.*FLORADA_OTHER") as caught:
        list(bucket("s3://farm/north", login="FLORADA_OTHER").files())
    assert "hunter2" not in str(caught.value)


def test_a_throttled_request_is_made_again():
    assert bucket("s3://farm/odd").read("busy.jpg") == b"frame"
