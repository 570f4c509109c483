"""Connections to Postgres, its migrations, and the few ways in which Florada talks to it."""

import hashlib
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import Connection, CursorResult, Engine, make_url, text
from sqlalchemy.dialects import postgresql

from florada.errors import FloradaError

SQL = Path(str(files("florada.sql")))

Row = Mapping[str, Any]

# Without these, a worker that loses its power keeps its frames and locks for two hours.
_KEEPALIVES = {"keepalives_idle": 20, "keepalives_interval": 10, "keepalives_count": 3}


def connect(url: str) -> Engine:
    """An engine for a Postgres address. Table names resolve to Florada's own schema."""
    try:
        address = make_url(url).set(drivername="postgresql+psycopg2")
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise FloradaError(
            "FLORADA_DATABASE_URL must look like postgresql://user:password@host:5432/database"
        ) from None
    settings = {"search_path": "internal,public", "timezone": "UTC"}
    settings |= {f"tcp_{name}": str(value) for name, value in _KEEPALIVES.items()}
    on_server = " ".join(f"-c {name}={value}" for name, value in settings.items())
    options = {"options": on_server, "connect_timeout": 10, **_KEEPALIVES}
    return sqlalchemy.create_engine(
        address, connect_args=options, pool_pre_ping=True, max_overflow=20
    )


def run(
    connection: Connection, statement: str, **parameters: object
) -> CursorResult[*tuple[Any, ...]]:
    return connection.execute(text(statement), parameters)


def insert(
    connection: Connection, table: str, rows: Sequence[Row], replacing: Sequence[str] = ()
) -> None:
    """Add rows in bulk. One that exists is kept, unless `replacing` names the key it matches on."""
    if not rows:
        return
    statement = postgresql.insert(sqlalchemy.table(table, *map(sqlalchemy.column, rows[0])))
    if replacing:
        changes = {name: statement.excluded[name] for name in rows[0] if name not in replacing}
        statement = statement.on_conflict_do_update(index_elements=replacing, set_=changes)
    else:
        statement = statement.on_conflict_do_nothing()
    connection.execute(statement, rows)


def lock(connection: Connection, name: str) -> None:
    """Wait for the lock of that name, and hold it until the transaction ends."""
    run(connection, "SELECT pg_advisory_xact_lock(hashtextextended(:name, 0))", name=name)


@contextmanager
def holding(engine: Engine, name: str, patience: float) -> Iterator[bool]:
    """Hold a lock across transactions. Yields False if it stays taken for `patience` seconds."""
    deadline = time.monotonic() + patience
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        attempt = "SELECT pg_try_advisory_lock(hashtextextended(:name, 0))"
        while not (held := run(connection, attempt, name=name).scalar_one()):
            if time.monotonic() > deadline:
                break
            time.sleep(0.2)
        try:
            yield held
        finally:
            run(connection, "SELECT pg_advisory_unlock_all()")


def migrate(engine: Engine) -> None:
    """Bring the tables and views up to this release. It is one query when they are already."""
    views = sorted(SQL.glob("views/*.sql"))
    scripts = [*sorted(SQL.glob("migrations/versions/*.*")), *views]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, scripts))).hexdigest()
    with engine.begin() as connection:
        applied = "SELECT obj_description(to_regnamespace('internal'), 'pg_namespace')"
        if run(connection, applied).scalar() == digest:
            return
        from alembic import command, config, util

        lock(connection, "migrate")
        run(connection, "CREATE SCHEMA IF NOT EXISTS internal")
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", "florada.sql:migrations")
        try:
            command.upgrade(alembic, "head")
        except util.CommandError as error:
            raise FloradaError("a newer Florada wrote this database: upgrade this one") from error
        for view in views:
            connection.exec_driver_sql(view.read_text(), execution_options={"no_parameters": True})
        run(connection, "COMMENT ON SCHEMA internal IS :digest", digest=digest)
