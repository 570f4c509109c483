import signal
from contextlib import closing
from functools import partial
from subprocess import PIPE, Popen

import pandas as pd
import psycopg2
import pytest
from psycopg2.errors import InsufficientPrivilege
from sqlalchemy import make_url

from florada.storage.reader import reader_url
from tests.farm import FLORADA, eventually
from tests.measured import march, season, store

UNLOCK = "COMMIT; SET default_transaction_read_only = off; COMMIT; BEGIN READ WRITE;"


@pytest.fixture
def stored(farm):
    farm.configure("north")
    store(farm.workspace, {"north": season(march(1), march(20), march(10))})
    return farm


def test_the_role_reads_every_view_and_changes_nothing(stored, cli):
    stored.rows("CREATE VIEW public.updatable AS SELECT * FROM internal.days")
    views = stored.column("SELECT viewname FROM pg_views WHERE schemaname = 'public'")
    changes = [
        "DELETE FROM updatable",
        "UPDATE updatable SET coverage = 1",
        "DELETE FROM internal.days",
        "TRUNCATE internal.frames CASCADE",
        "SELECT password FROM internal.reader",
        "DROP VIEW daily_coverage",
        "CREATE TABLE public.mine ()",
        "CREATE SCHEMA mine",
        "SET ROLE florada",
    ]
    with closing(psycopg2.connect(cli("connection").out.strip())) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        for view in views:
            cursor.execute(f"SELECT * FROM {view}")
        cursor.execute("SET default_transaction_read_only = off")
        for change in changes:
            with pytest.raises(InsufficientPrivilege):
                cursor.execute(change)

    for query in ("DELETE FROM updatable", f"{UNLOCK} DELETE FROM updatable; COMMIT"):
        assert "permission denied" in cli("sql", query, code=1).err
    assert cli("sql", "SELECT count(*) FROM updatable", "--csv").out == "count\n20\n"


def test_each_client_gets_the_readers_login_in_its_own_form(stored, cli):
    url = make_url(cli("connection").out.strip())
    assert url.username.startswith("florada_reader_")

    events = pd.read_sql(
        "SELECT * FROM flowering_events", cli("connection", "--for", "pandas").out.strip()
    )
    assert events["peak_date"].tolist() == [march(10)]
    assert cli("connection", "--for", "R").out == (
        f'DBI::dbConnect(RPostgres::Postgres(), host = "127.0.0.1", port = {url.port}, '
        f'dbname = "{url.database}", user = "{url.username}", password = "{url.password}")\n'
    )
    fields = [line.split()[-1] for line in cli("connection", "--for", "grafana").out.splitlines()]
    assert fields == [f"127.0.0.1:{url.port}", url.database, url.username, url.password, "disable"]


def test_the_owners_login_is_dropped_wherever_the_address_holds_it(farm, monkeypatch):
    owner = farm.workspace.database.url
    login = {"user": owner.username, "password": owner.password, "sslmode": "disable"}
    address = owner.update_query_dict(login).render_as_string(hide_password=False)
    monkeypatch.setenv("FLORADA_DATABASE_URL", address)
    assert reader_url(farm.workspace.database).query == {"sslmode": "disable"}


def test_a_mistake_in_a_query_is_one_line(stored, cli):
    error = cli("sql", "SELECT coverag FROM daily_coverage", code=1).err
    assert error.count("\n") == 1
    assert '"coverag" does not exist' in error
    assert "daily_coverage.coverage" in error
    assert cli("sql", "SELECT '5%' AS \":a\"", "--csv").out == ":a\n5%\n"


def test_ctrl_c_cancels_a_slow_query(farm):
    farm.configure("north")
    slow = "SELECT pg_advisory_lock(1234), pg_sleep(600)"
    sleeping = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = 1234"
    # A shell starts its background jobs, such as a CI run, with Ctrl-C ignored.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with Popen([FLORADA, "sql", slow], stderr=PIPE, preexec_fn=heed) as command:
        try:
            eventually(lambda: farm.rows(sleeping), 60)
            command.send_signal(signal.SIGINT)
            assert b"canceling statement" in command.communicate(timeout=60)[1]
        finally:
            command.kill()


def test_events_with_no_cameras_says_so(farm, cli):
    farm.configure()
    assert "has no cameras" in cli("events", code=1).err
