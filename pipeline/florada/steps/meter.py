"""What is measured of one frame, and what has to be loaded for it."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np

from florada.steps.models import model_weights
from florada.steps.reference import find_reference
from florada.steps.threads import threads
from florada.steps.workspace import Workspace
from florada.storage.database import Row, run
from florada.storage.objects import MissingObject
from florada.vision import methods, segmenter
from florada.vision.arrays import Image, Mask
from florada.vision.cores import cores
from florada.vision.decode import decode
from florada.vision.examine import View, examine
from florada.vision.header import BadImage
from florada.vision.region import coverage, decode_mask, encode_mask, resize_mask

_FINDINGS = ["quality", "lighting", "contrast", "gcc", "brightness", "moved"]
_UNKNOWN = {
    **dict.fromkeys([*_FINDINGS, "damage", "coverage", "mask", "shift_x", "shift_y"]),
    "moved": False,
}


@dataclass(frozen=True)
class Setup:
    """A row of `setups`, ready for use."""

    segmenter: segmenter.Segmenter
    view: View
    flower_size: float | None
    """Pixels of the reference."""
    reference_width: int | None = None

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


class Meter:
    """Measures frames on all cores. It loads each model, region and reference once."""

    def __init__(self, workspace: Workspace) -> None:
        cv2.setNumThreads(1)  # The frames are spread over the cores already.
        self.workspace = workspace
        self.threads = cores()
        self._setup = cache(self._load_setup)
        self._segmenter = cache(self._load_segmenter)
        # Most frames have no flowers, and so the same mask.
        self._put_mask = lru_cache(64)(lambda png: workspace.store.put("masks", png, ".png"))

    def measure(self, frames: Any) -> list[Row | MissingObject]:
        setups = {each: self._setup(each) for each in {frame.setup_id for frame in frames}}
        with threads(self.threads) as pool:
            return list(pool.map(lambda frame: self._try(frame, setups[frame.setup_id]), frames))

    def _try(self, frame: Any, setup: Setup | MissingObject) -> Row | MissingObject:
        if isinstance(setup, MissingObject):
            return setup
        row = {"frame_id": frame.id, "setup_id": frame.setup_id, **_UNKNOWN}
        try:
            return row | self._measure(self.workspace.store.get(frame.original), setup)
        except BadImage as error:
            return row | {"quality": "damaged", "damage": str(error)}
        except MissingObject as error:
            return error

    def _measure(self, original: bytes, setup: Setup) -> dict[str, Any]:
        image = decode(original)
        findings = examine(image, setup.view)
        row = {name: getattr(findings, name) for name in _FINDINGS}
        if findings.shift:
            row["shift_x"], row["shift_y"] = findings.shift
        if findings.quality == "ok":
            flowers = setup.flowers(image)
            if findings.region is not None:
                flowers &= findings.region
            row["coverage"] = coverage(flowers, findings.region)
            row["mask"] = self._put_mask(encode_mask(flowers))
        return row

    def _load_setup(self, setup_id: int) -> Setup | MissingObject:
        store = self.workspace.store
        with self.workspace.database.connect() as connection:
            row = run(connection, "SELECT * FROM setups WHERE id = :id", id=setup_id).one()
        try:
            region = decode_mask(store.get(row.region)) if row.region else None
            key = row.reference or self._choose_reference(row, region)
            reference = decode(store.get(key)) if key else None
            model = self._segmenter(row.model)
        except MissingObject as error:
            return error
        if reference is None:
            return Setup(model, View(region), row.flower_size)
        return Setup(model, View(region, reference), row.flower_size, reference.shape[1])

    def _choose_reference(self, setup: Any, region: Mask | None) -> str | None:
        """Of two calls that choose at once, both get the choice of the first."""
        pending = """
            SELECT original, file, local_date, local_time, clock_suspect FROM frames
            WHERE camera_id = :camera AND setup_id = :id AND pending
        """
        keep = """
            UPDATE setups SET reference = coalesce(reference, :key)
            WHERE id = :id RETURNING reference
        """
        store = self.workspace.store
        with self.workspace.database.begin() as connection:
            frames = run(connection, pending, camera=setup.camera_id, id=setup.id).mappings()
            found = find_reference(
                frames, setup.sample_image, region, lambda frame: store.get(frame["original"])
            )
            key = found and found[0]["original"]
            return run(connection, keep, id=setup.id, key=key).scalar()

    def _load_segmenter(self, model: str) -> segmenter.Segmenter:
        loaded = methods.load(model_weights(self.workspace, model), self.workspace.settings.device)
        # One more than the device needs, to work while another waits for the store.
        self.threads = loaded.threads + 1
        return loaded
