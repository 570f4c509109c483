"""Make the database agree with the settings."""

import hashlib
import json
import math
from functools import partial

from florada.settings import Camera, Site
from florada.steps.models import add_model
from florada.steps.placing import Registered, move_frames
from florada.steps.setups import camera_setups
from florada.steps.workspace import Selection, Workspace
from florada.storage.database import holding, lock, run
from florada.vision.segmenter import BUNDLED

_SITE_TIMING = {"timezone", "latitude", "longitude", "shooting_times", "slot_tolerance_minutes"}
_CAMERA_TIMING = {"time_from", "time_pattern", "date_order", "clock_corrections"}


def register_sites(workspace: Workspace) -> None:
    """Give every site and camera in the settings its row, and retire the cameras that left."""
    bundled = add_model(workspace, BUNDLED.read_bytes(), "bundled")
    sites = workspace.settings.sites
    cameras = [
        {"site": site.name, **camera.model_dump(include={"name", "depression", "azimuth"})}
        for site in sites
        for camera in site.cameras
    ]
    with workspace.database.begin() as connection:
        lock(connection, "register")
        # MERGE, unlike an upsert, spends no id on a row that exists.
        run(
            connection,
            """
            MERGE INTO sites USING json_populate_recordset(NULL::sites, :sites) AS new
            ON new.name = sites.name
            WHEN MATCHED THEN UPDATE SET (
                timezone, latitude, longitude, shooting_times, days_to_ripeness,
                ripeness_margin_days, season_start
            ) = (
                new.timezone, new.latitude, new.longitude, new.shooting_times,
                new.days_to_ripeness, new.ripeness_margin_days, new.season_start
            )
            WHEN NOT MATCHED THEN INSERT VALUES (
                DEFAULT, new.name, new.timezone, new.latitude, new.longitude, new.shooting_times,
                new.days_to_ripeness, new.ripeness_margin_days, new.season_start, :bundled
            );
            MERGE INTO cameras USING (
                SELECT sites.id AS site_id, sites.model, given.*
                FROM json_to_recordset(:cameras)
                    AS given (site text, name text, depression float, azimuth float)
                JOIN sites ON sites.name = given.site
            ) AS new ON (new.site_id, new.name) = (cameras.site_id, cameras.name)
            WHEN MATCHED AND (cameras.depression, cameras.azimuth)
                IS DISTINCT FROM (new.depression, new.azimuth)
            THEN UPDATE SET depression = new.depression, azimuth = new.azimuth
            WHEN NOT MATCHED THEN INSERT (site_id, name, depression, azimuth, model)
                VALUES (new.site_id, new.name, new.depression, new.azimuth, new.model);
            UPDATE cameras SET retired = NOT retired FROM sites
            WHERE sites.id = site_id AND retired = ((sites.name, cameras.name) IN (
                SELECT * FROM json_to_recordset(:cameras) AS given (site text, name text)
            ))
            """,
            sites=json.dumps([site.model_dump(mode="json", exclude={"cameras"}) for site in sites]),
            cameras=json.dumps(cameras),
            bundled=bundled,
        )


def register_camera(workspace: Workspace, camera_id: int, site: Site, camera: Camera) -> Registered:
    """Make a camera's stored frames agree with its settings and model.

    The caller holds the camera's lock, so that no frame is added under the old settings meanwhile.
    """
    registered = Registered(camera_id, site, camera, camera_setups(workspace, camera_id, camera))
    timing = _digest(
        site.model_dump(include=_SITE_TIMING), camera.model_dump(include=_CAMERA_TIMING)
    )
    spans = [(region.first, region.last, setup) for region, setup in registered.setups.items()]
    digest = f"{timing} {_digest(spans)}"
    # Other time settings may accept a rejected file, and give a waiting one another day.
    read_again = """
        UPDATE files SET local_date = NULL, modified = CASE WHEN rejection IS NULL THEN modified END
        WHERE camera_id = :id AND original IS NULL
    """
    with workspace.database.begin() as connection:
        ask = partial(run, connection, id=camera_id)
        before = ask("SELECT settings_digest FROM cameras WHERE id = :id").scalar() or ""
        if before != digest:
            move_frames(connection, registered)
            ask("UPDATE cameras SET settings_digest = :digest WHERE id = :id", digest=digest)
        if not before.startswith(timing):
            ask(read_again)
    return registered


def refresh_cameras(workspace: Workspace, selection: Selection) -> None:
    """Put a new model or region into effect now, rather than at the next ingest."""
    for camera_id, (site, camera) in workspace.cameras(selection).items():
        with holding(workspace.database, f"camera {camera_id}", math.inf):
            register_camera(workspace, camera_id, site, camera)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()
