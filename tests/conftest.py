import gc
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import sync_playwright

import florada.training  # noqa: F401  It sets how PyTorch waits, so it must come before PyTorch.
from florada.cli.main import main
from florada.stack.local import Stack
from tests.farm import Farm, Outcome, new_farm

# The tests must never reach the servers of whoever runs them.
for name in [name for name in os.environ if name.startswith(("FLORADA_", "AIRFLOW_"))]:
    del os.environ[name]
AIRFLOW_HOME = TemporaryDirectory()  # Importing Airflow writes to its home.
os.environ["AIRFLOW_HOME"] = AIRFLOW_HOME.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests that share a costly fixture go to one process, which then makes the only one."""
    for item in items:
        for fixture in {"airflow_servers", "adapted"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(fixture))
    items.sort(key=lambda item: "stops_airflow" in item.keywords)


def pytest_collection_finish():
    gc.freeze()  # Or each later collection would search all the libraries for garbage.


@pytest.fixture(scope="session")
def photos():
    """The real photographs, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real photographs are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """A real Postgres and S3 server. Gives the variables that reach them."""
    stack = Stack(tmp_path_factory.mktemp("servers"))
    try:
        stack.up(with_airflow=False)
        yield stack.postgres.variables() | stack.garage.variables()
    finally:
        stack.down()


@pytest.fixture
def farm(servers, tmp_path, monkeypatch):
    """An empty current workspace, with a database and a bucket of its own and no Airflow."""
    yield new_farm(servers, tmp_path / "workspace", monkeypatch)
    gc.collect()  # closes the connections of the workspaces that the test opened


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process, which spares it the imports, and check its exit code."""

    def command(*words, code=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["florada", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        outcome = Outcome(ended.value.code or 0, *capsys.readouterr())
        assert outcome.code == code, outcome
        return outcome

    return command


@pytest.fixture(scope="session")
def airflow_servers(tmp_path_factory):
    farm = Farm(tmp_path_factory.mktemp("with airflow"))
    farm.configure()
    yield farm
    farm.spawn("down")


@pytest.fixture
def airflow_farm(airflow_servers):
    """The one workspace that has all its own servers, Airflow too. Use a camera of your own."""
    if airflow_servers.workspace.stack.outage():
        airflow_servers.spawn("up")
    return airflow_servers


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("Chromium is not on the PATH")
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def page(browser, airflow_farm):
    """A page of the Airflow UI, logged in as admin through its login form."""
    workspace = airflow_farm.workspace
    size = {"width": 1400, "height": 900}
    page = browser.new_page(base_url=workspace.airflow.url, viewport=size)
    page.set_default_timeout(90_000)
    page.goto("/")
    page.locator("input[name=username]").fill("admin")
    page.locator("input[name=password]").fill(workspace.stack.state.airflow_password)
    page.locator("button[type=submit]").click()
    page.get_by_role("link", name="Dags", exact=True).first.wait_for()
    yield page
    page.close()
