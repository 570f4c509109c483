from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.events import florada, score
from benchmarks.simulated_seasons import ELEVEN_SLOTS, NOON, simulate
from florada.phenology.events import REACH, detect, match

START = date(2016, 12, 1)
COFFEE = np.array([0.5, 1, 0.6])
either_schedule = pytest.mark.parametrize("hours", [NOON, ELEVEN_SLOTS], ids=["once", "eleven"])


def day(number):
    return START + timedelta(number)


def series(hours, flowers=(), days=92, sunny=(), glare=0.0, missing=()):
    """Frames that read 0 but for small spikes, glare in sun, and `flowers`: (first day, values)."""
    rng = np.random.default_rng(0)
    number = np.repeat(np.arange(days), len(hours))
    daily = np.zeros(days)
    for first, values in flowers:
        daily[first : first + len(values)] += values
    intense = np.isin(number, sunny)
    coverage = daily[number] * rng.lognormal(0, 0.04, len(number))
    coverage += (rng.random(len(number)) < 0.1) * rng.exponential(0.0001, len(number))
    coverage += intense * glare * rng.uniform(0.3, 1, days)[number]
    frames = pd.DataFrame(
        {
            "local_date": pd.to_datetime(np.datetime64(START) + number),
            "hour": np.tile(hours, days),
            "lighting": np.where(intense, "intense", "soft"),
            "coverage": coverage,
        }
    )
    return frames[~np.isin(number, missing)]


def spans(frames):
    return [
        ((event.onset.date - START).days, (event.end.date - START).days)
        for event in detect(frames).events
    ]


@either_schedule
@pytest.mark.parametrize(
    ("flowers", "expected"),
    [
        pytest.param([], [], id="none"),
        pytest.param([(40, [0.02])], [(40, 40)], id="one day"),
        pytest.param([(40, 0.003 * COFFEE)], [(40, 42)], id="weak"),
        pytest.param([(40, 0.08 * COFFEE), (47, 0.004 * COFFEE)], [(40, 42), (47, 49)], id="week"),
        pytest.param([(29, [0.02, 0.04, 0.03, 0.02])], [(29, 32)], id="New Year"),
        pytest.param([(37, [0.001, 0.002, 0.004, 0.04, 0.03])], [(40, 41)], id="white buds"),
        pytest.param([(30, [0.03] * 21)], [(30, 50)], id="three flat weeks"),
        pytest.param([(30, 0.04 * np.hanning(29))], [(35, 53)], id="apple bloom"),
        pytest.param([(40, [0.02] * 52)], [], id="tag"),
        pytest.param([(84, [0.02] * 8)], [], id="recent tag"),
        pytest.param([(0, [0.01] * 10)], [], id="step down"),
        pytest.param([(40, [0.01] * 52), (48, 0.01 * COFFEE)], [(48, 50)], id="on a tag"),
        pytest.param([(40, [0.02] * 52), (30, 0.005 * COFFEE)], [(30, 32)], id="before a tag"),
        pytest.param(
            [(first, 0.03 * COFFEE) for first in (5, 23, 40, 56, 84)],
            [(5, 7), (23, 25), (40, 42), (56, 58), (84, 86)],
            id="five",
        ),
    ],
)
def test_finds_exactly_the_flowerings(hours, flowers, expected):
    assert spans(series(hours, flowers)) == expected


def test_describes_an_event_above_a_baseline():
    detection = detect(series(ELEVEN_SLOTS, [(0, [0.002] * 92), (40, 0.04 * COFFEE)]))
    (event,) = detection.events
    assert (event.peak.earliest, event.peak.date, event.peak.latest) == (day(41),) * 3
    assert event.peak_coverage == pytest.approx(0.042, rel=0.05)
    assert event.intensity == pytest.approx(0.04 * COFFEE.sum(), rel=0.05)
    assert not event.ongoing
    assert detection.days["coverage"][41] == event.peak_coverage
    assert detection.days["baseline"].to_numpy() == pytest.approx(0.002, rel=0.1)
    assert detection.days["judged"].all()


@either_schedule
@pytest.mark.parametrize(
    "sunny", [[40], range(40, 43), range(40, 55), range(88, 92), np.r_[5:9, 20:23, 31:37, 60:64]]
)
def test_sunny_spells_are_no_events_even_the_first(hours, sunny):
    assert spans(series(hours, sunny=sunny, glare=0.015)) == []


@pytest.mark.parametrize(
    ("first", "peak", "glare"), [(9, 0.005, 0.0007), (9, 0.05, 0.015), (13, 0.01, 0.015)]
)
def test_three_weeks_of_noon_frames_show_a_sunny_or_a_dull_flowering(first, peak, glare):
    sunny = np.r_[1:4, 9:12, 17:20]
    assert spans(series(NOON, [(first, [peak] * 3)], 21, sunny, glare)) == [(first, first + 2)]


def test_slots_without_glare_show_a_weak_flowering_in_sun():
    frames = series(ELEVEN_SLOTS, [(40, 0.004 * COFFEE)], sunny=range(92))
    glare = np.random.default_rng(1).uniform(0, 0.015, 92).repeat(11)
    frames["coverage"] += glare * frames["hour"].between(10, 16)
    assert spans(frames) == [(40, 42)]


@pytest.mark.parametrize("odd", [445, 1001])
def test_one_odd_frame_is_no_event_even_as_the_newest(odd):
    frames = series(ELEVEN_SLOTS)[:1002].copy()
    frames.loc[odd, "coverage"] = 0.2
    assert spans(frames) == []


