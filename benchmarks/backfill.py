"""A backfill's rate beside the bare segmenter's and the paper's, its memory, and live slots.

Run as `python benchmarks/backfill.py FOLDER`. FOLDER keeps the frames between runs, about 5 GB of
them; its database and store, as large again, are made anew each time.
"""

import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, partial
from itertools import cycle, product
from multiprocessing import get_context
from pathlib import Path
from statistics import mean
from subprocess import DEVNULL
from unittest.mock import patch

import cv2
import psutil
import tomli_w
import typer

from florada.settings import FILE_NAME, SHOOTING_TIMES
from florada.steps.isolation import KEEP_MEMORY
from florada.steps.threads import threads
from florada.steps.workspace import Workspace
from florada.storage.database import run
from florada.synthetic.season import Scene, views
from florada.vision.cores import cores
from florada.vision.decode import decode
from florada.vision.segmenter import BUNDLED, load

FIRST = date(2017, 3, 1)
SAMPLE = 300
SHAKE = 6
"""Pixels. A day is rendered once for each angle, and each of its frames is another crop of that."""

say = partial(print, flush=True)
scene = cache(Scene)


def prepare(folder: Path, days: Iterable[int], height: int) -> dict[str, Path]:
    """Nine cameras' folders, by name. No two frames have the same pixels."""
    width, cameras = height * 16 // 9, {}

    def shoot(angle, names: list[str], day: date) -> None:
        moments = [datetime.combine(day, slot) for slot in SHOOTING_TIMES]
        files = [cameras[name] / f"{at:%Y_%m_%d_%H%M%S}.jpg" for name in names for at in moments]
        if all(map(Path.exists, files)):
            return
        rendered, _ = scene(angle, (width + SHAKE, height + SHAKE)).frame(moments[3])
        image = cv2.cvtColor(rendered, cv2.COLOR_RGB2BGR)
        for file, (top, left) in zip(files, product(range(SHAKE), repeat=2), strict=False):
            crop = image[top : top + height, left : left + width]
            draft = folder / f"{angle.name}.part"
            draft.write_bytes(cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, 88])[1])
            draft.replace(file)

    def shoot_days(angle) -> None:
        names = [f"{folder.name}-{angle.depression:.0f}-{azimuth}" for azimuth in "abc"]
        for name in names:
            cameras[name] = folder / name
            cameras[name].mkdir(parents=True, exist_ok=True)
        for day in days:
            shoot(angle, names, FIRST + timedelta(day))

    with threads(3) as pool:
        list(pool.map(shoot_days, views(1)))
    return cameras


def frames_of(cameras: dict[str, Path]) -> list[Path]:
    return sorted(file for folder in cameras.values() for file in folder.iterdir())


def rate(work: Callable[[bytes], object], jpegs: Sequence[bytes]) -> float:
    """Frames a second, with a frame on each core."""
    start = time.perf_counter()
    with threads(cores()) as pool:
        for _ in pool.map(work, jpegs):
            pass
    return len(jpegs) / (time.perf_counter() - start)


