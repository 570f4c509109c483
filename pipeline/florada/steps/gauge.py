"""What is measured of one frame. It takes and gives bytes, and knows no server."""

from dataclasses import dataclass
from threading import Semaphore
from typing import Any

import cv2
import numpy as np

from florada.vision import methods
from florada.vision.arrays import Image, Mask
from florada.vision.decode import decode
from florada.vision.examine import View, examine
from florada.vision.region import coverage, decode_mask, encode_mask, resize_mask
from florada.vision.segmenter import Device, Segmenter

FINDINGS = ["quality", "lighting", "contrast", "gcc", "brightness", "moved"]


@dataclass(frozen=True)
class Setup:
    """A row of `setups`, ready for use."""

    segmenter: Segmenter
    view: View
    flower_size: float | None
    """Pixels of the reference."""
    reference_width: int | None
    turns: Semaphore
    """As many as fill the device. More frames at once would only take more memory."""

    def measure(self, image: Image) -> dict[str, Any]:
        findings = examine(image, self.view)
        row = {name: getattr(findings, name) for name in FINDINGS}
        if findings.shift:
            row["shift_x"], row["shift_y"] = findings.shift
        if findings.quality == "ok":
            flowers = self.flowers(image)
            if findings.region is not None:
                flowers &= findings.region
            row["coverage"] = coverage(flowers, findings.region)
            row["mask"] = encode_mask(flowers)
        return row

    def flowers(self, image: Image) -> Mask:
        """Found at the reference's resolution, so that a change of resolution moves no coverage."""
        height, width = image.shape[:2]
        scale = (self.reference_width or width) / width
        if scale == 1:
            return self.segmenter.segment(image, self.flower_size)
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        size = round(width * scale), max(round(height * scale), 1)
        scaled = np.asarray(cv2.resize(image, size, interpolation=method), np.uint8)
        return resize_mask(self.segmenter.segment(scaled, self.flower_size), height, width)


class Gauge:
    """Models and setups by their ids. Threads may share it."""

    def __init__(self) -> None:
        cv2.setNumThreads(1)  # The frames are spread over the cores already.
        self._models: dict[str, tuple[Segmenter, Semaphore]] = {}
        self._setups: dict[int, Setup] = {}

    def load_model(self, model: str, weights: bytes, device: Device) -> int:
        """Returns how many threads should measure at once."""
        segmenter = methods.load(weights, device)
        self._models[model] = segmenter, Semaphore(segmenter.threads)
        return segmenter.threads

    def load_setup(
        self,
        setup: int,
        model: str,
        region: bytes | None,
        reference: bytes | None,
        flower_size: float | None,
    ) -> None:
        photo = decode(reference) if reference else None
        view = View(decode_mask(region) if region else None, photo)
        width = None if photo is None else photo.shape[1]
        segmenter, turns = self._models[model]
        self._setups[setup] = Setup(segmenter, view, flower_size, width, turns)

    def try_model(self, setup: int) -> None:
        """Run a setup's model on a picture that can be no trouble."""
        self._setups[setup].segmenter.segment(np.full((64, 64, 3), 128, np.uint8))

    def try_reference(self, original: bytes) -> None:
        """Do to a frame what is done to a reference."""
        image = decode(original)
        examine(image, View(None, image))

    def measure(self, setup_id: int, original: bytes) -> dict[str, Any]:
        """Columns of `measurements`, with `mask` as a PNG."""
        setup = self._setups[setup_id]
        with setup.turns:
            return setup.measure(decode(original))
