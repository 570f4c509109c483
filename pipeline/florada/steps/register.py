"""Copy the settings into the database, and move a camera's frames when its settings change."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from florada.cameras.regions import Region, read_regions
from florada.cameras.schedule import place
from florada.cameras.times import read_clock
from florada.errors import FloradaError
from florada.settings import Camera, Site
from florada.steps.models import add_model, find_model
from florada.steps.workspace import Selection, Workspace
from florada.storage.database import holding, insert, lock, run
from florada.storage.objects import key_of
from florada.vision.decode import decode
from florada.vision.header import read_header
from florada.vision.segmenter import BUNDLED


@dataclass(frozen=True)
class Registered:
    """A camera, with its row's id and the setup that each of its regions is measured under."""

    id: int
    site: Site
    camera: Camera
    setups: list[tuple[Region | None, int]]

    def locate(self, camera_time: datetime) -> dict[str, Any]:
        """The columns of a frame that follow from the camera's reading."""
        placement = place(camera_time, self.camera, self.site)
        local = datetime.combine(placement.local_date, placement.local_time)
        covering = [
            setup
            for region, setup in self.setups
            if not region or (region.first or local) <= local <= (region.last or local)
        ]
        return {**vars(placement), "setup_id": covering[-1] if covering else None}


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
    with workspace.database.begin() as connection:
        row = run(connection, "SELECT * FROM cameras WHERE id = :id", id=camera_id).one()
        model = find_model(workspace, camera.model) if camera.model else row.model
        regions: Sequence[Region | None] = read_regions(camera.roi) if camera.roi else [None]
        reference = _read_reference(camera)
        if row.drawn_region and not camera.roi:
            regions = [Region(workspace.store.get(row.drawn_region))]
            reference = workspace.store.get(row.drawn_on)
        setups = [
            (region, _setup(workspace, connection, camera_id, camera, model, region, reference))
            for region in regions
        ]
        registered = Registered(camera_id, site, camera, setups)
        digest = _digest(registered)
        if digest != row.settings_digest:
            _move_frames(connection, registered)
            run(
                connection,
                """
                DELETE FROM files WHERE camera_id = :id AND rejection IS NOT NULL;
                UPDATE files SET local_date = NULL WHERE camera_id = :id AND original IS NULL;
                UPDATE cameras SET settings_digest = :digest WHERE id = :id
                """,
                id=camera_id,
                digest=digest,
            )
    return registered


def refresh_cameras(workspace: Workspace, selection: Selection) -> None:
    """Put a new model or region into effect now, rather than at the next ingest."""
    for camera_id, (site, camera) in workspace.cameras(selection).items():
        with holding(workspace.database, f"camera {camera_id}", math.inf):
            register_camera(workspace, camera_id, site, camera)


def _read_reference(camera: Camera) -> bytes | None:
    if camera.reference is None:
        return None
    try:
        photo = camera.reference.read_bytes()
        read_header(photo)
        decode(photo)
    except (OSError, FloradaError) as error:
        cause = getattr(error, "strerror", error)
        raise FloradaError(f"cannot use the reference {camera.reference}: {cause}") from error
    return photo


def _setup(
    workspace: Workspace,
    connection: Connection,
    camera_id: int,
    camera: Camera,
    model: str,
    region: Region | None,
    reference: bytes | None,
) -> int:
    """The id of the setup with these parts, which is made if it is new."""
    objects = {
        "region": region and ("regions", region.png, ".png"),
        "given_reference": reference and ("references", reference, ""),
    }
    parts: dict[str, Any] = {name: each and key_of(*each) for name, each in objects.items()}
    parts |= {"camera_id": camera_id, "model": model, "flower_size": camera.flower_size}
    same_view = """
        SELECT id, model, flower_size, reference FROM setups
        WHERE (camera_id, region, given_reference)
            IS NOT DISTINCT FROM (:camera_id, :region, :given_reference)
        ORDER BY id
    """
    siblings = run(connection, same_view, **parts).all()
    for setup in siblings:
        if (setup.model, setup.flower_size) == (model, camera.flower_size):
            return int(setup.id)
    for each in filter(None, objects.values()):
        workspace.store.put(*each)
    # A new model keeps the reference, so that the region lies where it did under the old one.
    inherited = next((setup.reference for setup in siblings if setup.reference), None)
    parts |= {"reference": parts["given_reference"] or inherited}
    parts |= {"sample_image": region and region.sample_image}
    insert(connection, "setups", [parts])
    return int(run(connection, same_view, **parts).all()[-1].id)


def _digest(registered: Registered) -> str:
    """It changes whenever a frame could get another time or setup."""
    timing = {"timezone", "latitude", "longitude", "shooting_times", "slot_tolerance_minutes"}
    reading = {"time_from", "time_pattern", "date_order", "clock_corrections"}
    parts = [
        registered.site.model_dump(include=timing),
        registered.camera.model_dump(include=reading),
        [(region and (region.first, region.last), setup) for region, setup in registered.setups],
    ]
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()


def _move_frames(connection: Connection, registered: Registered) -> None:
    """Derive every frame's time and setup again, from what its file said."""
    frames = run(
        connection,
        """
        SELECT id, file, modified, exif_reading, camera_time, time_source, name_time, exif_time
        FROM frames WHERE camera_id = :id FOR UPDATE
        """,
        id=registered.id,
    )
    moved = []
    for frame in frames.mappings().all():
        reading = dict(frame) | _read_again(frame, registered)
        moved.append(reading | registered.locate(reading["camera_time"]))
    mark_stale = """
        INSERT INTO stale_days
        SELECT DISTINCT camera_id, local_date FROM frames WHERE camera_id = :id
    """
    run(connection, mark_stale, id=registered.id)
    run(
        connection,
        """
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
        """,
        moved=json.dumps(moved, default=str),
    )
    run(connection, mark_stale, id=registered.id)


def _read_again(frame: Any, registered: Registered) -> dict[str, Any]:
    site, camera = registered.site, registered.camera
    if frame.time_source == "fetched":
        return {"camera_time": frame.modified.astimezone(site.zone).replace(tzinfo=None)}
    exif = frame.exif_reading and datetime.fromisoformat(frame.exif_reading)
    try:
        return reading_columns(frame.file, exif, frame.modified, camera, site)
    except FloradaError:
        return {}  # The new settings are for files to come: this one keeps the time it had.


def reading_columns(
    path: str, exif: datetime | None, modified: datetime, camera: Camera, site: Site
) -> dict[str, Any]:
    """The columns of a frame that say when its file claims to have been taken."""
    columns = dict(vars(read_clock(path, exif, modified, camera, site)))
    columns["time_source"] = columns.pop("source")
    return columns
