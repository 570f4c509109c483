import socket
import threading
from datetime import datetime

import pytest
import uvicorn
from fastapi.testclient import TestClient

from florada.vision.region import encode_mask
from florada.web.app import create_app
from florada.web.visitor import Visitor
from tests.farm import encode, scene
from tests.measured import SLOTS, march, season, store, unusable, without
from tests.web.looking import MARKUP, PATIENCE


@pytest.fixture
def app(farm):
    """The page without Airflow, whose login has tests of its own."""
    return create_app(lambda: Visitor("ana", can_write=True))


@pytest.fixture
def client(app):
    return TestClient(app)


@pytest.fixture
def spring(farm):
    """Two cameras that flower on 7 March. 7 and 8 March have real photos, with their true masks.

    `low` has no frames on 12 and 13 March, fog on the 17th and glare at noon on the 20th. The other
    camera, its files and its rejected file have HTML in their names.
    """
    low, high = {"name": "low", "depression": 27.5}, {"name": MARKUP, "depression": 77.5}
    farm.configure(low, high | {"source": "low"}, shooting_times=SLOTS)
    objects = farm.workspace.store
    frames = {
        "low": without(season(march(1), march(24), march(7)), march(12), march(13)),
        MARKUP: season(march(1), march(24), march(7), gain=0.5),
    }
    frames["low"] |= {moment: unusable("fog") for moment in season(march(17), march(17))}
    frames["low"][datetime(2017, 3, 20, 12)] = {"coverage": 0.004, "lighting": "intense"}
    frames["low"][datetime(2017, 3, 7, 15)] = {"coverage": 0.06, "lighting": "intense"}
    masks = {}
    for moment in season(march(7), march(8)):
        image, truth = scene().frame(moment)
        original = objects.put("originals", encode(image), ".jpg")
        masks[original] = objects.put("masks", encode_mask(truth), ".png")
        frames["low"][moment]["original"] = original
        frames[MARKUP][moment] |= {"original": original, "file": f"{MARKUP}.jpg"}
    store(farm.workspace, frames)
    for original, mask in masks.items():
        frames_of = "SELECT id FROM frames WHERE original = :original"
        keep = f"UPDATE measurements SET mask = :mask WHERE frame_id IN ({frames_of})"
        farm.rows(keep, mask=mask, original=original)
    farm.rows(
        """
        INSERT INTO files (camera_id, path, size, rejection)
        SELECT id, name || '.png', 0, 'the file is empty' FROM cameras WHERE name = :name
        """,
        name=MARKUP,
    )
    return farm


@pytest.fixture
def tab(app, browser):
    """A browser tab on the page. An error in a script, or a request elsewhere, fails the test."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        tab = browser.new_page(base_url=address, viewport={"width": 1300, "height": 1000})
        tab.set_default_timeout(PATIENCE)
        errors, requests = [], []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("request", lambda request: requests.append(request.url))
        yield tab
        tab.close()
        server.should_exit = True
        thread.join()
    assert not errors
    assert all(url.startswith((address, "blob:")) for url in requests)
