"""The command that lists, adds, saves and activates models."""

from pathlib import Path
from typing import Annotated, Any

import typer

from florada.cli import options
from florada.cli.output import as_table, print_table, say, say_lines, write_csv
from florada.cli.servers import started
from florada.errors import FloradaError

HEADLINES = (
    "blossom/test",
    "f1",
    "iou",
    "false_coverage_before",
    "false_coverage_after",
    "recall_before",
    "recall_after",
)
"""The scores in the list. Each kind of model has some of them, and --show has the rest."""


def _model_option(explanation: str) -> Any:
    return typer.Option(metavar="MODEL", help=explanation)


def models(
    activate: Annotated[
        str | None, _model_option("Measure with this one: an id, a method's name or a file.")
    ] = None,
    back: Annotated[bool, typer.Option("--back", help="Return to the model before.")] = False,
    site: options.SiteName = None,
    cameras: options.CameraNames = None,
    add: Annotated[Path | None, typer.Option(metavar="FILE", help="Store a model's file.")] = None,
    save: Annotated[str | None, _model_option("Write this one's file.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Where --save writes. Default: <id>.safetensors.")
    ] = None,
    show: Annotated[str | None, _model_option("Print all that is known of this one.")] = None,
    csv: options.Csv = False,
) -> None:
    """List the stored models, or change which one measures a site or camera."""
    from florada.steps.models import add_file, find_model, list_models, model_weights
    from florada.steps.register import register_sites
    from florada.steps.workspace import Selection

    if sum(map(bool, [activate, back, add, save, show])) > 1:
        raise FloradaError("give only one of --activate, --back, --add, --save and --show")
    if (site or cameras) and not (activate or back):
        raise FloradaError("--site and --camera go with --activate or --back")
    if out and not save:
        raise FloradaError("--out goes with --save")
    workspace, selection = started(), Selection(site, cameras or ())
    register_sites(workspace)
    write = write_csv if csv else print_table

    def find(name: str) -> str:
        return find_model(workspace, str(Path(name).resolve()) if Path(name).is_file() else name)

    if activate or back:
        from florada.steps import activation

    if activate:
        say_lines(activation.activate(workspace, find(activate), selection))
    elif back:
        say_lines(activation.go_back(workspace, selection))
    elif add:
        model = add_file(workspace, add)
        say(f"Stored {model}. To measure with it: florada models --activate {model}")
    elif save:
        model = find(save)
        file = out or Path(f"{model}.safetensors")
        file.write_bytes(model_weights(workspace, model))
        say(f"Wrote {file}")
    elif show:
        model = find(show)
        [row] = [each for each in list_models(workspace) if each.id == model]
        facts = {name: value for name, value in _summary(row).items() if name != "scores"}
        write(["name", "value"], (facts | dict(sorted(row.details.items()))).items())
    else:
        write(*as_table([_summary(row) for row in list_models(workspace)]))


def _summary(row: Any) -> dict[str, object]:
    scores = (f"{name} {row.details[name]}" for name in HEADLINES if name in row.details)
    return {
        "model": row.id,
        "method": row.method,
        "added": f"{row.added_at.astimezone():%Y-%m-%d %H:%M}",
        "used_by": ", ".join(row.cameras),
        "origin": row.details.get("origin", row.origin),
        "scores": ", ".join(scores),
    }
