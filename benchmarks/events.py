"""Score the event detector and two simpler methods on simulated camera-seasons.

Run `python -m benchmarks.events`. Seeds below 1,000 were used for tuning; these are others.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date

import numpy as np
import pandas as pd
import typer
from numpy.typing import ArrayLike
from scipy.interpolate import make_smoothing_spline
from scipy.signal import find_peaks, peak_widths

from benchmarks.simulated_seasons import Flowering, Season, simulate
from florada.phenology.events import Estimate, Event, detect, match
from florada.phenology.lighting import is_intense
from florada.vision.lighting import INTENSE_CONTRAST

THRESHOLD = 0.003
"""The weakest flowering: the rise that both simpler methods ask for."""

Method = Callable[[pd.DataFrame], list[Event]]


def florada(frames: pd.DataFrame) -> list[Event]:
    return detect(frames).events


def one_standard(frames: pd.DataFrame) -> list[Event]:
    """Florada, with the lighting read from contrast at one threshold for all cameras."""
    return _lit(frames, frames["contrast"] > INTENSE_CONTRAST)


def own_standard(frames: pd.DataFrame) -> list[Event]:
    """Florada, with the lighting read from contrast by each camera's own standard."""
    usable = frames.dropna(subset="contrast")
    return _lit(usable, is_intense(usable, INTENSE_CONTRAST))


def _lit(frames: pd.DataFrame, intense: ArrayLike) -> list[Event]:
    return florada(frames.assign(lighting=np.where(intense, "intense", "soft")))


def fixed_threshold(frames: pd.DataFrame) -> list[Event]:
    """Each run of days whose median coverage is above the threshold."""
    daily = frames.groupby("local_date")["coverage"].median().dropna()
    above = daily > THRESHOLD
    runs = daily[above].groupby((~above).cumsum())
    return [_unbounded(run.index[0], run.idxmax(), run.index[-1]) for _, run in runs]


def smoothed_fit(frames: pd.DataFrame) -> list[Event]:
    """Peaks of a cross-validated spline through 3-day 90th percentiles, in PhenoCam's manner."""
    coverage = frames.set_index("local_date")["coverage"]
    days = pd.date_range(coverage.index.min(), coverage.index.max())
    points = coverage.resample("3D").quantile(0.9).dropna()
    middles = (points.index - days[0]).days + 1
    fit = make_smoothing_spline(middles, points.to_numpy())(np.arange(len(days)))
    peaks, _ = find_peaks(fit, prominence=THRESHOLD)
    onsets, ends = np.rint(peak_widths(fit, peaks, rel_height=0.8)[2:]).astype(int)
    return list(map(_unbounded, days[onsets], days[peaks], days[ends]))


def _unbounded(*days: pd.Timestamp) -> Event:
    onset, peak, end = (Estimate(day.date(), day.date(), day.date()) for day in days)
    return Event(onset, peak, end, peak_coverage=np.nan, intensity=np.nan, ongoing=False)


def _spans(events: Iterable[Event]) -> list[tuple[date, date]]:
    return [(event.onset.date, event.end.date) for event in events]


def _truths(season: Season, events: list[Event]) -> list[Flowering | None]:
    """The flowering that each event found. A second event on one flowering is a false one."""
    indices = match([(true.onset, true.end) for true in season.flowerings], _spans(events))
    return [None if index is None else season.flowerings[index] for index in indices]


def score(method: Method, seasons: Iterable[Season]) -> Counter[str]:
    """Count what the method finds of the flowerings that a usable frame shows."""
    tally: Counter[str] = Counter()
    for season in seasons:
        events = method(season.frames)
        tally.update(seasons=1, shown=sum(true.shown for true in season.flowerings))
        for event, true in zip(events, _truths(season, events), strict=True):
            if true is None:
                tally["false"] += 1
            elif true.shown:
                tally.update(found=1, near=int(abs((event.peak.date - true.peak).days) <= 1))
                for name in ("onset", "peak", "end"):
                    estimate, day = getattr(event, name), getattr(true, name)
                    tally[name] += (estimate.earliest or day) <= day <= (estimate.latest or day)
                    first, last = (
                        estimate.earliest or estimate.date,
                        estimate.latest or estimate.date,
                    )
                    tally["days"] += (last - first).days + 1
    return tally


