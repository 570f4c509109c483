"""How quickly the Flowering page answers with 9,108 frames: `python benchmarks/page.py DIR`.

DIR is made on the first run, and its servers are stopped at the end. Three days of one camera are
rendered at 1080p and measured; the other rows of the nine cameras' season are copies made in SQL.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path
from statistics import median

import typer
from playwright.sync_api import Browser, Page, sync_playwright
from simplejpeg import encode_jpeg

from florada.settings import FILE_NAME, SHOOTING_TIMES
from florada.steps.summarise import summarise
from florada.steps.workspace import Workspace
from florada.storage.database import run
from florada.synthetic.season import FLOWERINGS, Scene, share_in_flower, views
from florada.template import settings_text

PEAK = date(2017, 4, 11)
VISITS = 5
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

MULTIPLY = """
    INSERT INTO frames (
        camera_id, original, file, width, height, modified, camera_time, time_source, taken_at,
        local_date, local_time, slot, clock_suspect, setup_id, pending
    )
    SELECT
        setups.camera_id, concat(original, '-', day), file, width, height, modified, day + slot,
        time_source, taken_at + (day - local_date) * interval '1 day', day, slot, slot, false,
        setups.id, false
    FROM frames, setups, (SELECT date '2017-03-01' + generate_series(0, 91)) AS days (day)
    WHERE local_date = :peak AND NOT (setups.id = setup_id AND abs(day - local_date) <= 1);

    INSERT INTO measurements (frame_id, setup_id, quality, coverage, lighting, moved)
    SELECT
        id, setup_id, 'ok',
        (0.0002 + 0.12 * coalesce((CAST(:shares AS json) ->> local_date::text)::float, 0))
            * (0.8 + id % 5 / 10.0),
        CASE WHEN slot BETWEEN '11:00' AND '15:00' THEN 'intense' ELSE 'soft' END, false
    FROM frames ON CONFLICT DO NOTHING;

    INSERT INTO stale_days SELECT DISTINCT camera_id, local_date FROM frames;
    ANALYZE
"""

# Times are taken inside the browser, from the click or key to the paint that shows its effect.
OPEN = """async (link) => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const count = (selector) =>
        document.querySelector("iframe")?.contentDocument?.querySelectorAll(selector).length ?? 0;
    const [start, times] = [performance.now(), {}];
    link.click();
    for (const [name, selector, wanted] of [["events", "table", 1], ["charts", ".drawn", 2]]) {
        while (count(selector) < wanted) {
            if (performance.now() - start > 120_000) throw new Error(`no ${name} appeared`);
            await painted();
        }
        await painted();
        times[name] = performance.now() - start;
    }
    return times;
}"""
STEP = """async () => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const [start, before] = [performance.now(), document.querySelector(".photo img").src];
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
    while (document.querySelector(".photo img").src === before) await painted();
    await painted();
    return performance.now() - start;
}"""


def florada(folder: Path, *words: str) -> None:
    program = Path(sys.executable).with_name("florada")
    subprocess.run([program, *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def build(folder: Path) -> None:
    cameras = [{**vars(view), "source": view.name} for view in views(3)]
    for camera in cameras:
        (folder / camera["name"]).mkdir(parents=True)
    scene = Scene(views(3)[0], (1920, 1080))
    for slot in SHOOTING_TIMES:
        for offset in (-1, 0, 1):
            moment = datetime.combine(PEAK + timedelta(offset), slot)
            file = folder / scene.view.name / f"{moment:%Y_%m_%d_%H%M%S}.jpg"
            file.write_bytes(encode_jpeg(scene.frame(moment)[0], quality=88))
    (folder / FILE_NAME).write_text(settings_text("rendered", "Asia/Shanghai", cameras))
    florada(folder, "backfill", "--local")

    workspace = Workspace(folder)
    days = [peak + timedelta(offset) for peak, shares in FLOWERINGS.items() for offset in shares]
    shares = json.dumps({str(day): share_in_flower(day) for day in days})
    with workspace.database.begin() as connection:
        run(connection, MULTIPLY, peak=PEAK, shares=shares)
    summarise(workspace)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


def logged_in(browser: Browser, workspace: Workspace) -> Page:
    """A new tab, with nothing in its cache."""
    page = browser.new_page(base_url=workspace.airflow.url, viewport={"width": 1400, "height": 900})
    page.set_default_timeout(120_000)
    login = {"username": "admin", "password": workspace.stack.state.airflow_password}
    token = page.request.post("/auth/token", data=login).json()["access_token"]
    page.context.add_cookies([{"name": "_token", "value": token, "url": workspace.airflow.url}])
    return page


def measure(workspace: Workspace) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    with chromium() as browser:
        for _ in range(VISITS):
            page = logged_in(browser, workspace)
            for cache in ("first visit", "later visit"):
                page.goto("/dags", wait_until="networkidle")
                link = page.get_by_role("link", name="Flowering")
                for name, time in link.evaluate(OPEN).items():
                    times.setdefault(f"{cache}: {name} shown", []).append(time)

            frame = page.frames[-1]
            frame.evaluate("hash => location.hash = hash", f"tab=frame&day={PEAK}")
            frame.locator(".list button").first.click()
            frame.get_by_role("heading", name="08:00").wait_for()
            for name, pause in [("next frame, after a look", 500), ("next frame, at once", 0)]:
                for _ in range(5):
                    page.wait_for_timeout(pause)
                    times.setdefault(name, []).append(frame.evaluate(STEP))
            page.close()
    return times


def main(folder: Path) -> None:
    try:
        if not (folder / FILE_NAME).exists():
            build(folder)
        florada(folder, "up")
        workspace = Workspace(folder)
        with workspace.database.connect() as connection:
            print(f"{run(connection, 'SELECT count(*) FROM frame_coverage').scalar():,} frames")
        for name, times in measure(workspace).items():
            print(f"{name:30} median {median(times):5.0f} ms, worst {max(times):5.0f} ms")
    finally:
        florada(folder, "down")


if __name__ == "__main__":
    typer.run(main)
