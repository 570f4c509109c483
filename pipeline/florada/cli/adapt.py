"""The command that tunes the model to a site, with no labelling."""

from typing import Annotated

import typer

from florada.cli import options
from florada.cli.learning import showing_stages
from florada.cli.output import say_lines
from florada.cli.servers import started
from florada.errors import FloradaError


def adapt(
    flower_free: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="FROM TO",
            help="The first and last local day that had no flowers. "
            "Default: the days marked in the page.",
        ),
    ] = None,
    site: options.SiteName = None,
    cameras: options.CameraNames = None,
    activate: Annotated[bool, typer.Option(help="Measure with the new model.")] = True,
    despite_events: Annotated[
        bool, typer.Option("--despite-events", help="The flowerings in those days were false.")
    ] = False,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Fewer are quicker, but cost recall. Default: 500.")
    ] = None,
) -> None:
    """Teach the model that what a camera saw on flower-free days is not flowers."""
    from florada.steps.workspace import Selection

    selection = Selection(site, cameras or (), *map(options.parse_day, flower_free or ()))
    workspace = started()

    from florada.steps.adapt import STEPS, adapt_cameras

    with showing_stages() as progress:
        results = adapt_cameras(
            workspace,
            selection,
            marked_days=not flower_free,
            despite_events=despite_events,
            activating=activate,
            steps=steps or STEPS,
            progress=progress,
        )
    for result in results:
        say_lines(result)
    if problems := [result.problem for result in results if result.problem]:
        raise FloradaError("; ".join(problems))
