"""Frames a second for decoding, for segmentation and for a whole backfill, in one run.

Run as `python benchmarks/backfill.py FOLDER [--days 92] [--azimuths 3]`. FOLDER keeps the rendered
frames between runs; its database and store are made anew each time.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

import cv2
import typer

from florada.settings import FILE_NAME, SHOOTING_TIMES
from florada.steps.threads import threads
from florada.synthetic.season import render_season
from florada.template import settings_text
from florada.vision.decode import decode
from florada.vision.segmenter import BUNDLED, load

FIRST = date(2017, 3, 1)
SAMPLE = 300


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(folder: Path, days: int = 14, azimuths: int = 1, height: int = 1080) -> None:
    def florada(*words: str) -> None:
        command = [Path(sys.executable).with_name("florada"), "--workspace", workspace, *words]
        subprocess.run(command, check=True, capture_output=True)

    frames, workspace = folder.resolve() / f"{height}p-{days}-days", folder / "workspace"
    size, last = (height * 16 // 9, height), FIRST + timedelta(days - 1)
    views = render_season(
        frames, size=size, azimuths=azimuths, first=FIRST, last=last, times=SHOOTING_TIMES
    )
    files = [file for view in views for file in sorted((frames / view.name).glob("*.jpg"))]
    sample = [file.read_bytes() for file in files[:: max(len(files) // SAMPLE, 1)]]

    cv2.setNumThreads(1)
    segmenter = load(BUNDLED.read_bytes())
    segmenter.segment(decode(sample[0]))

    def rate(work: Callable[[bytes], object]) -> float:
        with threads(segmenter.threads) as pool:
            return len(sample) / seconds(lambda: [None for _ in pool.map(work, sample)])

    rates = {"Decoding": rate(decode)}
    bare = rates["Decoding and segmentation"] = rate(lambda jpeg: segmenter.segment(decode(jpeg)))

    shutil.rmtree(workspace, ignore_errors=True)
    workspace.mkdir()
    cameras = [{"name": view.name, "source": frames / view.name} for view in views]
    try:
        (workspace / FILE_NAME).write_text(settings_text("rendered", "+08:00", []))
        florada("up")
        time.sleep(15)  # for the first live runs to end
        (workspace / FILE_NAME).write_text(settings_text("rendered", "+08:00", cameras))
        whole, again = (seconds(lambda: florada("backfill")) for _ in range(2))
    finally:
        florada("down")
    rates["Backfill through Airflow"] = len(files) / whole

    print(f"{len(files):,} frames of {size[0]} x {size[1]}, on {segmenter.threads} threads")
    for name, value in rates.items():
        print(f"{name:28}{value:7.1f} frames/s {value / bare:7.0%}")
    print(f"The backfill took {whole:.0f} s, and {again:.0f} s ({again / whole:.0%}) when repeated")


if __name__ == "__main__":
    typer.run(main)
