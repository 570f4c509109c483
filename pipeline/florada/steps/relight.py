"""Class the lighting of stored frames again, once the frames around them are known."""

from datetime import date, timedelta

import pandas as pd
from sqlalchemy import Connection

from florada.phenology.lighting import REACH_DAYS, is_intense
from florada.storage.database import run
from florada.vision.lighting import INTENSE_CONTRAST

REACH = timedelta(REACH_DAYS)

_FRAMES = """
    SELECT id, setup_id, local_date, contrast, lighting = 'intense' AS intense FROM frame_results
    WHERE camera_id = :camera AND local_date BETWEEN :first AND :last AND contrast IS NOT NULL
"""
_FLIP = """
    UPDATE measurements SET lighting = CASE lighting WHEN 'soft' THEN 'intense' ELSE 'soft' END
    FROM unnest(:frames, :setups) AS wrong (frame_id, setup_id)
    WHERE (measurements.frame_id, measurements.setup_id) = (wrong.frame_id, wrong.setup_id)
"""


def relight(connection: Connection, camera: int, first: date, last: date) -> tuple[date, date]:
    """Call it when these days have changed. Returns them, widened by those that it has changed."""
    rows = run(connection, _FRAMES, camera=camera, first=first - 2 * REACH, last=last + 2 * REACH)
    frames = pd.DataFrame(map(tuple, rows), columns=list(rows.keys()))
    if frames.empty:
        return first, last
    in_reach = frames["local_date"].between(first - REACH, last + REACH)
    wrong = frames[in_reach & (frames["intense"] != is_intense(frames, INTENSE_CONTRAST))]
    if len(wrong):
        run(connection, _FLIP, frames=wrong["id"].tolist(), setups=wrong["setup_id"].tolist())
    days = [first, last, *wrong["local_date"]]
    return min(days), max(days)