def replay(season: Season) -> Counter[str]:
    """Detect after each day, and count the starts: the days on which an event gets a new id."""
    starts: list[date] = []
    announced: dict[Flowering, int] = {}
    known: list[Event] = []
    ids: list[int] = []
    for today in season.frames["local_date"].unique():
        events = florada(season.frames[season.frames["local_date"] <= today])
        old_ids, ids = ids, []
        for kept, true in zip(
            match(_spans(known), _spans(events)), _truths(season, events), strict=True
        ):
            ids.append(len(starts) if kept is None else old_ids[kept])
            if kept is None:
                starts.append(today.date())
            if true:
                announced.setdefault(true, ids[-1])
        known = events
    delays = [(starts[first] - true.onset).days for true, first in announced.items()]
    return Counter(
        true=len(delays),
        false=len(starts) - len(set(announced.values())),
        early=sum(delay < 0 for delay in delays),
        late=sum(delay > 1 for delay in delays),
    )


def _row(name: str, tally: Counter[str]) -> str:
    found = tally["found"]
    held = " / ".join(f"{tally[name] / found:.0%}" for name in ("onset", "peak", "end"))
    return (
        f"| {name} | {tally['seasons']} | {found / tally['shown']:.1%} of {tally['shown']} "
        f"| {100 * tally['false'] / tally['seasons']:.1f} | {tally['near'] / found:.1%} "
        f"| {held} | {tally['days'] / found / 3:.1f} |"
    )


def _head(title: str) -> None:
    print(f"\n{title}\n")
    print("| Method | Seasons | Found | False in 100 seasons | Peak within a day ", end="")
    print("| Bounds hold: onset / peak / end | Days within bounds |\n" + "|---" * 7 + "|")


def _table(title: str, seasons: list[Season]) -> None:
    _head(title)
    print(_row("Florada", score(florada, seasons)))
    print(_row("Fixed threshold", score(fixed_threshold, seasons)))
    print(_row("Smoothed fit", score(smoothed_fit, seasons)))
    for slots, poor in ((11, False), (11, True), (1, False), (1, True)):
        part = [season for season in seasons if (season.slots, season.poor_model) == (slots, poor)]
        name = f"Florada: {slots} a day, {'poor' if poor else 'good'} model"
        if part:
            print(_row(name, score(florada, part)))


def main(first_seed: int = 10_000, seasons: int = 500, replays: int = 50) -> None:
    seeds = range(first_seed, first_seed + seasons)
    plain = [simulate(seed, disturbed=False) for seed in seeds]
    _table("Glare, fog, outages and weak events", plain)
    _head("The same, with the lighting read from contrast")
    print(_row("By each camera's own standard", score(own_standard, plain)))
    print(_row("At one threshold for all", score(one_standard, plain)))
    disturbed = [simulate(seed) for seed in seeds]
    _table("The same, with tags, steps and odd frames", disturbed)
    hidden = sum(not true.shown for season in disturbed for true in season.flowerings)
    print(f"\nFlowerings that no usable frame shows, not counted: {hidden}")

    full = [season.frames for season in disturbed if season.slots == 11]
    began = time.process_time()
    for frames in full:
        detect(frames)
    print(f"CPU time for 92 days of 11 frames: {(time.process_time() - began) / len(full):.3f} s")

    for name, changed in (("with", True), ("without", False)):
        part = [season for season in disturbed if bool(season.change) == changed][:replays]
        starts = sum(map(replay, part), Counter[str]())
        print(
            f"Day by day, {len(part)} seasons {name} a tag or step: {starts['false']} false or "
            f"repeated starts; {starts['true']} true ones, of which {starts['early']} before the "
            f"onset and {starts['late']} more than a day after it"
        )


if __name__ == "__main__":
    typer.run(main)
