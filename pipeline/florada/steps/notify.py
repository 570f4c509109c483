"""Tell a webhook, once, that a site has come into flower or a camera has gone silent."""

import json
import logging
import os
from collections.abc import Iterator

import httpx
from sqlalchemy import Connection

from florada.cameras.logins import unlogged
from florada.steps.workspace import Workspace
from florada.storage.database import Row, holding, insert, run

VARIABLE = "FLORADA_WEBHOOK_URL"
TIMEOUT_SECONDS = 10

FLOWERING_DAYS = 3
"""A flowering is news for this long after its last day: a weak one shows only once it fades."""
SILENCE_DAYS = 7
"""A silence is news for this long after the last frame."""

# An event that a new model finds again has a new id, so its dates count as well.
_FLOWERINGS = """
    SELECT
        site, site_event_id, onset_date, peak_date, end_date, ongoing, peak_coverage,
        cameras_seen, cameras_able, harvest_from, harvest_to
    FROM site_flowering_events AS event
    WHERE end_date >= current_date - :days AND onset_date <= current_date + 1 AND NOT EXISTS (
        SELECT FROM notices WHERE site = event.site AND camera IS NULL AND (
            site_event_id = event.site_event_id OR local_date BETWEEN onset_date AND end_date
        )
    )
    ORDER BY onset_date, site
"""
# A camera that uploads each day's frames in one go is behind, but has not stopped.
_SILENCES = """
    SELECT site, camera, last_frame_at, last_frame_date, problem FROM camera_health AS health
    WHERE silent AND last_frame_date >= current_date - :days
        AND now() - last_stored_at > interval '25 hours'
        AND NOT EXISTS (
            SELECT FROM notices
            WHERE (site, camera) = (health.site, health.camera) AND local_date >= last_frame_date
        )
    ORDER BY last_frame_at, site, camera
"""

log = logging.getLogger(__name__)


def notify(workspace: Workspace) -> None:
    """Send the notices that are due. One that fails is logged, and stays due for the next call."""
    if not (address := os.environ.get(VARIABLE, "").strip()):
        return
    with holding(workspace.database, "notify", patience=0) as held:
        if not held:
            return  # Another run is sending the same notices.
        with workspace.database.connect() as connection:
            due = [*_flowerings(connection), *_silences(connection)]
        for notice, record in due:
            if fault := _post(address, notice):
                log.warning("%s %s: a later run will send the notice again", VARIABLE, fault)
                return
            with workspace.database.begin() as connection:
                insert(connection, "notices", [record])


def _flowerings(connection: Connection) -> Iterator[tuple[Row, Row]]:
    """Each notice, and the row that records it."""
    for row in run(connection, _FLOWERINGS, days=FLOWERING_DAYS):
        text = (
            f"Flowering began at {row.site} on {row.onset_date}: seen by {row.cameras_seen} "
            f"of {row.cameras_able} cameras, with {row.peak_coverage:.1%} coverage."
        )
        record = {"site": row.site, "site_event_id": row.site_event_id, "local_date": row.peak_date}
        yield {"kind": "flowering", "text": text, **row._asdict()}, record


def _silences(connection: Connection) -> Iterator[tuple[Row, Row]]:
    for row in run(connection, _SILENCES, days=SILENCE_DAYS):
        text = f"Camera {row.camera} at {row.site} has sent no frame since {row.last_frame_date}."
        record = {"site": row.site, "camera": row.camera, "local_date": row.last_frame_date}
        yield {"kind": "silence", "text": text, **row._asdict()}, record


def _post(address: str, notice: Row) -> str | None:
    """What went wrong, if anything. The address is a secret, which httpx would quote and log."""
    body = json.dumps(notice, default=lambda moment: moment.isoformat())
    headers = {"Content-Type": "application/json"}
    try:
        with (
            unlogged(),
            httpx.stream(
                "POST", address, content=body, headers=headers, timeout=TIMEOUT_SECONDS
            ) as response,
        ):
            return None if response.is_success else f"answered {response.status_code}"
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, ValueError):
        return "is no http(s) address"
    except (httpx.HTTPError, OSError) as error:
        return f"could not be reached ({type(error).__name__})"
