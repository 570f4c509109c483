import csv
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from itertools import groupby

import numpy as np

from florada.phenology.events import REACH
from florada.steps.summarise import summarise
from tests.measured import march, season, store, unusable, without

DATES = ", ".join(
    f"{moment}_{part}"
    for moment in ("onset", "peak", "end")
    for part in ("date", "earliest", "latest")
)


def results(farm, camera):
    queries = [
        "SELECT local_date, coverage, baseline, judged, frames, usable_frames, gcc_90, model"
        " FROM daily_coverage",
        f"SELECT {DATES}, peak_coverage, intensity, ongoing FROM flowering_events",
        "SELECT taken_at, lighting FROM frame_coverage",
    ]
    return [farm.rows(f"{each} WHERE camera = :name ORDER BY 1", name=camera) for each in queries]


def test_day_by_day_and_one_backfill_end_the_same(farm):
    """The series is longer than a summary reads, and a week of it is uploaded last."""
    farm.configure("live", "backfilled")
    first, rng = date(2016, 12, 20), np.random.default_rng(0)
    peaks = [first + timedelta(days) for days in (11, 60, 68, 130)]
    frames = season(first, first + 2 * REACH + timedelta(25), *peaks)
    for moment, frame in frames.items():
        sunny = moment.hour == 12 and rng.random() < 0.6
        frame["coverage"] += rng.uniform(0, 0.004 if sunny else 0.0003)
        # The scene is so deep that every frame is first classed as intense.
        frame |= {"lighting": "intense", "contrast": rng.uniform(0.6, 0.7) + 0.3 * sunny}
        frame["gcc"] = rng.uniform(0.35, 0.45)
        frame |= unusable("fog") if rng.random() < 0.05 else {}
    workspace = farm.workspace
    arrivals = [dict(day) for _, day in groupby(frames.items(), lambda pair: pair[0].date())]
    for day in arrivals[:57] + arrivals[64:] + arrivals[57:64]:
        store(workspace, {"live": day})
    store(workspace, {"backfilled": frames})

    days, events, lighting = results(farm, "live")
    assert [days, events, lighting] == results(farm, "backfilled")
    assert 0.15 < np.mean([row.lighting == "intense" for row in lighting]) < 0.25
    assert [event.peak_date for event in events] == peaks
    seen = "SELECT peak_date, cameras_seen FROM site_flowering_events ORDER BY 1"
    assert farm.rows(seen) == [(peak, 2) for peak in peaks]


def test_an_event_keeps_its_id_as_it_grows_and_as_cameras_join(farm):
    farm.configure("north", "south")
    workspace = farm.workspace
    event = """
        SELECT event_id, site_event_id, end_date, ongoing FROM flowering_events
        WHERE camera = 'north'
    """
    store(workspace, {"north": season(march(1), march(14), march(15))})
    [(event_id, site_event_id, *state)] = farm.rows(event)
    assert state == [march(14), True]

    store(workspace, {"north": season(march(15), march(15), march(15))})
    assert farm.rows(event) == [(event_id, site_event_id, march(15), True)]
    store(workspace, {"north": season(march(16), march(25), march(15))})
    store(workspace, {"south": season(march(1), march(25), march(16))})
    assert farm.rows(event) == [(event_id, site_event_id, march(16), False)]
    sites = "SELECT site_event_id, cameras_seen FROM site_flowering_events"
    assert farm.rows(sites) == [(site_event_id, 2)]


def test_events_go_when_their_frames_do_and_come_back_under_their_ids(farm):
    farm.configure("north")
    store(farm.workspace, {"north": season(march(1), march(20), march(10))})
    ids = "SELECT event_id, site_event_id FROM flowering_events"
    [before] = farm.rows(ids)
    flip = """
        UPDATE frames SET pending = NOT pending;
        INSERT INTO stale_days SELECT camera_id, local_date FROM frames
    """
    farm.rows(flip)
    with ThreadPoolExecutor() as pool:
        list(pool.map(summarise, [farm.workspace, farm.workspace]))
    assert results(farm, "north") == [[], [], []]
    assert farm.rows("SELECT * FROM site_flowering_events") == []

    farm.rows(flip)
    summarise(farm.workspace)
    assert farm.rows(ids) == [before]


def test_events_prints_dates_with_their_bounds(farm, cli):
    farm.configure("north", "south", "new")
    north = without(season(march(1), march(27), march(10), march(27)), march(7), march(8))
    south = season(march(1), march(27), march(10))
    store(farm.workspace, {"north": north, "south": south, "new": season(march(1), march(2))})

    outcome = cli("events")
    first, second = (" ".join(line.split()) for line in outcome.out.splitlines()[2:])
    assert first == (
        "hillside 2017-03-09 (-2/+0) 2017-03-10 2017-03-11 4.00% 2 of 2 73% "
        "2017-10-07 to 2017-11-06"
    )
    assert "still going 4.00% 1 of 2 27%" in second
    assert outcome.err == "Too little data to tell, from: new\n"

    rows = csv.DictReader(cli("events", "--camera", "south", "--csv").out.splitlines())
    assert [(row["camera"], row["peak_date"]) for row in rows] == [("south", "2017-03-10")]


def test_no_flowering_is_said_only_of_a_camera_that_could_have_seen_one(farm, cli):
    farm.configure("bare", "new")
    new = {moment: {"pending": True} for moment in season(march(1), march(1))}
    store(farm.workspace, {"bare": season(march(1), march(20)), "new": new})

    bare, new = (cli("events", "--camera", name) for name in ("bare", "new"))
    assert (bare.out, bare.err) == ("No flowering was found.\n", "")
    assert new.out == ""
    assert "Too little data to tell, from: new\nNot measured yet: 3 files." in new.err
