"""A schedule with one run at each of a site's local shooting times."""

from bisect import bisect
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, Self

import pendulum
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable

from florada.settings import parse_zone


class ShootingTimes(Timetable):
    """A run starts at its slot, which is its logical date. Its interval ends at the next slot."""

    def __init__(self, timezone: str, times: Sequence[time]) -> None:
        self.timezone, self.times = timezone, sorted(times)
        self.description = f"At {', '.join(f'{each:%H:%M}' for each in self.times)} ({timezone})"

    @property
    def summary(self) -> str:
        return f"{len(self.times)} shooting times a day"

    def serialize(self) -> dict[str, Any]:
        return {"timezone": self.timezone, "times": [each.isoformat() for each in self.times]}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(data["timezone"], [time.fromisoformat(each) for each in data["times"]])

    def infer_manual_data_interval(self, *, run_after: pendulum.DateTime) -> DataInterval:
        return self._interval(run_after)

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        starts = []
        if last_automated_data_interval:
            starts.append(self._interval(last_automated_data_interval.start).end)
        if restriction.earliest:
            around = self._interval(restriction.earliest)
            starts.append(around.start if around.start == restriction.earliest else around.end)
        if not restriction.catchup:
            starts.append(self._interval(pendulum.now()).start)
        if not starts or (restriction.latest and max(starts) > restriction.latest):
            return None
        interval = self._interval(max(starts))
        return DagRunInfo(run_after=interval.start, data_interval=interval)

    def _interval(self, moment: datetime) -> DataInterval:
        """From the last slot at or before the moment, to the next."""
        today = moment.astimezone(parse_zone(self.timezone)).date()
        slots = _slots_around(today, self.timezone, *self.times)
        after = bisect(slots, moment.timestamp())
        return DataInterval(*map(pendulum.from_timestamp, slots[after - 1 : after + 1]))


@lru_cache
def _slots_around(day: date, timezone: str, *times: time) -> list[float]:
    zone = parse_zone(timezone)
    return sorted(
        datetime.combine(day + timedelta(days), each, zone).timestamp()
        for days in range(-2, 3)
        for each in times
    )
