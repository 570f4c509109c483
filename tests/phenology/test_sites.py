from datetime import date

import pytest

from florada.phenology.events import Estimate, Event
from florada.phenology.sites import join


def on(day):
    return Estimate(*[date(2017, 3, day)] * 3)


def event(onset, peak, end, coverage=0.02, ongoing=False):
    last = Estimate(on(end).date, on(end).date, None) if ongoing else on(end)
    return Event(on(onset), on(peak), last, coverage, 2 * coverage, ongoing)


def test_no_events():
    assert join({}) == join({1: []}) == []


def test_cameras_that_saw_one_flowering_give_their_median_dates():
    seen = {1: event(5, 6, 7, 0.01), 2: event(6, 7, 8, 0.02), 3: event(6, 7, 12, 0.06)}
    (joined,) = join({camera: [own] for camera, own in seen.items()} | {4: []})
    assert (joined.onset, joined.peak, joined.end) == (on(6), on(7), on(8))
    assert (joined.peak_coverage, joined.intensity) == pytest.approx((0.03, 0.06))
    assert joined.members == seen


def test_a_long_event_does_not_chain_two_flowerings():
    two = [event(5, 6, 7), event(12, 13, 14)]
    joined = join({1: [event(5, 12, 14)], 2: two, 3: two})
    assert [list(site.members) for site in joined] == [[2, 3], [1, 2, 3]]
    assert [(site.onset, site.end) for site in joined] == [(on(5), on(7)), (on(12), on(14))]


def test_a_camera_that_went_silent_in_flower_does_not_keep_the_site_in_flower():
    silent, whole = [event(5, 5, 5, ongoing=True)], [event(5, 6, 7)]
    assert join({1: silent})[0].ongoing
    assert not join({1: silent, 2: whole, 3: whole})[0].ongoing
