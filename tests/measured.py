"""Frames put into the database with their measurements, for tests that need no pixels."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from florada.steps.register import register_camera, register_sites
from florada.steps.summarise import summarise
from florada.steps.workspace import Selection
from florada.storage.database import insert, run

SLOTS = ["09:00", "12:00", "15:00"]
BLOOM = {-1: 0.02, 0: 0.04, 1: 0.02}
"""Coverage, by days from the peak."""

FRAME = {"width": 640, "height": 360, "time_source": "name", "pending": False, "exif_time": None}
MEASUREMENT = {
    "quality": "ok",
    "coverage": 0.0,
    "lighting": "soft",
    "contrast": None,
    "gcc": 0.4,
    "brightness": 300,
    "shift_x": 0,
    "shift_y": 0,
    "moved": False,
}


def local_now():
    """On the clock of a farm's site."""
    return datetime.now(ZoneInfo("Asia/Shanghai")).replace(tzinfo=None, microsecond=0)


def days(first, last):
    return [first + timedelta(number) for number in range((last - first).days + 1)]


def bloom(day, *peaks):
    return sum(BLOOM.get((day - peak).days, 0) for peak in peaks)


def season(first, last, *peaks, gain=1, slots=SLOTS):
    """What to measure at each slot of each day, by the camera's reading."""
    return {
        datetime.combine(day, time.fromisoformat(slot)): {"coverage": gain * bloom(day, *peaks)}
        for day in days(first, last)
        for slot in slots
    }


def unusable(quality):
    return {"quality": quality, "coverage": None, "lighting": None, "contrast": None}


def without(frames, *dates):
    return {moment: frame for moment, frame in frames.items() if moment.date() not in dates}


def march(day, year=2017):
    return date(year, 3, day)


def store(workspace, frames_by_camera):
    """Store and summarise frames. Each gives the columns in which it differs from the defaults."""
    register_sites(workspace)
    for camera_id, (site, camera) in workspace.cameras(Selection()).items():
        if frames := frames_by_camera.get(camera.name):
            _insert(workspace, register_camera(workspace, camera_id, site, camera), frames)
    summarise(workspace)


def _insert(workspace, camera, frames):
    def pick(defaults, given):
        return {name: given.get(name, default) for name, default in defaults.items()}

    rows = []
    for moment, given in frames.items():
        file = given.get("file", f"{moment:%Y%m%d_%H%M}.jpg")
        own = {"camera_id": camera.id, "file": file, "original": file}
        times = dict.fromkeys(["modified", "camera_time", "name_time"], moment)
        rows.append(pick(FRAME | own | times | camera.locate(FRAME | times), given))
    with workspace.database.begin() as connection:
        insert(connection, "frames", rows)
        stored = (
            "SELECT camera_time, id, setup_id FROM frames WHERE camera_id = :id AND NOT pending"
        )
        measurements = [
            {"frame_id": frame, "setup_id": setup, **pick(MEASUREMENT, frames[moment])}
            for moment, frame, setup in run(connection, stored, id=camera.id)
            if moment in frames and setup
        ]
        insert(connection, "measurements", measurements)
        stale = {row["local_date"] for row in rows}
        insert(connection, "stale_days", [{"camera_id": camera.id, "local_date": d} for d in stale])
