"""What examining adds to a 1080p frame on one core, and a repeat ingest of 100,000 known files.

Run as `python benchmarks/frames.py`. It starts a Postgres and an S3 server of its own.
"""

import os
import statistics
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer

from florada.cameras.schedule import place
from florada.cameras.times import read_clock
from florada.settings import FILE_NAME, Camera, Site
from florada.steps.ingest import ingest
from florada.steps.workspace import Selection, Workspace
from florada.storage.database import run
from florada.synthetic.season import Scene, views
from florada.template import settings_text
from florada.vision.decode import decode
from florada.vision.examine import View, examine
from florada.vision.header import read_header
from florada.vision.region import coverage
from florada.vision.segmenter import BUNDLED, load

MOMENTS = {"no flowers": datetime(2017, 3, 12, 11), "full bloom": datetime(2017, 4, 11, 11)}
CAMERA = Camera(name="north", source="north")
SITE = Site(name="hillside", timezone="Asia/Shanghai", latitude=25, longitude=98.9)


def examining(repeats: int) -> None:
    """With a region and a drifted view, which is the most work."""
    cv2.setNumThreads(1)
    scene, segmenter = Scene(views(1)[1], (1920, 1080)), load(BUNDLED.read_bytes(), "cpu")
    for name, moment in MOMENTS.items():
        photo, _ = scene.frame(moment)
        jpeg = cv2.imencode(".jpg", photo[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
        view = View(np.tri(1080, 1920, 600, bool), np.roll(photo, 9, axis=1))
        bare, added = [], []
        for _ in range(repeats):
            start = time.process_time()
            image = decode(jpeg)
            flowers = segmenter.segment(image)
            middle = time.process_time()
            path, exif = f"north_{moment:%Y_%m_%d_%H%M%S}.jpg", read_header(jpeg).exif_time
            place(read_clock(path, exif, datetime.now(UTC), CAMERA, SITE).camera_time, (), SITE)
            coverage(flowers, examine(image, view).region)
            bare.append(middle - start)
            added.append(time.process_time() - middle)
        base, extra = statistics.median(bare), statistics.median(added)
        print(
            f"{name}: decoding and segmenting {1000 * base:.1f} ms, "
            f"examining {1000 * extra:.1f} ms more ({extra / base:.0%})"
        )


def repeat_ingest(folder: Path, files: int) -> None:
    """The files are empty, and are marked as stored: a repeat ingest opens none."""
    for number in range(files):
        moment = datetime(2017, 1, 1) + timedelta(minutes=10 * number)
        file = folder / f"north/{moment:%Y/%m/%d/north_%Y_%m_%d_%H%M%S}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    cameras = [{"name": CAMERA.name, "source": "north"}]
    (folder / FILE_NAME).write_text(settings_text(SITE.name, SITE.timezone, cameras))
    workspace = Workspace(folder)
    try:
        workspace.stack.up(with_airflow=False)
        ingest(workspace, Selection(), live=True)
        with workspace.database.begin() as connection:
            run(connection, "UPDATE files SET original = 'originals/' || md5(path)")
        start, core_start = time.perf_counter(), time.process_time()
        result = ingest(workspace, Selection())
        seconds, core_seconds = time.perf_counter() - start, time.process_time() - core_start
    finally:
        workspace.stack.down()
    assert (result.files, result.rejected, result.problems) == (0, 0, [])
    print(f"{files:,} known files: {seconds:.1f} s, with {core_seconds:.1f} s of Florada's CPU")


def main(repeats: int = 50, files: int = 100_000) -> None:
    # With these set, the rows would go to someone's real database.
    for name in [name for name in os.environ if name.startswith("FLORADA_")]:
        del os.environ[name]
    examining(repeats)
    with TemporaryDirectory() as folder:
        repeat_ingest(Path(folder), files)


if __name__ == "__main__":
    typer.run(main)
