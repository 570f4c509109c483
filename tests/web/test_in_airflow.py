"""The page in a real Airflow, behind its login."""

import re
from datetime import datetime

import httpx
import pytest
from playwright.sync_api import expect

from florada.vision.region import decode_mask
from florada.web.app import ROUTERS, create_app
from florada.web.visitor import Visitor
from tests.web.looking import settle, spot

ROUTES = [
    (method, route.path)
    for router in ROUTERS
    for route in router.routes
    for method in route.methods
]


def ask(farm, user=None, password=None):
    """The status with which each route answers that user."""
    client = httpx.Client(base_url=farm.workspace.airflow.url, trust_env=False, timeout=120)
    if user:
        login = client.post("/auth/token", json={"username": user, "password": password})
        client.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
    statuses = {}
    for method, path in ROUTES:
        address = re.sub(r"{\w+_id}", "0", path).replace("{name}", "app.js")
        statuses[method, path] = client.request(method, f"/florada{address}").status_code
    return statuses


def test_the_application_has_no_route_but_those_that_are_walked():
    app = create_app(lambda: Visitor("ana", can_write=True))
    paths = app.openapi()["paths"]

    assert {(method.upper(), path) for path in paths for method in paths[path]} == set(ROUTES)
    assert app.openapi_url is None


def test_every_route_refuses_a_visitor_who_is_not_logged_in(airflow_farm):
    assert ask(airflow_farm) == dict.fromkeys(ROUTES, 401)


def test_a_viewer_may_read_everything_and_write_nothing(airflow_farm):
    state = airflow_farm.workspace.stack.state

    viewer = ask(airflow_farm, "viewer", state.viewer_password)
    admin = ask(airflow_farm, "admin", state.airflow_password)

    # 400 and 422 say that the request was let in, and then found to name nothing.
    assert set(admin.values()) <= {200, 400, 422}
    assert viewer == {route: admin[route] if route[0] == "GET" else 403 for route in ROUTES}
    assert {method for method, _ in ROUTES} == {"GET", "PUT", "DELETE"}


@pytest.fixture
def orchard(airflow_farm, cli, monkeypatch):
    farm = airflow_farm
    farm.configure("labelled", name="orchard")
    for hour in (9, 12):
        for day in range(1, 15):
            farm.shoot("labelled", datetime(2017, 3, day, hour))
    monkeypatch.chdir(farm.folder)
    cli("backfill", "--local")
    return farm


def test_an_event_is_found_and_its_frames_labelled_and_a_model_trained(orchard, page, cli):
    page.get_by_role("link", name="Flowering").click()
    view = page.frame_locator("iframe")
    view.get_by_role("combobox", name="Site").select_option("orchard")
    expect(view.get_by_role("combobox", name="Camera")).to_have_value("labelled")
    settle(view)
    page.emulate_media(color_scheme="dark")  # Airflow follows the system, and the page Airflow.
    expect(view.locator(".main-svg").first).to_have_css("background-color", "rgb(20, 29, 46)")
    view.get_by_role("link", name="7 Mar 2017").click()
    expect(view.get_by_role("heading", name="7 Mar 2017")).to_be_visible()

    view.get_by_role("link", name="Label this frame").click()
    status = view.get_by_role("status")
    expect(status).to_contain_text("The model's mask")
    before = status.inner_text().split(": ")[1]
    page.mouse.click(*spot(view.locator("canvas"), 0.5, 0.5))
    view.get_by_role("button", name="Save label").click()
    expect(status).to_contain_text("Saved")
    after = status.inner_text().split(": ")[1]
    page.reload()

    expect(status).to_have_text(f"Labelled by admin: {after}")
    assert abs(int(after.split()[0]) - int(before.split()[0])) == 1

    # Training holds a day out, so it needs a second one.
    view.locator(".list a", has_text="in an event").filter(has_not_text="7 Mar").first.click()
    expect(status).to_contain_text("The model's mask")
    view.get_by_role("button", name="Save label").click()
    expect(status).to_contain_text("Saved")
    page.close()
    labels = orchard.column("SELECT mask FROM labels")
    assert [decode_mask(orchard.workspace.store.get(key)).any() for key in labels] == [True, True]

    trained = cli("train", "--epochs", 1, "--out", "mine.safetensors")
    scores = cli("evaluate", "--model", "mine.safetensors", "--csv")

    assert "Held out by day: 2017-03-0" in trained.out
    assert float(scores.out.splitlines()[1].split(",")[3]) > 0.6
