"""One camera's month of tiny frames, and all that a backfill makes of it."""

from datetime import date, datetime, timedelta
from functools import cache

from florada.steps.audit import audit_store
from florada.steps.ingest import BATCH
from tests.drawn import bloom, leaves, saved

CAMERA = "row"
DAYS = [date(2017, 3, 1) + timedelta(number) for number in range(27)]
HOURS = range(9, 17)
FRAMES = len(DAYS) * len(HOURS)
FIRST_BATCH = DAYS[: BATCH // len(HOURS)]
"""After these days ingest commits, and has more to store."""

_VIEWS = {
    "frame_coverage": "file, taken_at, quality, coverage, gcc, lighting, shift_x, original, mask",
    "daily_coverage": "local_date, coverage, frames, usable_frames, gcc_90, baseline",
    "flowering_events": "onset_date, peak_date, end_date, peak_coverage",
    "rejected_files": "file, reason",
}


@cache
def _jpeg(day, hour):
    """Each has its own pixels and mask. Otsu needs some white, so a little is always in flower."""
    image = bloom(leaves(0, 90, 160), {13: 0.2, 14: 0.3, 15: 0.2}.get(day.day, 0.1), 3)
    image[10 + day.day, 8 * hour : 8 * hour + 8] = [[255]] * 4 + [[0]] * 4
    return saved(image)


def stock(farm):
    """The camera's model is Otsu's, which spares every process the import of torch."""
    for day in DAYS:
        for hour in HOURS:
            moment = datetime(day.year, day.month, day.day, hour)
            farm.drop(f"{CAMERA}/{moment:%Y%m%d_%H%M}.jpg", _jpeg(day, hour))
    farm.configure({"name": CAMERA, "model": "otsu"})


def results(farm):
    """The camera's rows in each view, once every object that a row names has been read back."""
    assert lost_objects(farm) == []
    return {
        view: farm.rows(f"SELECT {columns} FROM {view} WHERE camera = :c ORDER BY 1", c=CAMERA)
        for view, columns in _VIEWS.items()
    }


def lost_objects(farm):
    workspace = farm.workspace
    _, lost = audit_store(workspace, lambda results, count: results)
    workspace.database.dispose()
    return lost
