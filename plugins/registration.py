"""The plugin that Airflow finds through the package's entry point."""

import asyncio
from importlib import import_module
from typing import Any

from airflow.plugins_manager import AirflowPlugin
from florada.plugins.timetable import ShootingTimes


async def page(scope: Any, receive: Any, send: Any) -> None:
    """The Flowering page. Every task loads this plugin, so the page is imported on first use."""
    login = await asyncio.to_thread(import_module, "florada.web.login")
    await login.app(scope, receive, send)


class FloradaPlugin(AirflowPlugin):
    name = "florada"
    timetables = [ShootingTimes]  # noqa: RUF012
    fastapi_apps = [{"name": "Flowering", "app": page, "url_prefix": "/florada"}]  # noqa: RUF012
    # Relative addresses also hold when Airflow is served below a path.
    external_views = [  # noqa: RUF012
        {
            "name": "Flowering",
            "href": "florada/",
            "icon": "florada/static/flower.svg",
            "destination": "nav",
            "nav_top_level": True,
            "url_route": "flowering",
        }
    ]
