from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise

import pendulum
import pytest
from airflow.timetables.base import TimeRestriction
from florada.plugins.timetable import ShootingTimes
from hypothesis import given, settings, strategies

from florada.settings import SHOOTING_TIMES, parse_zone

ZONES = ["Europe/Lisbon", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "+08:00"]


def runs(timetable, first, last):
    restriction = TimeRestriction(pendulum.instance(first), pendulum.instance(last), catchup=True)
    interval = None
    while info := timetable.next_dagrun_info(
        last_automated_data_interval=interval, restriction=restriction
    ):
        interval = info.data_interval
        yield info


@pytest.mark.parametrize("zone", ZONES[1:4])
def test_every_day_of_a_year_has_eleven_runs_at_the_local_shooting_times(zone):
    local = parse_zone(zone)
    year = datetime(2021, 1, 1, tzinfo=local), datetime(2021, 12, 31, 23, tzinfo=local)
    starts = [
        run.run_after.astimezone(local) for run in runs(ShootingTimes(zone, SHOOTING_TIMES), *year)
    ]

    assert Counter(start.date() for start in starts) == {
        date(2021, 1, 1) + timedelta(days): 11 for days in range(365)
    }
    assert Counter(start.time() for start in starts) == dict.fromkeys(SHOOTING_TIMES, 365)


@pytest.mark.parametrize("day", [date(2021, 3, 14), date(2021, 11, 7)])
def test_a_time_that_daylight_saving_skips_or_repeats_runs_once(day):
    zone = "America/New_York"
    ends = (datetime.combine(day, end, parse_zone(zone)) for end in (time.min, time.max))

    assert len(list(runs(ShootingTimes(zone, [time(1, 30), time(2, 30)]), *ends))) == 2


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    strategies.sampled_from(ZONES),
    strategies.sets(strategies.builds(time, strategies.integers(0, 23)), min_size=1, max_size=5),
    strategies.datetimes(
        datetime(2015, 1, 1), datetime(2030, 1, 1), timezones=strategies.just(UTC)
    ),
)
def test_intervals_tile_time_and_a_manual_run_takes_the_one_it_falls_in(zone, times, moment):
    timetable = ShootingTimes.deserialize(ShootingTimes(zone, times).serialize())
    intervals = [
        run.data_interval for run in runs(timetable, moment - timedelta(3), moment + timedelta(3))
    ]
    manual = timetable.infer_manual_data_interval(run_after=pendulum.instance(moment))

    assert all(earlier.end == later.start for earlier, later in pairwise(intervals))
    assert manual in intervals
    assert manual.start <= moment < manual.end


def test_after_an_outage_only_the_current_slot_runs():
    timetable = ShootingTimes("+08:00", SHOOTING_TIMES)
    long_ago = timetable.infer_manual_data_interval(run_after=pendulum.datetime(2020, 1, 1))
    before = pendulum.now()

    info = timetable.next_dagrun_info(
        last_automated_data_interval=long_ago, restriction=TimeRestriction(None, None, False)
    )

    assert info.run_after <= pendulum.now()
    assert info.data_interval.end > before
