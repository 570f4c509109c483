"""The plugin that Airflow finds through the package's entry point."""

from airflow.plugins_manager import AirflowPlugin
from florada.plugins.timetable import ShootingTimes


class FloradaPlugin(AirflowPlugin):
    name = "florada"
    timetables = [ShootingTimes]  # noqa: RUF012
