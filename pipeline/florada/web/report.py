"""The report: one HTML file that needs no server and no network."""

from base64 import b64encode
from datetime import date

from florada.steps.views import Record
from florada.web.assets import assets, modules, templates


def render_report(parts: list[Record]) -> str:
    """Only the charts need JavaScript, which the preview in a mail program does not run."""
    imports = {
        name: _data_address(assets()[file], "text/javascript")
        for name, file in modules("report").items()
    }
    return templates.get_template("report.html").render(
        parts=parts,
        imports=imports,
        inline=lambda name: assets()[name].decode(),
        data_address=_data_address,
        day=_day,
        today=date.today().isoformat(),
    )


def _data_address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def _day(iso: str, year: bool = False) -> str:
    day = date.fromisoformat(iso)
    return f"{day.day} {day:%b %Y}" if year else f"{day.day} {day:%b}"
