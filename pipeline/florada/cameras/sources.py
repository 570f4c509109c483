"""The source that a camera's settings describe."""

from pathlib import Path

from florada.cameras.archive import Archive, SourceFile
from florada.cameras.bucket import Bucket
from florada.cameras.folder import Folder
from florada.cameras.snapshot import Snapshot
from florada.settings import Camera

__all__ = ["Archive", "Snapshot", "SourceFile", "open_source"]


def open_source(camera: Camera) -> Archive | Snapshot:
    """Nothing is contacted until the source is listed, read or fetched."""
    if camera.source.startswith("s3://"):
        return Bucket(camera.source, camera.files, camera.login)
    if camera.source.startswith(("http://", "https://")):
        return Snapshot(camera.source, camera.login)
    return Folder(Path(camera.source), camera.files, camera.roi)
