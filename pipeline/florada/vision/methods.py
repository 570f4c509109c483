"""One way to load a model of any method. Importing this module does not import torch.

A model is a safetensors file. Its metadata names the method and holds the method's settings.
"""

import json
import math
from collections.abc import Mapping

from safetensors import SafetensorError

from florada.errors import FloradaError
from florada.vision import segmenter
from florada.vision.otsu import OtsuSegmenter
from florada.vision.segmenter import Device, Segmenter, metadata

DEFAULT = "bin-cnn"
WINDOW_METHODS = ("paper-cnn", "paper-bin-cnn")
METHODS = (DEFAULT, "otsu", *WINDOW_METHODS, "spmg")

NO_TENSORS = (2).to_bytes(8, "little") + b"{}"
"""The smallest safetensors file."""

_NOT_A_MODEL = "this is not a whole Florada model: give a .safetensors file that Florada wrote"


def load(weights: bytes, device: Device = "auto") -> Segmenter:
    """A thread-safe segmenter. Otsu and SPMG have no network, and always run on the CPU."""
    method = method_of(weights)
    if method == DEFAULT:
        return segmenter.load(weights, device)
    try:
        return _load_baseline(method, weights, device)
    except (KeyError, ValueError, SafetensorError) as error:
        raise FloradaError(_NOT_A_MODEL) from error


def _load_baseline(method: str, weights: bytes, device: Device) -> Segmenter:
    notes = metadata(weights)
    if method == "otsu":
        return OtsuSegmenter(notes["channel"])
    if not math.isfinite(threshold := float(notes["threshold"])):
        raise ValueError(threshold)
    if method == "spmg":
        from florada.vision.spmg import PatchSegmenter, Svm

        return PatchSegmenter(Svm.from_weights(weights), threshold)
    from florada.vision import devices, vgg

    network = vgg.from_weights(weights).to(devices.torch_device(device))
    outliner = OtsuSegmenter(notes["channel"]) if method == "paper-bin-cnn" else None
    return vgg.WindowSegmenter(network, int(notes["stride"]), threshold, outliner)


def method_of(weights: bytes) -> str:
    try:
        method = metadata(weights).get("method", DEFAULT)
    except (ValueError, AttributeError):
        raise FloradaError(_NOT_A_MODEL) from None
    if method not in METHODS:
        raise FloradaError(f'this Florada does not know the method "{method}": upgrade it')
    return method


def annotated(weights: bytes, **notes: object) -> bytes:
    """The same tensors with more metadata.

    The header is sorted, which safetensors' own is not, so that equal models have equal hashes.
    """
    end = 8 + int.from_bytes(weights[:8], "little")
    added: Mapping[str, str] = {name: str(value) for name, value in notes.items()}
    header = json.loads(weights[8:end]) | {"__metadata__": {**metadata(weights), **added}}
    text = json.dumps(header, sort_keys=True).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text + weights[end:]
