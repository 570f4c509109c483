"""What a camera's frames are measured with: a model, a region, a reference and a flower size."""

from typing import Any

from florada.cameras.regions import Region, read_regions
from florada.settings import Camera
from florada.steps.models import find_model
from florada.steps.reference import read_reference
from florada.steps.workspace import Workspace
from florada.storage.database import insert, run
from florada.storage.objects import key_of


def camera_setups(workspace: Workspace, camera_id: int, camera: Camera) -> dict[Region, int]:
    """The id of the setup for each of the camera's regions, in the order of their dates."""
    with workspace.database.connect() as connection:
        row = run(connection, "SELECT * FROM cameras WHERE id = :id", id=camera_id).one()
    model = find_model(workspace, camera.model) if camera.model else row.model
    regions, reference = read_regions(camera.roi), read_reference(camera)
    if row.drawn_region and not camera.roi:
        regions = [Region(workspace.store.get(row.drawn_region))]
        reference = workspace.store.get(row.drawn_on)
    parts = {"camera_id": camera_id, "model": model, "flower_size": camera.flower_size}
    return {region: _setup(workspace, parts, region, reference) for region in regions}


def _setup(
    workspace: Workspace, parts: dict[str, Any], region: Region, reference: bytes | None
) -> int:
    """The id of the setup with these parts, which is made if it is new."""
    objects = {
        "region": ("regions", region.png, ".png") if region.png else None,
        "given_reference": ("references", reference, "") if reference else None,
    }
    parts = parts | {name: each and key_of(*each) for name, each in objects.items()}
    same_view = """
        SELECT id, model, flower_size, reference FROM setups
        WHERE (camera_id, region, given_reference)
            IS NOT DISTINCT FROM (:camera_id, :region, :given_reference)
        ORDER BY id
    """
    with workspace.database.begin() as connection:
        siblings = run(connection, same_view, **parts).all()
        for setup in siblings:
            if (setup.model, setup.flower_size) == (parts["model"], parts["flower_size"]):
                return int(setup.id)
        for each in filter(None, objects.values()):
            workspace.store.put(*each)
        # A new model keeps the reference, so that the region lies where it did under the old one.
        inherited = next((setup.reference for setup in siblings if setup.reference), None)
        parts |= {"reference": parts["given_reference"] or inherited}
        insert(connection, "setups", [parts | {"sample_image": region.sample_image}])
        return int(run(connection, same_view, **parts).all()[-1].id)