def bare_rates(files: list[Path]) -> tuple[float, float]:
    """From JPEG bytes to flowers, with the bundled model and with the paper's VGG-16."""
    import torch
    from segmentation import sliding_vgg

    torch.set_num_threads(1)
    sample = [file.read_bytes() for file in files[:: max(len(files) // SAMPLE, 1)]]
    segmenter = load(BUNDLED.read_bytes(), "cpu")
    segmenter.segment(decode(sample[0]))
    bare = rate(lambda jpeg: segmenter.segment(decode(jpeg)), sample)
    say(f"Decoding and segmentation: {bare:.2f} frames a second, over {len(sample)} frames")
    paper = rate(sliding_vgg(), sample[: cores()])
    say(f"The paper's VGG-16 at stride 31: {paper:.3f} frames a second")
    return bare, paper


def bare_rates_apart(files: list[Path]) -> tuple[float, float]:
    """In a process with the same allocator settings as the pipeline's model."""
    with patch.dict(os.environ, KEEP_MEMORY), get_context("spawn").Pool(1) as process:
        return process.apply(bare_rates, [files])


class Bench:
    """A new workspace, with all its servers."""

    def __init__(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        self.folder = folder
        self.sites: dict[str, dict[str, object]] = {}
        self.configure("rendered", {})

    def configure(self, name: str, cameras: dict[str, Path], **site: object) -> None:
        tables = [{"name": camera, "source": str(source)} for camera, source in cameras.items()]
        self.sites[name] = {"name": name, "timezone": "UTC", "cameras": tables, **site}
        settings = {"device": "cpu", "sites": list(self.sites.values())}
        (self.folder / FILE_NAME).write_text(tomli_w.dumps(settings))

    def start(self, *words: str) -> psutil.Popen:
        florada = Path(sys.executable).with_name("florada")
        return psutil.Popen([florada, *words], cwd=self.folder, stdout=DEVNULL)

    def backfill(self) -> tuple[float, Counter[str]]:
        """The command's seconds, and the most resident megabytes of each kind of process."""
        scheduler = psutil.Process(Workspace(self.folder).stack.airflow.services[1].pid())
        start, command, peaks = time.perf_counter(), self.start("backfill"), Counter[str]()
        while command.poll() is None:
            for process in [command, *scheduler.children(recursive=True)]:
                with suppress(psutil.Error):
                    kind = "model" if "isolation" in " ".join(process.cmdline()) else "task"
                    kind = "command" if process is command else kind
                    peaks[kind] = max(peaks[kind], process.memory_info().rss >> 20)
            with suppress(psutil.TimeoutExpired):
                command.wait(2)
        assert command.returncode == 0, "the backfill failed"
        return time.perf_counter() - start, peaks

    def settle(self) -> None:
        """Wait for the runs that Airflow starts with."""
        airflow, query = Workspace(self.folder).airflow, {"limit": 100}
        runs: list[dict[str, str]] = []
        while len(runs) < 3 or not all(each["end_date"] for each in runs):
            time.sleep(1)
            runs = airflow.request("GET", "/dags/~/dagRuns", params=query).json()["dag_runs"]

    def live_slots(self, counts: Sequence[int], files: list[Path]) -> None:
        """A site for each count, a minute apart. Its cameras upload as the slot starts."""
        photos, database = cycle(files), Workspace(self.folder).database
        soon = (datetime.now(UTC) + timedelta(seconds=165)).replace(second=0, microsecond=0)
        slots = {count: soon + timedelta(minutes=turn) for turn, count in enumerate(counts)}
        sites = {
            count: {f"{count}-{n}": self.folder / f"live/{count}-{n}" for n in range(count)}
            for count in counts
        }
        shown = {folder: next(photos) for site in sites.values() for folder in site.values()}

        def upload(count: int, at: datetime) -> None:
            for folder in sites[count].values():
                folder.mkdir(parents=True, exist_ok=True)
                name = f"{at:%Y_%m_%d_%H%M%S}.jpg"
                (folder / name).write_bytes(shown[folder].read_bytes() + name.encode())

        def measured(at: datetime) -> int:
            with database.connect() as connection:
                rows = "SELECT count(*) FROM frame_coverage WHERE taken_at = :at"
                return run(connection, rows, at=at).scalar_one()

        for count, slot in slots.items():
            upload(count, slot - timedelta(days=1))  # so that the slot is not a camera's first
            self.configure(f"live-{count}", sites[count], shooting_times=[f"{slot:%H:%M}"])
        for count, slot in slots.items():
            time.sleep(max(slot.timestamp() - time.time(), 0))
            upload(count, slot)
            while measured(slot) < count:
                time.sleep(0.5)
            seconds = time.time() - slot.timestamp()
            say(f"A live slot of {count} cameras: in SQL {seconds:.0f} s after its start")


def main(
    folder: Path,
    days: int = 92,
    height: int = 1080,
    most_cameras: int = 200,
    only_prepare: bool = False,
) -> None:
    cv2.setNumThreads(1)
    frames = folder.resolve() / f"{height}p-{days}-days"
    season = prepare(frames / "season", range(days), height)
    tenth = prepare(frames / "tenth", range(-max(days // 10, 1), 0), height)
    scene.cache_clear()
    files = frames_of(season)
    say(f"{len(files):,} frames of {height}p, on {cores()} cores")
    if only_prepare:
        return
    before, bench, speeds = bare_rates_apart(files), Bench(folder.resolve() / "workspace"), {}
    try:
        assert bench.start("up").wait() == 0
        bench.settle()
        for cameras in (tenth, season):
            bench.configure("rendered", cameras)
            (seconds, peaks), count = bench.backfill(), len(frames_of(cameras))
            speeds[count] = count / seconds
            say(f"A backfill of {count:,} frames: {seconds:.0f} s, {speeds[count]:.1f} a second")
            say("  Peak memory:", ", ".join(f"{kind} {size} MB" for kind, size in peaks.items()))
        again, _ = bench.backfill()
        say(f"The same again: {again:.0f} s, {again / seconds:.1%} of the first")

        # A shared machine's speed wanders, which the gap between the two bare rates shows.
        assert bench.start("down").wait() == 0
        bare, paper = map(mean, zip(before, bare_rates_apart(files), strict=True))
        for count, speed in speeds.items():
            share, times = speed / bare, speed / paper
            say(f"{count:,} frames: {share:.0%} of the bare rate, {times:.0f} times the paper's")

        assert bench.start("up").wait() == 0
        bench.live_slots([9, most_cameras], files)
    finally:
        bench.start("down").wait()


if __name__ == "__main__":
    typer.run(main)
