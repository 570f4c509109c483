"""The whole job, on a real Airflow, Postgres and S3 server."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from functools import partial

import psutil
from playwright.sync_api import expect

from florada.vision.region import decode_mask
from tests.farm import encode, eventually, picture

FILES = "SELECT file FROM frame_coverage WHERE camera = :camera ORDER BY file"


def runs_of(farm, dag):
    answer = farm.workspace.airflow.request("GET", f"/dags/{dag}/dagRuns", params={"limit": 100})
    return answer.json().get("dag_runs", [])


def test_real_photographs_become_rows_once_and_a_corrupt_file_is_rejected(airflow_farm, photos):
    farm, source = airflow_farm, airflow_farm.folder / "sunny-grass"
    shutil.copytree(photos / "series/sunny-grass", source, copy_function=shutil.copyfile)
    source.chmod(0o700)
    whole = next(source.iterdir()).read_bytes()
    farm.drop("sunny-grass/CATH08__2019-07-10__13-00-00.jpg", whole[: len(whole) * 6 // 10])
    (farm.folder / "florada.toml").unlink()
    farm.spawn("init", source, "--timezone", "America/Vancouver")
    mine = "SELECT * FROM frame_coverage WHERE camera = 'sunny-grass' ORDER BY file"

    first = farm.spawn("backfill", "--from", "2019-07-03", "--to", "2019-07-23")
    rows = farm.rows(mine)
    second = farm.spawn("backfill", "--from", "2019-07-03", "--to", "2019-07-23")

    assert len(rows) == 21
    store = farm.workspace.store
    for row in rows:
        assert store.get(row.original) == (source / row.file).read_bytes()
        assert decode_mask(store.get(row.mask)).mean() == row.coverage
    assert "21 of them new" in first.out
    assert "0 of them new" in second.out
    assert farm.rows(mine) == rows
    [(file, reason)] = farm.rows("SELECT file, reason FROM rejected_files WHERE file LIKE 'CATH%'")
    assert file == "CATH08__2019-07-10__13-00-00.jpg"
    assert "cut short" in reason


def test_a_missing_source_fails_the_backfill_by_name_and_stops_no_other(airflow_farm):
    alive = "{{ 1 + none }} o'alive"
    airflow_farm.configure(alive, {"name": "unmounted", "source": "nowhere"})
    airflow_farm.shoot(alive, datetime(2017, 3, 7, 9))

    outcome = airflow_farm.spawn("backfill", check=False)

    assert outcome.code == 1
    assert "Error: unmounted: " in outcome.err
    assert len(airflow_farm.column(FILES, camera=alive)) == 1


def test_a_dropped_file_becomes_a_row_through_the_sites_scheduled_run(airflow_farm):
    farm, now = airflow_farm, datetime.now(UTC)
    site = {"name": "live", "timezone": "UTC"}
    farm.configure("live", **site, shooting_times=[f"{now - timedelta(hours=12):%H:%M}"])

    def scheduled():
        runs = runs_of(farm, "florada_site_live")
        return [run["run_type"] for run in runs if run["state"] == "success"]

    eventually(scheduled)  # A new site's first run is for the slot that is under way.
    slot = (datetime.now(UTC) + timedelta(minutes=1)).replace(second=0, microsecond=0)
    farm.configure("live", **site, shooting_times=[f"{slot:%H:%M}"])
    file = farm.drop(f"live/cam_{slot:%Y%m%d%H%M%S}.jpg", encode(picture(datetime(2017, 3, 7, 9))))

    [row] = eventually(lambda: farm.rows("SELECT * FROM frame_coverage WHERE camera = 'live'"))
    assert (row.file, row.taken_at, row.slot) == (file.name, slot, slot.time())
    assert row.coverage > 0.003
    eventually(lambda: scheduled() == ["scheduled"] * 2)


def test_airflows_own_backfill_of_the_site_dag_takes_only_its_days(airflow_farm):
    farm = airflow_farm
    files = [farm.shoot("past", datetime(2017, 3, day, 12)) for day in (6, 7, 8)]
    farm.configure("past", name="past", shooting_times=["12:00"])
    eventually(lambda: runs_of(farm, "florada_site_past"))

    day = ["--from-date", "2017-03-07T00:00+08:00", "--to-date", "2017-03-07T23:59+08:00"]
    farm.spawn("airflow", "backfill", "create", "--dag-id", "florada_site_past", *day)

    def backfilled():
        runs = runs_of(farm, "florada_site_past")
        return [run["state"] for run in runs if run["run_type"] == "backfill"] == ["success"]

    eventually(backfilled)
    assert farm.column(FILES, camera="past") == [files[1].name]

    ask = partial(farm.workspace.airflow.request, "GET")
    past = {"dag_id": "florada_site_past"}
    eventually(lambda: ask("/backfills", params=past).json()["backfills"][0]["completed_at"])
    months = ["--from-date", "2016-01-01", "--to-date", "2016-03-01", "--max-active-runs", "1"]
    farm.spawn("airflow", "backfill", "create", "--dag-id", "florada_site_past", *months)
    assert "Stopped 1 backfill." in farm.spawn("backfill", "--stop").out
    query = {"run_type": "backfill", "state": ["queued", "running"]}
    assert ask("/dags/~/dagRuns", params=query).json()["dag_runs"] == []


def test_a_browser_triggers_the_archive_from_its_form_and_sees_it_succeed(airflow_farm, page):
    farm = airflow_farm
    files = [farm.shoot("form", datetime(2017, 3, day, 12)) for day in (6, 7, 8)]
    farm.configure("form")

    page.goto("/dags/florada_archive")
    page.get_by_role("button", name="Trigger").first.click()
    page.locator("#element_first").fill("2017-03-07")
    page.locator("#element_last").fill("2017-03-08")
    expect(page.get_by_text("Dry run").first).to_be_visible()
    page.get_by_role("dialog").get_by_role("button", name="Trigger").click()
    page.wait_for_url("**/runs/**")

    expect(page.get_by_test_id("header-card").get_by_text("Success")).to_be_visible(timeout=120_000)
    assert farm.column(FILES, camera="form") == [file.name for file in files[1:]]


def test_a_dry_run_counts_in_its_log_and_stores_nothing(airflow_farm):
    farm, airflow = airflow_farm, airflow_farm.workspace.airflow
    farm.shoot("dry", datetime(2017, 3, 7, 12))
    farm.configure("dry")

    run = airflow.trigger("florada_archive", {"dry_run": True})
    eventually(lambda: airflow.state(run) == "success")

    log = airflow.request("GET", f"{run}/taskInstances/choose/logs/1").json()
    assert "dry: 1 files to read" in json.dumps(log)
    assert farm.column(FILES, camera="dry") == []


def test_every_server_listens_on_loopback_only(airflow_farm):
    stack = airflow_farm.workspace.stack
    services = [service for server in stack.servers() for service in server.services]
    pids = {process.pid for service in services for process in service.processes()}

    listening = {
        tuple(socket.laddr)
        for socket in psutil.net_connections()
        if socket.pid in pids and socket.status == psutil.CONN_LISTEN
    }

    assert listening == {("127.0.0.1", port) for port in stack.state.ports.values()}
