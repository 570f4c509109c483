"""The models that can be named without a workspace."""

from pathlib import Path

from florada.errors import FloradaError
from florada.vision.methods import DEFAULT, METHODS, NO_TENSORS, annotated
from florada.vision.segmenter import BUNDLED

BUILT_IN = (DEFAULT, "otsu")


def named_weights(name: str) -> bytes:
    """The model that is built in under `name`, or that is in the file of that name."""
    if name == DEFAULT:
        return BUNDLED.read_bytes()
    if name == "otsu":
        return annotated(NO_TENSORS, method="otsu", channel="grey", origin="Built in")
    if name in METHODS:
        raise FloradaError(
            f"{name} must be trained first: run florada train DIR --method {name}, "
            "and name the file that it writes"
        )
    if not Path(name).is_file():
        raise FloradaError(f'there is no model "{name}": give bin-cnn, otsu or a .safetensors file')
    return Path(name).read_bytes()
