from alembic import command

from tests.drawn import shot, zero_filled

VIEWS = ["frame_coverage", "daily_coverage", "rejected_files"]
REVISION = "SELECT version_num FROM alembic_version"


def test_a_database_of_the_first_release_opens_with_all_its_rows(farm, cli, monkeypatch):
    farm.configure({"name": "north", "model": "otsu"})
    farm.drop("north/20170307_0900.jpg", shot())
    farm.drop("north/20170307_1000.jpg", zero_filled(shot()))
    with monkeypatch.context() as released:
        upgrade = command.upgrade
        released.setattr(command, "upgrade", lambda config, _: upgrade(config, "0001"))
        cli("backfill", "--local")
    assert farm.column(REVISION) == ["0001"]
    before = [set(farm.rows(f"SELECT * FROM {view}")) for view in VIEWS]

    farm.rows("COMMENT ON SCHEMA internal IS 'the digest of that release'")

    assert farm.column(REVISION) == ["0003"]
    assert farm.column("SELECT count(*) FROM stale_days") == [1]
    assert farm.column("SELECT to_regclass('measurements_rejected')") != [None]
    assert [set(farm.rows(f"SELECT * FROM {view}")) for view in VIEWS] == before
    assert [len(rows) for rows in before] == [2, 1, 1]
