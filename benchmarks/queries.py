"""Every view and example query on 2.4 million frames, and the cost of summarising a new slot.

Run as `python benchmarks/queries.py [--keep FOLDER]`. It starts a Postgres of its own.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from sqlalchemy import Connection, Engine

from florada.cli.output import print_table
from florada.steps.summarise import summarise
from florada.steps.workspace import Workspace
from florada.storage.database import SQL, connect, migrate, run
from florada.storage.reader import reader_url

SITES, CAMERAS_PER_SITE, DAYS = 20, 10, 1096
REPEATS = 3
ONE_CAMERA_MS, ALL_CAMERAS_MS = 100, 2000

# Frames are stored slot by slot, as they arrive, so one camera's lie scattered over the table.
# Five flowerings a year, 3% of frames in fog, and a few missed shots, bad files and wrong clocks.
GENERATE = """
    INSERT INTO models VALUES ('model', 'weights', 'bundled', '{}');
    INSERT INTO sites
    SELECT n, 'site ' || n, 'UTC', 25, 0, ARRAY(
        SELECT least(make_time(hour, 0, 0), '17:30') FROM generate_series(8, 18) AS hour
    ), 226, 15, 1, 'model'
    FROM generate_series(1, :sites) AS n;
    INSERT INTO cameras (site_id, name, depression, azimuth, model)
    SELECT id, 'camera ' || n, 27.5 + n % 3 * 25, n / 3 * 90, model
    FROM sites, generate_series(1, :cameras) AS n ORDER BY id, n;
    INSERT INTO setups (id, camera_id, model) SELECT id, id, model FROM cameras;

    CREATE TEMPORARY TABLE calendar ON COMMIT DROP AS
    SELECT current_date - ago AS local_date, phase, CASE
        WHEN season_day < 100 THEN coalesce((ARRAY[0.02, 0.04, 0.03])[phase], 0) ELSE 0
    END AS flowers
    FROM generate_series(0, :days - 1) AS ago,
        LATERAL (SELECT 364 - (ago + 100) % 365) AS year (season_day),
        LATERAL (SELECT season_day % 20) AS cycle (phase);

    INSERT INTO frames (
        camera_id, original, file, width, height, stored_at, modified, camera_time, time_source,
        name_time, taken_at, local_date, local_time, slot, sun_elevation, clock_suspect, setup_id,
        pending
    )
    SELECT
        id, 'originals/' || repeat(md5(file), 2) || '.jpg', file, 1920, 1080, moment, moment,
        moment, 'name', moment, moment, local_date, slot, slot,
        CASE WHEN hashtext(file) % 5000 = 1 THEN -40 ELSE 40 END, false, id, false
    FROM (
        SELECT local_date, slot, local_date + slot AS moment,
            to_char(local_date + slot, '_YYYY_MM_DD_HH24MISS".jpg"') AS stamp
        FROM calendar, unnest((SELECT shooting_times FROM sites LIMIT 1)) AS slot ORDER BY moment
    ) AS shots
    CROSS JOIN LATERAL (SELECT id, id || stamp AS file FROM cameras OFFSET 0) AS cameras
    WHERE hashtext(file) % 250 <> 0;

    INSERT INTO files (camera_id, path, size, modified, local_date, original, rejection)
    SELECT camera_id, file, 500000, modified, local_date, original, NULL FROM frames
    UNION ALL
    SELECT id, n || '.jpg', 0, now(), NULL, NULL, 'empty' FROM cameras, generate_series(1, 5) AS n;

    INSERT INTO measurements (
        frame_id, setup_id, quality, coverage, mask, lighting, contrast, gcc, brightness,
        shift_x, shift_y, moved
    )
    SELECT
        id, setup_id, CASE WHEN usable THEN 'ok' WHEN luck = 0 THEN 'damaged' ELSE 'fog' END,
        CASE WHEN usable THEN flowers + luck / 1e8::float END,
        CASE WHEN usable THEN original END,
        CASE WHEN usable THEN (ARRAY['soft', 'intense'])[luck % 2 + 1] END,
        0.7, 0.4, 300, 1, 2, false
    FROM frames JOIN calendar USING (local_date),
        LATERAL (SELECT abs(hashint8(id) % 10000)) AS dice (luck),
        LATERAL (SELECT luck >= 300) AS weather (usable);

    INSERT INTO days
    SELECT id, local_date, flowers + 0.00005, 0.00005, true, 11, 11, 0.4, id
    FROM calendar, cameras ORDER BY local_date, id;

    INSERT INTO site_events
    SELECT
        row_number() OVER (), id, peak - 1, peak - 1, peak - 1, peak, peak, peak,
        peak + 1, peak + 1, peak + 1, flowers, 0.09, false
    FROM sites, calendar AS peaks (peak) WHERE flowers = 0.04;
    INSERT INTO events
    SELECT
        row_number() OVER (), cameras.id, site_events.id, onset_date, onset_earliest, onset_latest,
        peak_date, peak_earliest, peak_latest, end_date, end_earliest, end_latest,
        peak_coverage, intensity, ongoing
    FROM site_events JOIN cameras USING (site_id);
    SELECT setval('events_id_seq', 100000), setval('site_events_id_seq', 100000);
