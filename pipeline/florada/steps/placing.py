"""A frame's time and setup, which follow from what its file said and from the settings."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from florada.cameras.regions import Region, region_at
from florada.cameras.schedule import Placement, place
from florada.cameras.times import fetched_reading, read_clock
from florada.errors import FloradaError
from florada.settings import Camera, Site
from florada.storage.database import Row, run


@dataclass(frozen=True)
class Registered:
    """A camera, with its row's id and the setup that each of its regions is measured under."""

    id: int
    site: Site
    camera: Camera
    setups: dict[Region, int]

    def locate(self, reading: Row) -> dict[str, Any]:
        """The columns of a frame that follow from those of its reading."""
        placement = place_reading(reading, self.camera, self.site)
        region = region_at(list(self.setups), placement.local)
        return {**vars(placement), "setup_id": region and self.setups[region]}


def place_reading(reading: Row, camera: Camera, site: Site) -> Placement:
    """No clock correction applies to a snapshot, which this machine's clock has timed."""
    corrections = () if reading["time_source"] == "fetched" else camera.clock_corrections
    return place(reading["camera_time"], corrections, site)


def move_frames(connection: Connection, registered: Registered) -> None:
    """Derive every frame's time and setup again. No file is read, and no result is lost."""
    stored = """
        SELECT id, file, modified, exif_reading, camera_time, time_source, name_time, exif_time
        FROM frames WHERE camera_id = :id FOR UPDATE
    """
    mark_stale = """
        INSERT INTO stale_days
        SELECT DISTINCT camera_id, local_date FROM frames WHERE camera_id = :id
    """
    move = """
        UPDATE frames SET (
            camera_time, time_source, name_time, exif_time, taken_at, local_date, local_time,
            slot, sun_elevation, clock_suspect, setup_id, pending
        ) = (
            new.camera_time, new.time_source, new.name_time, new.exif_time, new.taken_at,
            new.local_date, new.local_time, new.slot, new.sun_elevation, new.clock_suspect,
            new.setup_id,
            new.setup_id IS NOT NULL AND NOT EXISTS (
                SELECT FROM measurements WHERE frame_id = new.id AND setup_id = new.setup_id
            )
        )
        FROM json_populate_recordset(NULL::frames, :moved) AS new WHERE new.id = frames.id
    """
    frames = run(connection, stored, id=registered.id).mappings()
    readings = [dict(frame) | _read_again(frame, registered) for frame in frames]
    moved = json.dumps([each | registered.locate(each) for each in readings], default=str)
    run(connection, f"{mark_stale}; {move}; {mark_stale}", id=registered.id, moved=moved)


def _read_again(frame: Any, registered: Registered) -> dict[str, Any]:
    site, camera = registered.site, registered.camera
    if frame.time_source == "fetched":
        return vars(fetched_reading(frame.modified, site))
    exif = frame.exif_reading and datetime.fromisoformat(frame.exif_reading)
    try:
        return vars(read_clock(frame.file, exif, frame.modified, camera, site))
    except FloradaError:
        return {}  # The new settings are for files to come: this one keeps the time it had.
