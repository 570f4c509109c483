import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from florada.steps.notify import VARIABLE, notify
from florada.steps.summarise import summarise
from tests.measured import local_now, march, season, store

SECRET = "T0P-S3CRET"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(self.server.delay)
        if self.server.status == 200:
            self.server.notices.append(json.loads(body))
        if self.server.status:  # or else it hangs up
            self.send_response(self.server.status)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(farm, monkeypatch):
    farm.configure("north", "south")
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.notices, server.status, server.delay = [], 200, 0
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv(VARIABLE, f"http://127.0.0.1:{server.server_port}/hooks/{SECRET}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ago(days):
    return local_now().date() - timedelta(days)


def arrive_on_time(farm):
    farm.rows("UPDATE frames SET stored_at = taken_at")


def test_a_flowering_is_sent_once_however_it_grows_or_is_found_again(farm, webhook):
    workspace, peak = farm.workspace, ago(2)
    store(workspace, {"north": season(ago(20), ago(3), peak)})
    notify(workspace)
    [notice] = webhook.notices
    assert notice["text"] == (
        f"Flowering began at hillside on {ago(3)}: seen by 1 of 1 cameras, with 2.0% coverage."
    )
    assert (notice["kind"], notice["onset_date"]) == ("flowering", f"{ago(3)}")

    later = {"north": season(ago(2), ago(1), peak), "south": season(ago(20), ago(1), peak)}
    store(workspace, later)
    notify(workspace)
    farm.rows("""
        DELETE FROM events; DELETE FROM site_events;
        INSERT INTO stale_days SELECT camera_id, local_date FROM days
    """)
    summarise(workspace)
    assert farm.column("SELECT site_event_id FROM site_flowering_events") == [2]
    notify(workspace)
    assert webhook.notices == [notice]


def test_runs_at_the_same_time_send_one_notice(farm, webhook):
    store(farm.workspace, {"north": season(ago(20), ago(1), ago(1))})
    webhook.delay = 0.3
    with ThreadPoolExecutor() as pool:
        list(pool.map(notify, [farm.workspace for _ in range(4)]))
    assert [notice["kind"] for notice in webhook.notices] == ["flowering"]


def test_each_silence_is_sent_once(farm, webhook):
    workspace = farm.workspace
    store(workspace, {"north": season(ago(9), ago(5)), "south": {local_now(): {}}})
    arrive_on_time(farm)
    notify(workspace)
    notify(workspace)
    store(workspace, {"north": season(ago(3), ago(3))})
    notify(workspace)
    assert len(webhook.notices) == 1, "a camera whose frames come in late has not stopped"

    arrive_on_time(farm)
    notify(workspace)
    assert [
        (each["kind"], each["camera"], each["last_frame_date"]) for each in webhook.notices
    ] == [
        ("silence", "north", f"{ago(5)}"),
        ("silence", "north", f"{ago(3)}"),
    ]


def test_the_past_sends_nothing(farm, webhook):
    archive = season(march(1), march(15), march(15))
    backlog = season(ago(25), ago(1), ago(8)) | {local_now(): {}}
    store(farm.workspace, {"north": archive, "south": backlog})
    arrive_on_time(farm)
    notify(farm.workspace)
    assert farm.column("SELECT ongoing FROM site_flowering_events ORDER BY 1") == [False, True]
    assert webhook.notices == []


def test_a_failure_is_logged_without_the_address_and_tried_again(
    farm, webhook, caplog, monkeypatch
):
    workspace = farm.workspace
    store(workspace, {"north": season(ago(20), ago(1), ago(1))})
    caplog.set_level(logging.DEBUG)
    caplog.clear()
    for address in ("", f"hooks/{SECRET}", f"http://127.0.0.1:port/{SECRET}"):
        with monkeypatch.context() as patch:
            patch.setenv(VARIABLE, address)
            notify(workspace)
    for webhook.status in (500, 302, None, 200, 200):
        notify(workspace)

    assert len(webhook.notices) == 1
    assert [message.split(":")[0].removeprefix(VARIABLE) for message in caplog.messages] == [
        *[" is no http(s) address"] * 2,
        " answered 500",
        " answered 302",
        " could not be reached (RemoteProtocolError)",
    ]
    assert SECRET not in caplog.text