@either_schedule
def test_a_series_that_starts_or_ends_in_flower_leaves_that_bound_open(hours):
    first, last = detect(series(hours, [(0, [0.03, 0.02]), (90, [0.002, 0.005])])).events
    assert (first.onset.earliest, first.end.latest, first.ongoing) == (None, day(1), False)
    assert (last.onset.date, last.end.latest, last.ongoing) == (day(90), None, True)


@either_schedule
def test_missing_days_widen_the_bounds(hours):
    flowers = [(40, [0.02, 0.03, 0.05, 0.03, 0.02])]
    (event,) = detect(series(hours, flowers, missing=[41, 42, 43])).events
    assert (event.peak.earliest, event.peak.date, event.peak.latest) == (day(40), day(42), day(44))
    (event,) = detect(series(hours, flowers, missing=[38, 39, 40])).events
    assert (event.onset.earliest, event.onset.latest) == (day(38), day(41))


def test_a_small_tag_never_starts_an_event():
    frames = series(ELEVEN_SLOTS, [(30, [0.006] * 20)], days=50)
    assert not any(spans(frames[: 11 * days]) for days in range(30, 51))


@pytest.mark.parametrize("slot", [1, 5, 10])
def test_a_large_tag_that_is_hung_by_day_never_starts_an_event(slot):
    frames = series(ELEVEN_SLOTS, [(30, [0.03] * 7)], days=37)
    frames.loc[330 : 330 + slot - 1, "coverage"] = 0
    assert not any(spans(frames[:count]) for count in range(331, len(frames), 3))


def test_flowers_are_news_at_once_if_they_open_overnight_and_else_once_they_change():
    frames = series(ELEVEN_SLOTS, [(30, 0.04 * COFFEE)], days=33)
    assert spans(frames[:333]) == [(30, 30)]
    frames.loc[330:331, "coverage"] = 0
    assert spans(frames[:341]) == []
    assert spans(frames[:344]) == [(30, 31)]


@pytest.mark.parametrize("curve", [0.03 * COFFEE, 0.04 * np.hanning(25)[2:-2]])
def test_an_event_keeps_its_id_from_day_to_day(curve):
    frames = series(ELEVEN_SLOTS, [(30, curve)], days=60)
    seen = [detect(frames[: 11 * days]).events for days in range(33, 61)]
    daily = [[(event.onset.date, event.end.date) for event in events] for events in seen]
    assert list(map(match, daily, daily[1:])) == [[0]] * 27


def test_too_little_data_is_not_judged():
    detection = detect(series(NOON, [(44, 0.05 * COFFEE)])[::15])
    assert detection.events == []
    assert detection.days["judged"].tolist() == [False] * 7


@pytest.mark.parametrize("days", [0, 1, 8])
def test_unusable_frames_give_days_without_coverage(days):
    detection = detect(series(NOON, days=days).assign(coverage=None, lighting=None))
    assert detection.events == []
    assert list(detection.days) == ["local_date", "coverage", "baseline", "judged"]
    assert detection.days["coverage"].isna().tolist() == [True] * days
    assert not detection.days["judged"].any()


def test_frames_may_come_every_ten_minutes_in_any_order():
    frames = series(np.arange(6, 19, 1 / 6), [(10, 0.01 * COFFEE)], days=21)
    assert spans(frames.sample(frac=1, random_state=0)) == [(10, 12)]


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(seed=st.integers(0, 990), number=st.integers(0, 275), kept=st.sampled_from([1, 0.5]))
def test_a_day_depends_only_on_frames_within_reach(seed, number, kept):
    seasons = [simulate(seed + index).frames for index in range(3)]
    for index, season in enumerate(seasons):
        season["local_date"] += pd.Timestamp(day(92 * index)) - season["local_date"].min()
    frames = pd.concat(seasons).sample(frac=kept, random_state=seed)
    whole = detect(frames)
    for today in [day(number), *(event.peak.date for event in whole.events[2:5])]:
        stamp = pd.Timestamp(today)
        part = detect(frames[(frames["local_date"] - stamp).abs() <= REACH])
        events = [[e for e in found.events if e.peak.date == today] for found in (whole, part)]
        rows = [found.days.set_index("local_date")[stamp:stamp] for found in (whole, part)]
        assert events[0] == events[1]
        pd.testing.assert_frame_equal(*rows, check_exact=True)


def test_simulated_seasons_are_mostly_found_with_ordered_dates():
    seasons = [simulate(seed, disturbed=False) for seed in range(60)]
    tally = score(florada, seasons)
    assert tally["found"] >= 0.95 * tally["shown"] > 100
    assert tally["false"] <= 1
    assert tally["near"] >= 0.95 * tally["found"]
    assert min(tally["onset"], tally["peak"], tally["end"]) >= 0.9 * tally["found"]
    for event in (event for season in seasons for event in florada(season.frames)):
        assert event.onset.date <= event.peak.date <= event.end.date
        for estimate in (event.onset, event.peak, event.end):
            assert (estimate.earliest or date.min) <= estimate.date <= (estimate.latest or date.max)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        pytest.param([], [(1, 2)], [None], id="new"),
        pytest.param([(1, 2), (9, 9)], [(9, 12)], [1], id="grown"),
        pytest.param([(5, 5)], [(6, 8), (20, 21)], [0, None], id="buds, then flowers"),
        pytest.param([(1, 10)], [(1, 2), (6, 10)], [None, 0], id="split"),
        pytest.param([(1, 2), (6, 10)], [(1, 10)], [1], id="merged"),
    ],
)
def test_match(old, new, expected):
    old, new = ([(day(onset), day(end)) for onset, end in pairs] for pairs in (old, new))
    assert match(old, new) == expected
