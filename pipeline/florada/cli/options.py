"""Options that several commands share."""

from datetime import date
from typing import Annotated

import typer


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text} is no date: write one as 2017-03-07") from None


def day_option(name: str, explanation: str) -> object:
    return typer.Option(name, parser=parse_day, metavar="DATE", help=explanation)


First = Annotated[date | None, day_option("--from", "The first local day. Default: the earliest.")]
Last = Annotated[
    date | None, day_option("--to", "The last local day, included. Default: the latest.")
]
SiteName = Annotated[str | None, typer.Option("--site", help="Only this site.")]
CameraNames = Annotated[
    list[str] | None, typer.Option("--camera", help="Only this camera. May be repeated.")
]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV instead of a table.")]