"""


@contextmanager
def loading(connection: Connection) -> Iterator[None]:
    """Put keys and indexes aside: building them afterwards takes a fraction of the time."""
    parts = """
        SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname,
                pg_get_constraintdef(oid)),
            contype = 'f' AS foreign_key
        FROM pg_constraint WHERE connamespace = 'internal'::regnamespace AND contype IN ('f', 'u')
        UNION ALL
        SELECT format('DROP INDEX %I', indexname), indexdef, false
        FROM pg_indexes WHERE schemaname = 'internal' AND indexdef NOT LIKE 'CREATE UNIQUE%'
        ORDER BY foreign_key DESC
    """
    statements = run(connection, parts).all()
    for drop, _, _ in statements:
        run(connection, drop)
    yield
    for _, create, _ in reversed(statements):
        run(connection, create)


def database(workspace: Workspace, days: int) -> Engine:
    """A database with that many days of every camera, generated unless it is there already."""
    name = f"days_{days}"
    with workspace.database.connect().execution_options(isolation_level="AUTOCOMMIT") as admin:
        if not run(admin, "SELECT 1 FROM pg_database WHERE datname = :name", name=name).first():
            run(admin, f"CREATE DATABASE {name}")
    engine = connect(workspace.database.url.set(database=name).render_as_string(False))
    migrate(engine)
    with engine.begin() as connection:
        if run(connection, "SELECT 1 FROM sites").first():
            return engine
        run(connection, "SET LOCAL maintenance_work_mem = '512MB'; SET LOCAL work_mem = '256MB'")
        with loading(connection):
            run(connection, GENERATE, sites=SITES, cameras=CAMERAS_PER_SITE, days=days)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        run(connection, "VACUUM ANALYZE")  # as autovacuum would have done over the years
    return engine


def milliseconds(work: Callable[[], object]) -> float:
    """The median time of a few runs, after one that fills the caches."""
    times = []
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def questions(connection: Connection) -> dict[str, str]:
    """All the rows of each view, but for the frames, which nobody reads by the million."""
    views = run(connection, "SELECT viewname FROM pg_views WHERE schemaname = 'public' ORDER BY 1")
    whole = {view: f"SELECT * FROM {view}" for view in views.scalars() if view != "frame_coverage"}
    frames = {
        "frame_coverage, the last week": """
            SELECT * FROM frame_coverage WHERE local_date > current_date - 7
        """,
        "frame_coverage, mean of all frames": """
            SELECT site, camera, avg(coverage) FROM frame_coverage GROUP BY site, camera
        """,
    }
    examples = {file.stem: file.read_text().rstrip("; \n") for file in SQL.glob("queries/*.sql")}
    return whole | frames | dict(sorted(examples.items()))


def time_question(connection: Connection, query: str) -> list[object]:
    """For one camera, or its site where the rows are a site's, and for all."""

    def ask(ending: str) -> object:
        return run(connection, f"SELECT * FROM ({query}) AS answer {ending}").all()

    columns = run(connection, f"SELECT * FROM ({query}) AS answer LIMIT 0").keys()
    own = "WHERE site = 'site 7'" + (" AND camera = 'camera 7'" if "camera" in columns else "")
    one, everyone = milliseconds(lambda: ask(own)), milliseconds(lambda: ask(""))
    met = one <= ONE_CAMERA_MS and everyone <= ALL_CAMERAS_MS
    return [round(one), round(everyone), "yes" if met else "NO"]


def time_new_slot(folder: Path, engine: Engine) -> float:
    """Milliseconds a camera, to summarise a site whose cameras have each stored a frame today."""
    workspace = Workspace(folder)
    workspace.database = engine
    mark = "INSERT INTO stale_days SELECT id, current_date FROM cameras WHERE site_id = 1"

    def new_slot() -> None:
        with engine.begin() as connection:
            run(connection, mark)
        summarise(workspace)

    return milliseconds(new_slot) / CAMERAS_PER_SITE


def main(
    keep: Annotated[Path | None, typer.Option(help="Keep the data here, for the next run.")] = None,
) -> None:
    for name in [name for name in os.environ if name.startswith("FLORADA_")]:
        del os.environ[name]  # Never fill the database of whoever runs this.
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(keep or Path(scratch))
        workspace.folder.mkdir(parents=True, exist_ok=True)
        try:
            workspace.stack.up(with_airflow=False)
            engines = {days: database(workspace, days) for days in (30, 120, DAYS)}
            reader = connect(reader_url(engines[DAYS]).render_as_string(hide_password=False))
            with reader.connect() as connection:
                frames = run(connection, "SELECT count(*) FROM frame_coverage").scalar_one()
                print(f"{frames:,} frames of {SITES * CAMERAS_PER_SITE} cameras at {SITES} sites\n")
                asked = questions(connection).items()
                rows = [[name, *time_question(connection, query)] for name, query in asked]
            print_table(["question", "one camera, ms", "all, ms", "within target"], rows)
            print()
            slots = [
                [days, round(time_new_slot(workspace.folder, engine), 1)]
                for days, engine in engines.items()
            ]
            print_table(["days stored", "new slot, ms a camera"], slots)
        finally:
            workspace.stack.down()


if __name__ == "__main__":
    typer.run(main)
