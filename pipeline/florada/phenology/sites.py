"""A site's flowerings, from those of its cameras."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean, median_high, median_low

from florada.phenology.records import Estimate, Event

SLACK = timedelta(days=1)
"""Bushes of one site may open a day apart, so spans this far apart still count as one flowering."""


@dataclass(frozen=True)
class SiteEvent(Event):
    """One flowering across cameras.

    Its dates and bounds are the medians of its cameras', so that one camera with a gap, or one that
    went silent in flower, does not move them. It is ongoing while it is for half of them.
    `peak_coverage` and `intensity` are means over the cameras that saw it.
    """

    members: Mapping[int, Event]
    """The one event of each camera that saw it, by camera id."""


def join(events: Mapping[int, Sequence[Event]]) -> list[SiteEvent]:
    """Group the events of a site's cameras, keyed by camera id, in order of their peaks.

    An event joins a group only if it meets every member, and a camera joins a group once. The
    shortest events go first, so a long one joins the flowering nearest its peak and links no two.
    """
    seen = [(camera, event) for camera, own in events.items() for event in own]
    seen.sort(key=lambda pair: (pair[1].end.date - pair[1].onset.date, pair[1].peak.date, pair[0]))
    groups: list[dict[int, Event]] = []
    for camera, event in seen:
        fitting = [
            group
            for group in groups
            if camera not in group and all(_meet(event, member) for member in group.values())
        ]
        if fitting:
            min(fitting, key=lambda group: _distance(event, group.values()))[camera] = event
        else:
            groups.append({camera: event})
    return sorted(map(_combine, groups), key=lambda event: event.peak.date)


def _meet(one: Event, other: Event) -> bool:
    """Whether the two may have been in flower together, given their bounds."""
    onset = max(event.onset.earliest or event.onset.date for event in (one, other))
    end = min(event.end.latest or event.end.date for event in (one, other))
    return onset - end <= SLACK


def _distance(event: Event, members: Iterable[Event]) -> float:
    return fmean(abs(event.peak.date - member.peak.date).days for member in members)


def _combine(members: dict[int, Event]) -> SiteEvent:
    events = members.values()
    end = _pool([event.end for event in events])
    return SiteEvent(
        onset=_pool([event.onset for event in events]),
        peak=_pool([event.peak for event in events]),
        end=end,
        peak_coverage=fmean(event.peak_coverage for event in events),
        intensity=fmean(event.intensity for event in events),
        ongoing=end.latest is None,
        members=dict(sorted(members.items())),
    )


def _pool(estimates: Sequence[Estimate]) -> Estimate:
    """The median of each field, with an unknown bound counting as the widest."""
    earliest = median_low(estimate.earliest or date.min for estimate in estimates)
    latest = median_high(estimate.latest or date.max for estimate in estimates)
    return Estimate(
        median_low(estimate.date for estimate in estimates),
        None if earliest == date.min else earliest,
        None if latest == date.max else latest,
    )
