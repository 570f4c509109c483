"""A workspace as its user sees it: settings, camera folders, commands and SQL."""

import os
import secrets
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import cv2
import psutil
import tomli_w

from florada.steps.workspace import Workspace
from florada.storage.database import connect, run
from florada.synthetic.season import Scene, views

SIZE = (640, 360)
FLORADA = str(Path(sys.executable).with_name("florada"))


@cache
def grown(view, size):
    """A scene that the tests share. It is lit once for each time of day, in whatever order."""
    shared = Scene(view, size)
    shared._sunlight = cache(shared._sunlight)
    return shared


def scene(angle=1):
    return grown(views(1)[angle], SIZE)


def picture(moment, angle=1):
    """A rendered frame, in flower if `moment` is near one of the season's peaks."""
    return scene(angle).frame(moment)[0]


def encode(image, suffix=".jpg"):
    return cv2.imencode(suffix, image[..., ::-1])[1].tobytes()


@dataclass
class Outcome:
    code: int
    out: str
    err: str


class Farm:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    @property
    def workspace(self):
        """A new one each time, as each command gets."""
        return Workspace(self.folder)

    def configure(self, *cameras, top=None, **site):
        """Write florada.toml. A camera is a name, or a table with at least a name."""
        tables = [{"name": each} if isinstance(each, str) else each for each in cameras]
        for table in tables:
            if "source" not in table:
                (self.folder / table["name"]).mkdir(exist_ok=True)
        tables = [{"source": table["name"], **table} for table in tables]
        site = {"name": "hillside", "timezone": "Asia/Shanghai", **site, "cameras": tables}
        (self.folder / "florada.toml").write_text(tomli_w.dumps({**(top or {}), "sites": [site]}))

    def drop(self, path, data, age=60):
        """Write a file whose upload ended `age` seconds ago."""
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        then = datetime.now().timestamp() - age
        os.utime(file, (then, then))
        return file

    def shoot(self, camera, moment, image=None, angle=1):
        image = picture(moment, angle) if image is None else image
        return self.drop(f"{camera}/cam_{moment:%Y_%m_%d_%H%M%S}.jpg", encode(image))

    def rows(self, query, **parameters):
        engine = self.workspace.database
        with engine.begin() as connection:
            result = run(connection, query, **parameters)
            rows = result.all() if result.returns_rows else []
        engine.dispose()
        return rows

    def column(self, query, **parameters):
        return [row[0] for row in self.rows(query, **parameters)]

    def spawn(self, *words, check=True):
        """Run a command in a process of its own."""
        command = [FLORADA, *map(str, words)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=600)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)


def new_farm(servers, folder, monkeypatch):
    """Make `folder` the current workspace, with a new database and bucket on these servers."""
    name = f"test{secrets.token_hex(6)}"
    admin = connect(servers["FLORADA_DATABASE_URL"])
    with admin.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        run(connection, f"CREATE DATABASE {name}")
    admin.dispose()
    for variable, value in servers.items():
        own = value.removesuffix("florada") + name if variable.endswith("_URL") else value
        monkeypatch.setenv(variable, own)
    farm = Farm(folder)
    monkeypatch.chdir(folder)
    return farm


def eventually(question, seconds=300, pause=1):
    """The first true answer to a question that servers in the background will settle."""
    deadline = time.monotonic() + seconds
    while not (answer := question()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause)
    return answer


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
