"""Putting a model in force for cameras, and going back to the one before."""

from dataclasses import dataclass

from florada.errors import FloradaError
from florada.steps.plan import tally
from florada.steps.register import refresh_cameras, register_sites
from florada.steps.summarise import summarise
from florada.steps.workspace import Selection, Workspace
from florada.storage.database import run


@dataclass(frozen=True)
class Change:
    moved: dict[str, str]
    """The model of each camera that has another one now, by site/camera."""
    pinned: list[str]
    """Cameras that were left alone, as florada.toml names their model."""
    pending: int
    """Frames that have no result under their model."""

    def __str__(self) -> str:
        lines = [f"{camera} now uses {model}." for camera, model in self.moved.items()]
        lines += [f"{camera} keeps the model that florada.toml names." for camera in self.pinned]
        if self.pending:
            lines.append(f"Frames left to measure: {self.pending:,}. Run: florada backfill")
        return "\n".join(lines) or "Nothing changed."


def activate(workspace: Workspace, model: str, selection: Selection) -> Change:
    """With no cameras named, the site's later cameras start with the model too."""
    update = """
        UPDATE cameras SET model = :model, earlier_models = model || earlier_models
        WHERE id = ANY(:cameras) AND model <> :model RETURNING id, model
    """
    return _change(workspace, selection, update, model)


def go_back(workspace: Workspace, selection: Selection) -> Change:
    """Give each camera the model that it had before. Its results are still there."""
    update = """
        UPDATE cameras SET model = earlier_models[1], earlier_models = earlier_models[2:]
        WHERE id = ANY(:cameras) AND earlier_models <> '{}' RETURNING id, model
    """
    change = _change(workspace, selection, update, None)
    if not change.moved:
        raise FloradaError("there is no earlier model to go back to: choose one with --activate")
    return change


def _change(workspace: Workspace, selection: Selection, update: str, model: str | None) -> Change:
    register_sites(workspace)
    cameras = workspace.cameras(selection)
    names = {each: f"{site.name}/{camera.name}" for each, (site, camera) in cameras.items()}
    free = [each for each, (_, camera) in cameras.items() if not camera.model]
    pinned = [name for each, name in names.items() if each not in free]
    if pinned and not free:
        raise FloradaError(
            f"florada.toml names the model of {', '.join(pinned)}: change or remove `model` there"
        )
    for_later_cameras = """
        UPDATE sites SET model = coalesce(:model, (
            SELECT mode() WITHIN GROUP (ORDER BY model) FROM cameras
            WHERE site_id = sites.id AND id = ANY(:cameras)
        ), model)
        WHERE name = ANY(:sites)
    """
    with workspace.database.begin() as connection:
        changed = run(connection, update, cameras=free, model=model)
        moved = {row.id: row.model for row in changed}
        if not selection.cameras:
            sites = [site.name for site, _ in cameras.values()]
            run(connection, for_later_cameras, sites=sites, cameras=free, model=model)
    for each in moved:
        site, camera = cameras[each]
        refresh_cameras(workspace, Selection(site.name, [camera.name]))
    summarise(workspace)
    pending = tally(workspace, selection).pending
    return Change({names[each]: moved[each] for each in sorted(moved)}, pinned, pending)
