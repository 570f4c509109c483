"""What a report holds: for each site and season, the events, the series and what was left out."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from florada.steps import views
from florada.steps.photos import photo
from florada.steps.views import Record
from florada.steps.workspace import Selection, Workspace

PHOTO_SIDE = 1280
"""Pixels. It keeps a report of a dozen events small enough to mail."""


def report_contents(workspace: Workspace, selection: Selection) -> list[Record]:
    """A part for each selected site and season that has frames, a site's latest season first."""
    chosen = {site.name for site, _ in workspace.settings.select(selection.site)}
    health = {(each["site"], each["camera"]): each for each in views.health(workspace)}
    return [
        _part(workspace, site, first, last, health)
        for site in views.sites(workspace)
        if site["site"] in chosen
        for first, last in _spans(site["seasons"], selection)
    ]


def _spans(seasons: list[Record], selection: Selection) -> Iterator[tuple[date, date]]:
    for season in reversed(seasons):
        first = max(date.fromisoformat(season["first"]), selection.first)
        last = min(date.fromisoformat(season["last"]), selection.last)
        if first <= last:
            yield first, last


def _part(
    workspace: Workspace, site: Record, first: date, last: date, health: dict[tuple, Record]
) -> Record:
    name, cameras = site["site"], [each["camera"] for each in site["cameras"]]
    series = views.series(workspace, name, cameras, first, last)
    left_out, models = [], set()
    for camera in series:
        frames = views.frames(workspace, name, camera["camera"], first, last)
        models |= {frame["model"] for frame in frames if frame["model"]}
        left_out.append(
            _left_out(camera, frames, (last - first).days + 1)
            | {"health": health[name, camera["camera"]]}
            | {"rejected": views.rejected_files(workspace, name, camera["camera"])}
        )
    # The heat map is of the camera that saw most: one for each would not fit in a mail.
    fullest = max(series, key=lambda each: sum(event["intensity"] for event in each["events"]))
    events = views.site_events(workspace, name, first, last)
    return {
        "site": name,
        "events": [event | _peak(workspace, event) for event in events],
        "left_out": left_out,
        "models": views.models(workspace, sorted(models)),
        "charts": {
            "season": {"first": str(first), "last": str(last)},
            "series": series,
            "camera": fullest["camera"],
            "frames": views.frames(workspace, name, fullest["camera"], first, last),
        },
    }


def _left_out(camera: Record, frames: list[Record], calendar_days: int) -> Record:
    return {
        "camera": camera["camera"],
        "frames": len(frames),
        "qualities": Counter(frame["quality"] for frame in frames),
        "days_without_frames": calendar_days - len({frame["local_date"] for frame in frames}),
        "judged_days": sum(day["judged"] for day in camera["days"]),
    }


def _peak(workspace: Workspace, event: Record) -> Record:
    day = date.fromisoformat(event["best_day"])
    frames = views.frames(workspace, event["site"], event["best_camera"], day, day)
    # There is none while a change of the camera's clock waits to be summarised.
    frame = next((each for each in frames if each["typical"]), None)
    photos = frame and [photo(workspace, frame["frame_id"], m, PHOTO_SIDE) for m in (False, True)]
    return {"frame": frame, "photos": photos}
