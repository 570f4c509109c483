"""Adapting each site's model to stored frames of days that had no flowers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from florada.errors import FloradaError
from florada.steps.activation import Change, activate
from florada.steps.labels import flower_free_days
from florada.steps.models import add_model, model_weights
from florada.steps.register import refresh_cameras, register_sites
from florada.steps.workspace import Selection, Workspace
from florada.storage.database import run
from florada.training.adapt import RECALL_TOLERANCE, STEPS, Adaptation, adapt
from florada.training.inside import only_inside
from florada.training.progress import Progress, tracked
from florada.vision.arrays import Image
from florada.vision.decode import decode
from florada.vision.examine import View
from florada.vision.methods import DEFAULT, annotated, method_of
from florada.vision.region import decode_mask, resize_mask
from florada.vision.segmenter import FLOWER_SIZE, working_image

# A frame that waits for a new model was found usable, and its drift measured, under the old one.
_FRAMES = """
    SELECT DISTINCT ON (local_date, frames.id)
        sites.name AS site, cameras.name AS camera, file, local_date, original,
        setups.model, setups.region, shift_x, shift_y,
        setups.flower_size * width / coalesce((
            SELECT width FROM frames AS reference
            WHERE reference.camera_id = cameras.id AND reference.original = setups.reference
        ), width) AS flower_size,
        EXISTS (
            SELECT FROM events
            WHERE events.camera_id = cameras.id AND local_date BETWEEN onset_date AND end_date
        ) AS in_event
    FROM frames
    JOIN cameras ON cameras.id = frames.camera_id
    JOIN sites ON sites.id = site_id
    JOIN setups ON setups.id = frames.setup_id
    JOIN measurements ON frame_id = frames.id AND quality = 'ok'
    JOIN setups AS measured ON measured.id = measurements.setup_id
        AND (measured.region, measured.given_reference)
            IS NOT DISTINCT FROM (setups.region, setups.given_reference)
    WHERE cameras.id = :camera AND NOT clock_suspect AND local_date BETWEEN :first AND :last
    ORDER BY local_date, frames.id, measured_at DESC
"""


@dataclass(frozen=True)
class Adapted:
    model: str
    cameras: list[str]
    frames: int
    figures: Adaptation
    change: Change | None
    """None when the model was stored but not activated."""

    def __str__(self) -> str:
        f = self.figures
        return "\n".join(
            [
                f"Model {self.model}, from {self.frames:,} frames of {', '.join(self.cameras)}:",
                f"  false coverage {f.false_coverage_before:.3%} before, "
                f"{f.false_coverage_after:.3%} after",
                f"  recall of rendered flowers {f.recall_before:.3f} before, "
                f"{f.recall_after:.3f} after",
                str(self.change or "It is stored, but not activated."),
            ]
        )

    @property
    def problem(self) -> str | None:
        if self.figures.recall_kept:
            return None
        return (
            f"{self.model} lost more than {RECALL_TOLERANCE} of its recall, so it was not "
            "activated: look for flowers or buds in those days, and choose others"
        )


def adapt_cameras(
    workspace: Workspace,
    selection: Selection,
    *,
    marked_days: bool = False,
    despite_events: bool = False,
    activating: bool = True,
    steps: int = STEPS,
    progress: Progress = lambda stage, done, total: None,
) -> list[Adapted]:
    """One new model for the cameras of a site that share a model and have frames in the days.

    With `marked_days`, only the days marked flower-free in the page count. Nothing is stored or
    activated if any camera looks in flower.
    """
    register_sites(workspace)
    refresh_cameras(workspace, selection)
    groups: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for frame in _frames(workspace, selection, marked_days):
        if frame.in_event and not despite_events:
            raise FloradaError(
                f"{frame.camera} saw a flowering on {frame.local_date}: choose days with no "
                "flowers or, if its frames show none, adapt despite events (--despite-events)"
            )
        groups[frame.site, frame.model].append(frame)
    parents = {model: model_weights(workspace, model) for _, model in groups}
    for model, weights in parents.items():
        if (method := method_of(weights)) != DEFAULT:
            raise FloradaError(
                f"only {DEFAULT} can be adapted, and {model} is {method}: choose other cameras, "
                f"or run florada models --activate {DEFAULT}"
            )
    results = [
        (frames, _adapt(workspace, parents[model], frames, steps, progress))
        for (_, model), frames in groups.items()
    ]
    return [_keep(workspace, frames, result, activating) for frames, result in results]


def _frames(workspace: Workspace, selection: Selection, marked_days: bool) -> list[Any]:
    frames = []
    for camera in workspace.cameras(selection):
        with workspace.database.connect() as connection:
            span = {"first": selection.first, "last": selection.last}
            usable = run(connection, _FRAMES, camera=camera, **span).all()
        marked = set(flower_free_days(workspace, camera))
        frames += [frame for frame in usable if not marked_days or frame.local_date in marked]
    if frames:
        return frames
    if marked_days:
        raise FloradaError(
            "no day with usable frames is marked flower-free: mark some in the page, "
            "or give --flower-free FROM TO"
        )
    raise FloradaError(
        f"no usable frames are stored from {selection.first} to {selection.last}: "
        "run florada backfill for those days, or choose others"
    )


def _adapt(
    workspace: Workspace, weights: bytes, frames: list[Any], steps: int, progress: Progress
) -> Adaptation:
    view = cache(lambda region: View(decode_mask(workspace.store.get(region)) if region else None))
    reading = []

    def images() -> Iterator[Image]:
        for frame in tracked(frames, "Looking for bloom", progress):
            reading.append(f"{frame.camera}, {frame.file}")
            yield _known_part(
                decode(workspace.store.get(frame.original)), view(frame.region), frame
            )
            reading.clear()

    try:
        return adapt(weights, images(), flower_size=FLOWER_SIZE, progress=progress, steps=steps)
    except FloradaError as error:
        raise FloradaError(": ".join([*reading, str(error)])) from error


def _known_part(image: Image, view: View, frame: Any) -> Image:
    """What is inside the region, at the model's scale. Anything outside it may be in flower."""
    scaled = working_image(image, frame.flower_size)
    height, width = image.shape[:2]
    region = view.place(height, width, (frame.shift_x or 0, frame.shift_y or 0))
    return scaled if region is None else only_inside(scaled, resize_mask(region, *scaled.shape[:2]))


def _keep(workspace: Workspace, frames: list[Any], result: Adaptation, activating: bool) -> Adapted:
    site, names = frames[0].site, list(dict.fromkeys(frame.camera for frame in frames))
    days = [frame.local_date for frame in frames]
    weights = annotated(result.weights, days=f"{min(days)} to {max(days)}")
    model = add_model(workspace, weights, "adapted", site=site, cameras=", ".join(names))
    change = None
    pinned = all(camera.model for _, camera in workspace.settings.select(site, names))
    if activating and result.recall_kept:
        if pinned:
            change = Change({}, [f"{site}/{name}" for name in names], 0)
        else:
            change = activate(workspace, model, Selection(site, names))
    return Adapted(model, names, len(frames), result, change)
