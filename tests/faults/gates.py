"""Holding real processes still at chosen moments, so that a fault strikes there under any load.

A moment is the writing of a given day's row to a given table. A trigger makes whoever gets there
wait, in the middle of its transaction, until the test opens the gate.
"""

import random
from itertools import product

from florada.storage.database import run
from tests.farm import eventually
from tests.faults.archive import DAYS

TABLES = ["frames", "files", "measurements", "stale_days", "days"]

_SCHEMA = """
    CREATE SCHEMA gates;
    CREATE TABLE gates.closed (name text);
    CREATE TABLE gates.passed (tablename text);
    CREATE FUNCTION gates.pass() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        gate text = TG_TABLE_NAME || ' ' || coalesce(
            to_jsonb(NEW) ->> 'local_date',
            (SELECT local_date::text FROM frames WHERE id = (to_jsonb(NEW) ->> 'frame_id')::bigint)
        );
    BEGIN
        WHILE gate IN (SELECT name FROM gates.closed) LOOP
            PERFORM set_config('application_name', gate, true), pg_sleep(0.05);
        END LOOP;
        INSERT INTO gates.passed VALUES (TG_TABLE_NAME);
        RETURN NEW;
    END $$;
"""
_TRIGGER = "CREATE TRIGGER gate BEFORE INSERT ON {} FOR EACH ROW EXECUTE FUNCTION gates.pass();"
_WAITING = """
    SELECT name, pid FROM pg_stat_activity JOIN gates.closed ON name = application_name
    WHERE datname = current_database()
"""


def moments(seed, count, tables=TABLES, days=DAYS):
    return random.Random(seed).sample(list(product(tables, days)), count)


class Gates:
    def __init__(self, farm):
        self.farm, self._engine = farm, farm.workspace.database
        # Without the check, a killed process's session would stay at its gate.
        database = farm.column("SELECT current_database()")[0]
        farm.rows(f"ALTER DATABASE {database} SET client_connection_check_interval = 50")
        farm.rows(_SCHEMA + "".join(map(_TRIGGER.format, TABLES)))

    def close(self, *moments):
        names = [f"{table} {day}" for table, day in moments]
        self.farm.rows("INSERT INTO gates.closed SELECT unnest(:names)", names=names)

    def wait(self, backfill):
        """The gate that a process next waits at, while that backfill runs."""

        def waiting():
            assert backfill.poll() is None, backfill.said
            return self._ask(_WAITING)

        gate, self._session = eventually(waiting, pause=0.1)[0]
        return gate

    def open(self, gate, *, killed=False):
        """A killed process's session must end first, or it would be seen at the next gate."""
        lives = "SELECT 1 FROM pg_stat_activity WHERE pid = :pid"
        eventually(lambda: not (killed and self._ask(lives, pid=self._session)), pause=0.05)
        self._ask("DELETE FROM gates.closed WHERE name = :gate RETURNING 1", gate=gate)

    def _ask(self, query, **parameters):
        with self._engine.begin() as connection:
            return run(connection, query, **parameters).all()

    def writes(self):
        """The frames and the measurements that were committed, counting any repeats."""
        counts = dict(self.farm.rows("SELECT tablename, count(*) FROM gates.passed GROUP BY 1"))
        return counts["frames"], counts["measurements"]

    def remove(self):
        self.farm.rows("DELETE FROM gates.closed")
        for table in TABLES:
            self.farm.rows(f"DROP TRIGGER gate ON {table}")
        self.farm.rows("DROP SCHEMA gates CASCADE")
