"""Feeding the gauge from the store, and finding out which frame is to blame when it crashes."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, Self

from florada.steps.gauge import FINDINGS, Gauge
from florada.steps.isolation import Crashed, Isolated
from florada.steps.models import model_weights
from florada.steps.reference import find_reference
from florada.steps.threads import threads
from florada.steps.workspace import Workspace
from florada.storage.database import Row, run
from florada.storage.objects import MissingObject
from florada.vision.cores import cores
from florada.vision.header import BadImage
from florada.vision.region import decode_mask

TRIES_ALONE = 2
"""A frame is blamed once it has crashed the gauge this often with no other frame in there."""

GPU_THREADS = 32
"""The most threads, beyond one a core, that a device can ask for to fill its batches."""

_UNKNOWN = {
    **dict.fromkeys([*FINDINGS, "damage", "coverage", "mask", "shift_x", "shift_y"]),
    "moved": False,
}
_idle: list[Isolated[Gauge]] = []
"""Gauges that are kept for this process's next meter, as a new one takes seconds to start."""


class Meter:
    """Measures frames on all cores. It loads each model, region and reference once."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.threads = cores()
        self._gauge: Isolated[Gauge] | None = None
        self._setup = cache(self._read_setup)
        self._with_setup = cache(self._load_setup)
        self._with_model = cache(self._load_model)
        # Most frames have no flowers, and so the same mask.
        self._put_mask = lru_cache(64)(lambda png: workspace.store.put("masks", png, ".png"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, fault: object, *_: object) -> None:
        if self._gauge and fault:
            self._gauge.end()
        elif self._gauge:
            _idle.append(self._gauge)

    def measure(self, frames: Any) -> list[Row | MissingObject]:
        """Raises Crashed only if the gauge crashes with no frame to blame."""
        lost: dict[int, MissingObject] = {}
        gauges: dict[int, Isolated[Gauge]] = {}
        for setup_id in {frame.setup_id for frame in frames}:
            try:
                gauges[setup_id] = self._gauge_for(setup_id)
            except MissingObject as error:
                lost[setup_id] = error

        def together(frame: Any) -> Row | MissingObject | None:
            with suppress(Crashed):
                return lost.get(frame.setup_id) or self._measure(gauges[frame.setup_id], frame)
            return None

        with threads(self.threads) as pool:
            outcomes = list(pool.map(together, frames))
        return [each or self._alone(frame) for frame, each in zip(frames, outcomes, strict=True)]

    def _alone(self, frame: Any) -> Row | MissingObject:
        for _ in range(TRIES_ALONE):
            gauge = self._gauge_for(frame.setup_id)
            try:
                return self._measure(gauge, frame)
            except Crashed as error:
                cause = error
        # A model that crashes whatever it is shown must not cost every frame its result.
        self._gauge_for(frame.setup_id).call(Gauge.try_model, frame.setup_id)
        damage = (
            f"measuring it crashed every time ({cause}); to try again, "
            "as with more memory: florada backfill --retry-crashed"
        )
        return _row(frame, quality="crashed", damage=damage)

    def _measure(self, gauge: Isolated[Gauge], frame: Any) -> Row | MissingObject:
        try:
            original = self.workspace.store.get(frame.original)
            found = gauge.call(Gauge.measure, frame.setup_id, original)
        except BadImage as error:
            return _row(frame, quality="damaged", damage=str(error))
        except MissingObject as error:
            return error
        if "mask" in found:
            found["mask"] = self._put_mask(found["mask"])
        return _row(frame, **found)

    def _live_gauge(self) -> Isolated[Gauge]:
        while not (self._gauge and self._gauge.alive):
            self._with_setup.cache_clear()
            self._with_model.cache_clear()
            try:
                self._gauge = _idle.pop()
            except IndexError:
                self._gauge = Isolated(Gauge, cores() + GPU_THREADS)
                break
        return self._gauge

    def _gauge_for(self, setup_id: int) -> Isolated[Gauge]:
        self._setup(setup_id)  # Choosing its reference can cost a gauge.
        return self._with_setup(self._live_gauge(), setup_id)

    def _load_setup(self, gauge: Isolated[Gauge], setup_id: int) -> Isolated[Gauge]:
        setup, store = self._setup(setup_id), self.workspace.store
        region, reference = (
            setup[key] and store.get(setup[key]) for key in ("region", "reference")
        )
        self._with_model(gauge, model := setup["model"])
        gauge.call(Gauge.load_setup, setup_id, model, region, reference, setup["flower_size"])
        return gauge

    def _load_model(self, gauge: Isolated[Gauge], model: str) -> None:
        weights, device = model_weights(self.workspace, model), self.workspace.settings.device
        # One more than the device needs, to work while another waits for the store.
        self.threads = gauge.call(Gauge.load_model, model, weights, device) + 1

    def _read_setup(self, setup_id: int) -> Row:
        with self.workspace.database.connect() as connection:
            row = run(connection, "SELECT * FROM setups WHERE id = :id", id=setup_id).one()
        return row._asdict() | {"reference": row.reference or self._choose_reference(row)}

    def _choose_reference(self, setup: Any) -> str | None:
        """Of two calls that choose at once, both get the choice of the first."""
        pending = """
            SELECT original, file, local_date, local_time, clock_suspect FROM frames
            WHERE camera_id = :camera AND setup_id = :id AND pending
        """
        keep = """
            UPDATE setups SET reference = coalesce(reference, :key)
            WHERE id = :id RETURNING reference
        """
        region = decode_mask(self.workspace.store.get(setup.region)) if setup.region else None
        with self.workspace.database.begin() as connection:
            frames = run(connection, pending, camera=setup.camera_id, id=setup.id).mappings()
            found = find_reference(frames, setup.sample_image, region, self._read_if_harmless)
            key = found and found[0]["original"]
            return run(connection, keep, id=setup.id, key=key).scalar()

    def _read_if_harmless(self, frame: Row) -> bytes:
        original = self.workspace.store.get(frame["original"])
        for _ in range(TRIES_ALONE):
            with suppress(Crashed):
                self._live_gauge().call(Gauge.try_reference, original)
                return original
        raise BadImage("it crashes the gauge")


def _row(frame: Any, **columns: object) -> Row:
    return {"frame_id": frame.id, "setup_id": frame.setup_id, **_UNKNOWN, **columns}
