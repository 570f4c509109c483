"""The report: one HTML file that needs no server and no network."""

from datetime import date

from florada.steps.views import Record
from florada.web.assets import assets, data_address, modules, templates


def render_report(parts: list[Record]) -> str:
    """Only the charts need JavaScript, which the preview in a mail program does not run."""
    return templates.get_template("report.html").render(
        parts=parts,
        imports=modules("report"),
        inline=lambda name: assets()[name].decode(),
        data_address=data_address,
        day=_day,
        today=date.today().isoformat(),
    )


def _day(iso: str, year: bool = False) -> str:
    day = date.fromisoformat(iso)
    return f"{day.day} {day:%b %Y}" if year else f"{day.day} {day:%b}"
