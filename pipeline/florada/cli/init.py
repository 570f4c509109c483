"""The command that makes a workspace."""

from pathlib import Path
from typing import Annotated

import typer

from florada.cli.output import plural, print_table, say
from florada.errors import FloradaError

MOST_NAMED = 10


def init(
    photos: Annotated[Path | None, typer.Argument(help="A folder to find cameras in.")] = None,
    site: Annotated[str, typer.Option(help="The site's name.")] = "site",
    timezone: Annotated[
        str | None,
        typer.Option(help="The zone of the cameras' clocks. Default: this machine's."),
    ] = None,
) -> None:
    """Write a commented florada.toml, with the cameras found in PHOTOS."""
    from pendulum.tz.local_timezone import get_local_timezone

    from florada.cameras.discovery import find_cameras, left_out
    from florada.settings import FILE_NAME
    from florada.steps.workspace import Workspace
    from florada.template import settings_text

    file = Workspace().folder / FILE_NAME
    if file.exists():
        raise FloradaError(f"{file} exists already: edit it, or run init in another folder")
    found = find_cameras(photos) if photos else []
    if photos and not found:
        raise FloradaError(f"there are no JPEG, PNG, TIFF or WebP files in {photos}")
    zone = timezone or get_local_timezone().name
    keys = ("name", "source", "files", "roi")
    text = settings_text(site, zone, [{key: getattr(each, key) for key in keys} for each in found])
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")

    if found:
        print_table(["camera", "files", "source"], [(c.name, c.count, c.source) for c in found])
        say()
    if photos and (strays := left_out(photos, found)):
        say(f"Left out, as unreadable or of no camera: {plural(len(strays), 'file')}.")
        for path in strays[:MOST_NAMED]:
            say(f"  {path}")
        say("If they are frames, give them a camera, or widen one's `files`.")
    say(f"Wrote {file}, with {plural(len(found), 'camera')}.")
    if not timezone:
        say(f"It takes the cameras' clocks to be on {zone}, like this machine's: change it if not.")
    say("Next: florada check, then florada backfill" if found else "Next: add your cameras to it.")
