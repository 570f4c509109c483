"""The models in the store, and which of them each camera uses."""

import hashlib
import json

from florada.errors import FloradaError
from florada.steps.workspace import Workspace
from florada.storage.database import run
from florada.vision.segmenter import metadata

ID_DIGITS = 12


def add_model(workspace: Workspace, weights: bytes, origin: str, **details: object) -> str:
    """Store weights that are not yet stored, and return their id."""
    model = hashlib.sha256(weights).hexdigest()[:ID_DIGITS]
    with workspace.database.begin() as connection:
        if not run(connection, "SELECT 1 FROM models WHERE id = :id", id=model).first():
            run(
                connection,
                "INSERT INTO models VALUES (:id, :key, :origin, :details) ON CONFLICT DO NOTHING",
                id=model,
                key=workspace.store.put("models", weights, ".safetensors"),
                origin=origin,
                details=json.dumps(metadata(weights) | details),
            )
    return model


def model_weights(workspace: Workspace, model: str) -> bytes:
    with workspace.database.connect() as connection:
        key = run(connection, "SELECT weights FROM models WHERE id = :id", id=model).scalar()
    if key is None:
        raise FloradaError(f'there is no model "{model}": florada models lists them')
    return workspace.store.get(key)


def find_model(workspace: Workspace, name: str) -> str:
    """The id of the model that a user means by `name`."""
    model_weights(workspace, name)
    return name
