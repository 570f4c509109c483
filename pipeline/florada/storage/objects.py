"""The object store: originals, masks, regions and models, each under the hash of its bytes."""

import hashlib
import mimetypes
from io import BytesIO
from urllib.parse import urlsplit

import urllib3
from minio import Minio, S3Error

from florada.errors import FloradaError

CONNECTIONS = 64
LARGEST_PUT = 5 * 2**30
"""S3's limit for one request. Left to itself, the client sends anything over 5 MiB in parts, whose
first and last request it never retries, and which a killed worker leaves behind, unseen but billed.
"""
_BAD_KEY = ("AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch")
_RACED = ("BucketAlreadyOwnedByYou", "OperationAborted")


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
            retries=urllib3.Retry(
                4, backoff_factor=0.3, status_forcelist=[429, 500, 502, 503, 504]
            ),
        )
        try:
            self.client = Minio(
                address.netloc,
                access_key=access_key,
                secret_key=secret_key,
                secure=address.scheme == "https",
                region=region,
                http_client=connections,
            )
        except ValueError as error:
            raise FloradaError(
                f"{error}: correct FLORADA_STORE_URL or FLORADA_STORE_REGION"
            ) from None

    def create(self) -> None:
        """Make the bucket, unless it exists or another process is making it."""
        try:
            if not self.client.bucket_exists(self.bucket):
                self.client.make_bucket(self.bucket)
        except ValueError as error:
            raise FloradaError(f"{error}: correct FLORADA_STORE_URL") from None
        except S3Error as error:
            if error.code in _BAD_KEY:
                raise FloradaError(
                    f"the object store refused the key for {self.bucket} ({error.code}): check "
                    "FLORADA_STORE_ACCESS_KEY, FLORADA_STORE_SECRET_KEY and FLORADA_STORE_REGION"
                ) from None
            if error.code not in _RACED:
                raise

    def put(self, folder: str, data: bytes, suffix: str) -> str:
        """Store the bytes and return their key. Storing them again changes nothing."""
        key = key_of(folder, data, suffix)
        kind = mimetypes.types_map.get(suffix, "application/octet-stream")
        self.client.put_object(
            self.bucket, key, BytesIO(data), len(data), kind, part_size=LARGEST_PUT
        )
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
