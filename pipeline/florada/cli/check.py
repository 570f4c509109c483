"""The command that tries the settings and the sources, or the object store."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from florada.cli import options
from florada.cli.output import complain, plural, progress_bars, say
from florada.cli.servers import started
from florada.errors import FloradaError

if TYPE_CHECKING:
    from florada.steps.check import Inspection

MOST_DECODED, MOST_NAMED = 200, 3
TIME_SOURCES = {
    "name": "the name",
    "exif": "EXIF",
    "modified": "the modification time",
    "fetched": "the moment of fetching",
}


def check(
    site: options.SiteName = None,
    cameras: options.CameraNames = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Decode every frame, and name every rejected file.")
    ] = False,
    store: Annotated[
        bool, typer.Option("--store", help="Look for missing or altered objects instead.")
    ] = False,
) -> None:
    """Show what each camera has and what would become of it, before anything is stored."""
    problems = _check_store() if store else _check_cameras(site, cameras or [], everything)
    for problem in problems:
        complain(f"Error: {problem}")
    if problems:
        raise typer.Exit(1)


def _check_store() -> list[str]:
    from florada.steps.audit import audit_store

    count, faults = audit_store(started(), _track)
    say(f"Read {plural(count, 'object')}. Missing or altered: {len(faults):,}.")
    if any("originals/" in fault for fault in faults):
        say("The next backfill stores an original again, if its camera's source still has it.")
    return faults


def _check_cameras(site_name: str | None, names: list[str], everything: bool) -> list[str]:
    import cv2
    from PIL import Image

    from florada.settings import NO_CAMERAS
    from florada.steps.check import check_model, inspect_camera
    from florada.steps.workspace import Workspace

    workspace, problems = Workspace(), []
    if not (chosen := workspace.settings.select(site_name, names)):
        raise FloradaError(NO_CAMERAS)
    cv2.setNumThreads(1)  # The frames are spread over the cores already.
    taken: Counter[str] = Counter()
    for site, camera in chosen:
        say(f"{site.name} / {camera.name}")
        try:
            check_model(camera, workspace.folder)
            found = inspect_camera(site, camera, math.inf if everything else MOST_DECODED, _track)
        except FloradaError as error:
            say("  Cannot be read.")
            problems.append(f"{camera.name}: {error}")
            continue
        for line in [*_frame_lines(found), *_rejection_lines(found, everything)]:
            say(f"  {line}")
        for photo, preview in found.previews:
            file = workspace.folder / "previews" / _file_name(f"{site.name}-{camera.name}", taken)
            file.parent.mkdir(exist_ok=True)
            Image.fromarray(preview).save(file, quality=90)
            measured = "the blue part" if camera.roi else "the whole frame"
            say(f"  Preview on {photo}, where {measured} is measured: {file}")
        if found.rejected and not found.frames:
            problems.append(f"{camera.name}: all its files would be rejected, as shown above")
    return problems


def _frame_lines(found: "Inspection") -> Iterator[str]:
    frames = found.frames
    days = {frame["local_date"] for frame in frames if not frame["clock_suspect"]}
    span = f", on {plural(len(days), 'day')} from {min(days)} to {max(days)}" if days else ""
    yield f"{plural(found.files, 'file')}{span}."
    if not frames:
        return
    sources = Counter(TIME_SOURCES[frame["time_source"]] for frame in frames)
    yield f"Time from: {_counts(sources)}. For example, {_timed(frames[0])}."
    if disagreeing := found.disagreeing:
        first = disagreeing[0]
        yield (
            f"Name and EXIF disagree: {len(disagreeing):,}, such as {first['file']} "
            f"(name {first['name_time']}, EXIF {first['exif_time']}). time_from chooses."
        )
    fetched = frames[0]["time_source"] == "fetched"
    kinds = {
        "From a suspect clock, which clock_corrections can mend": found.suspect,
        "Off the schedule, and measured all the same": [
            frame for frame in frames if frame["slot"] is None and not fetched
        ],
        "Outside the dates of every region, and not measured": [
            frame for frame in frames if frame["region"] is None
        ],
        "Not the view of the reference": found.moved,
    }
    for kind, members in kinds.items():
        if members:
            yield f"{kind}: {len(members):,}, such as {_timed(members[0])}."
    if qualities := Counter(found.qualities.values()):
        yield f"Quality of {qualities.total():,} decoded: {_counts(qualities)}."


def _rejection_lines(found: "Inspection", everything: bool) -> Iterator[str]:
    """Reasons that differ only in their numbers are given once, for their first file."""
    yield f"Rejected: {len(found.rejected):,}."
    alike = defaultdict(list)
    for path, reason in found.rejected.items():
        alike[re.sub(r"\(.*\)|\d+", "", reason.replace(path, ""))].append(path)
    for paths in alike.values():
        named = paths if everything else paths[:MOST_NAMED]
        yield from (f"  {path}: {found.rejected[path]}" for path in named)
        if more := len(paths) - len(named):
            yield f"  and {more:,} more like these"


def _counts(counter: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counter.most_common())


def _timed(frame: Any) -> str:
    return f"{frame['file']} at {frame['local_date']} {frame['local_time']:%H:%M:%S}"


def _file_name(label: str, taken: Counter[str]) -> Path:
    stem = re.sub(r"[^\w-]+", "_", label)[:60]
    taken[stem.casefold()] += 1
    number = taken[stem.casefold()]
    return Path(f"{stem}.jpg" if number == 1 else f"{stem}.{number}.jpg")


def _track(results: Iterable[Any], total: int) -> Iterator[Any]:
    bars = progress_bars()
    bars.live.transient, bars.disable = True, not bars.console.is_terminal
    with bars:
        yield from bars.track(results, total, description="Reading")
