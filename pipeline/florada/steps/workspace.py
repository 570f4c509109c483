"""A folder with a florada.toml, and the database and store that belong to it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Engine

from florada.errors import FloradaError
from florada.settings import Camera, Settings, Site, load
from florada.stack.api import AirflowApi
from florada.stack.local import Stack
from florada.storage import database

if TYPE_CHECKING:
    from florada.storage.objects import Store


SELECTED = "camera_id = ANY(:cameras) AND (local_date BETWEEN :first AND :last OR clock_suspect)"
"""The SQL condition for a selection's frames. One from a reset clock may belong to any day."""


@dataclass(frozen=True)
class Selection:
    """What to work on. No site or cameras means all of them; both local dates are included."""

    site: str | None = None
    cameras: Sequence[str] = ()
    first: date = date.min
    last: date = date.max

    def __post_init__(self) -> None:
        if self.first > self.last:
            raise FloradaError(f"the first day, {self.first}, is after the last, {self.last}")

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def meets(self, first: date, last: date) -> bool:
        return first <= self.last and last >= self.first


class Workspace:
    """By default the one that FLORADA_WORKSPACE names, else the current folder."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or Path(os.environ.get("FLORADA_WORKSPACE", "."))).resolve()
        self.stack = Stack(self.folder)

    @cached_property
    def settings(self) -> Settings:
        return load(self.folder)

    @cached_property
    def database(self) -> Engine:
        engine = database.connect(self.variable("FLORADA_DATABASE_URL"))
        database.migrate(engine)
        return engine

    @cached_property
    def store(self) -> "Store":
        from florada.storage.objects import Store

        store = Store(
            self.variable("FLORADA_STORE_URL"),
            self.variable("FLORADA_STORE_ACCESS_KEY"),
            self.variable("FLORADA_STORE_SECRET_KEY"),
            self.stack.variables().get("FLORADA_STORE_REGION"),
        )
        store.create()
        return store

    @cached_property
    def airflow(self) -> AirflowApi:
        names = ("URL", "USER", "PASSWORD")
        return AirflowApi(*(self.variable(f"FLORADA_AIRFLOW_{name}") for name in names))

    def variable(self, name: str) -> str:
        """One of the variables that say how to reach a server."""
        if value := self.stack.variables().get(name):
            return value
        raise FloradaError(f"{name} is not set: set it, or start local servers with florada up")

    def cameras(self, selection: Selection) -> dict[int, tuple[Site, Camera]]:
        """The selected cameras that are in the database, by their ids there."""
        chosen = self.settings.select(selection.site, selection.cameras)
        everything = """
            SELECT sites.name AS site, cameras.name, cameras.id
            FROM cameras JOIN sites ON sites.id = site_id
        """
        with self.database.connect() as connection:
            ids = {(row.site, row.name): row.id for row in database.run(connection, everything)}
        return {
            ids[site.name, camera.name]: (site, camera)
            for site, camera in chosen
            if (site.name, camera.name) in ids
        }

    def scope(self, selection: Selection) -> dict[str, object]:
        """The parameters of SELECTED."""
        cameras = list(self.cameras(selection))
        return {"cameras": cameras, "first": selection.first, "last": selection.last}
