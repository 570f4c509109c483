"""The models in the store, and the names that they go by."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from florada.cameras.folder import as_text
from florada.errors import FloradaError
from florada.steps.workspace import Workspace
from florada.storage.database import run
from florada.training.registry import BUILT_IN, named_weights
from florada.vision.methods import DEFAULT, METHODS, load
from florada.vision.segmenter import metadata

ID_DIGITS, FEWEST_DIGITS = 12, 4


def add_model(workspace: Workspace, weights: bytes, origin: str, **details: object) -> str:
    """Store weights that are not yet stored, and return their id."""
    model = _id(weights)
    if not _is_stored(workspace, model):
        with workspace.database.begin() as connection:
            run(
                connection,
                "INSERT INTO models VALUES (:id, :key, :origin, :details) ON CONFLICT DO NOTHING",
                id=model,
                key=workspace.store.put("models", weights, ".safetensors"),
                origin=origin,
                details=json.dumps(metadata(weights) | details),
            )
    return model


def add_file(workspace: Workspace, file: Path) -> str:
    """The id of the model in a file, which is tried out and stored if it is new."""
    status = file.stat()
    if _is_stored(workspace, model := _id_of_file(file, status.st_size, status.st_mtime_ns)):
        return model
    weights = file.read_bytes()
    try:
        load(weights, "cpu")
    except FloradaError as error:
        raise FloradaError(f"cannot use {file.name}: {error}") from error
    return add_model(workspace, weights, "file", file=as_text(file.name))


def model_weights(workspace: Workspace, model: str) -> bytes:
    with workspace.database.connect() as connection:
        key = run(connection, "SELECT weights FROM models WHERE id = :id", id=model).scalar()
    if key is None:
        raise FloradaError(f'there is no model "{model}": florada models lists them')
    return workspace.store.get(key)


def find_model(workspace: Workspace, name: str) -> str:
    """The id of the model that a user means by `name`.

    That is a built-in name, a trained method's (its latest model), an id or its start, or a file,
    whose relative path starts from the workspace.
    """
    if name in BUILT_IN:
        origin = "bundled" if name == DEFAULT else "built-in"
        return add_model(workspace, named_weights(name), origin)
    matching = """
        SELECT id FROM models
        WHERE details ->> 'method' = :name OR (length(:name) >= :fewest AND starts_with(id, :name))
        ORDER BY added_at DESC
    """
    with workspace.database.connect() as connection:
        found = run(connection, matching, name=name, fewest=FEWEST_DIGITS).scalars().all()
    if name in METHODS and not found:
        raise FloradaError(f"{name} must be trained first: run florada train DIR --method {name}")
    if name in METHODS or len(found) == 1:
        return str(found[0])
    if found:
        raise FloradaError(f'"{name}" could be {" or ".join(found)}: give more of the id')
    if (file := workspace.folder / Path(name).expanduser()).is_file():
        return add_file(workspace, file)
    raise FloradaError(f'there is no model "{name}": florada models lists them')


def list_models(workspace: Workspace) -> list[Any]:
    """Every model, the oldest first, with the cameras whose frames it is in force for."""
    listing = """
        WITH in_force AS (
            SELECT sites.name || '/' || cameras.name AS camera, coalesce((
                SELECT setups.model FROM frames JOIN setups ON setups.id = setup_id
                WHERE frames.camera_id = cameras.id ORDER BY local_date DESC LIMIT 1
            ), cameras.model) AS model
            FROM cameras JOIN sites ON sites.id = site_id WHERE NOT retired
        )
        SELECT id, coalesce(details ->> 'method', :default) AS method, origin, details, added_at,
            array(SELECT camera FROM in_force WHERE model = id ORDER BY camera) AS cameras
        FROM models ORDER BY added_at
    """
    with workspace.database.connect() as connection:
        return list(run(connection, listing, default=DEFAULT))


def _id(weights: bytes) -> str:
    return hashlib.sha256(weights).hexdigest()[:ID_DIGITS]


@lru_cache(64)
def _id_of_file(file: Path, *version: int) -> str:
    """A VGG is over 100 MB, and many cameras may name the same file."""
    return _id(file.read_bytes())


def _is_stored(workspace: Workspace, model: str) -> bool:
    with workspace.database.connect() as connection:
        return bool(run(connection, "SELECT 1 FROM models WHERE id = :id", id=model).first())
