"""Frames under an S3 prefix."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC

import urllib3
from minio import Minio
from minio.datatypes import Object
from minio.error import MinioException, S3Error

from florada.cameras.archive import Archive, SourceFile, is_frame, matches, may_hold_frames
from florada.cameras.logins import read_login
from florada.errors import FloradaError
from florada.settings_values import BUCKET_LOGIN
from florada.vision.header import check_size

URL_VARIABLE = "FLORADA_BUCKET_URL"
REGION_VARIABLE = "FLORADA_BUCKET_REGION"

_FIXES = {
    "NoSuchBucket": f"check the camera's source and {URL_VARIABLE}",
    "NoSuchKey": "it was removed after the listing",
    "InvalidObjectState": "restore it from the archive storage class",
    "PermanentRedirect": f"set {REGION_VARIABLE} to the bucket's region",
    "RequestTimeTooSkewed": "set this machine's clock",
}


class Bucket(Archive):
    def __init__(self, address: str, glob: str | None = None, login: str | None = None) -> None:
        """`login` names the variable that holds `access_key:secret_key`."""
        self.bucket, _, prefix = address.removeprefix("s3://").partition("/")
        # Without its slash, the prefix "north" would take in "north-2" as well.
        self.prefix = f"{prefix.strip('/')}/".lstrip("/")
        self.glob = glob
        self.variable = login or BUCKET_LOGIN
        self.client = _connect(read_login(self.variable, required=bool(login)))

    def files(self) -> Iterator[SourceFile]:
        with self._explaining():
            for item in self.client.list_objects(self.bucket, self.prefix, recursive=True):
                path = str(item.object_name).removeprefix(self.prefix)
                *folders, name = path.split("/")
                wanted = is_frame(name) and all(map(may_hold_frames, folders))
                if wanted and matches(self.glob, path):
                    yield _describe(path, item)

    def stat(self, path: str) -> SourceFile | None:
        with self._explaining(path):
            try:
                return _describe(path, self.client.stat_object(self.bucket, self.prefix + path))
            except S3Error as error:
                if error.code == "NoSuchKey":
                    return None
                raise

    def read(self, path: str) -> bytes:
        with (
            self._explaining(path),
            self.client.get_object(self.bucket, self.prefix + path) as response,
        ):
            check_size(int(response.headers.get("content-length", 0)))
            return response.read()

    @contextmanager
    def _explaining(self, path: str = "") -> Iterator[None]:
        """The client's own messages may quote a key or a signed request, so none is passed on."""
        try:
            yield
        except S3Error as error:
            login = f"check that {self.variable} holds access_key:secret_key, and {REGION_VARIABLE}"
            code = str(error.code)
            raise self._unreadable(path, code, _FIXES.get(code, login)) from None
        except (MinioException, urllib3.exceptions.HTTPError, SyntaxError):
            fix = f"check that {URL_VARIABLE} is the address of a running S3 server"
            raise self._unreadable(path, "no answer from S3", fix) from None
        except ValueError:
            raise self._unreadable(path, "not a bucket's name", "correct the source") from None

    def _unreadable(self, path: str, cause: str, fix: str) -> FloradaError:
        return FloradaError(f"cannot read s3://{self.bucket}/{self.prefix}{path} ({cause}); {fix}")


def _connect(login: tuple[str, str] | None) -> Minio:
    scheme, _, host = (os.environ.get(URL_VARIABLE) or "s3.amazonaws.com").rpartition("://")
    access_key, secret_key = login or (None, None)
    # The client's own defaults wait half an hour for a server that has gone.
    pool = urllib3.PoolManager(
        timeout=urllib3.Timeout(connect=10, read=60),
        retries=urllib3.Retry(2, backoff_factor=0.2, status_forcelist=(429, 500, 502, 503, 504)),
        maxsize=16,
    )
    try:
        return Minio(
            host.rstrip("/"),
            access_key=access_key,
            secret_key=secret_key,
            secure=scheme.lower() != "http",
            region=os.environ.get(REGION_VARIABLE) or None,
            http_client=pool,
        )
    except ValueError:
        raise FloradaError(
            f"{URL_VARIABLE} or {REGION_VARIABLE} is malformed; give the server alone, "
            "such as https://s3.example.org:9000, and a region such as us-east-1"
        ) from None


def _describe(path: str, item: Object) -> SourceFile:
    assert item.last_modified and item.size is not None
    # A listing gives milliseconds and a single object does not; the two must compare equal.
    return SourceFile(path, item.size, item.last_modified.astimezone(UTC).replace(microsecond=0))
