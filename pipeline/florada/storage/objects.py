"""The object store: originals, masks, regions and models, each under the hash of its bytes."""

import hashlib
import mimetypes
from io import BytesIO
from urllib.parse import urlsplit

import urllib3
from minio import Minio, S3Error

from florada.errors import FloradaError

CONNECTIONS = 64


class MissingObject(FloradaError):
    """An object that the database names, and that the store lacks or has altered."""


def key_of(folder: str, data: bytes, suffix: str) -> str:
    return f"{folder}/{hashlib.sha256(data).hexdigest()}{suffix}"


class Store:
    """One bucket, at an address such as https://s3.example.org/florada. Threads may share it."""

    def __init__(self, url: str, access_key: str, secret_key: str, region: str | None) -> None:
        address = urlsplit(url)
        self.bucket = address.path.strip("/")
        plain = address.scheme in ("http", "https") and not address.username
        if not plain or not self.bucket or "/" in self.bucket:
            raise FloradaError("FLORADA_STORE_URL must look like https://host:9000/bucket")
        connections = urllib3.PoolManager(
            maxsize=CONNECTIONS,
            timeout=urllib3.Timeout(connect=10, read=120),
            retries=urllib3.Retry(4, backoff_factor=0.3, status_forcelist=[500, 502, 503, 504]),
        )
        self.client = Minio(
            address.netloc,
            access_key=access_key,
            secret_key=secret_key,
            secure=address.scheme == "https",
            region=region,
            http_client=connections,
        )

    def create(self) -> None:
        if not self.client.bucket_exists(self.bucket):
            try:
                self.client.make_bucket(self.bucket)
            except S3Error as error:
                if error.code != "BucketAlreadyOwnedByYou":  # another process came first
                    raise

    def put(self, folder: str, data: bytes, suffix: str) -> str:
        """Store the bytes and return their key. Storing them again changes nothing."""
        key = key_of(folder, data, suffix)
        kind = mimetypes.types_map.get(suffix, "application/octet-stream")
        self.client.put_object(self.bucket, key, BytesIO(data), len(data), content_type=kind)
        return key

    def get(self, key: str) -> bytes:
        try:
            with self.client.get_object(self.bucket, key) as response:
                data = response.read()
        except S3Error as error:
            if error.code != "NoSuchKey":
                raise
            raise MissingObject(f"the object store has lost {key}: restore it") from None
        if hashlib.sha256(data).hexdigest() not in key:
            raise MissingObject(f"{key} was altered in the object store: restore it")
        return data
