from datetime import date

from florada.steps.relight import relight
from tests.measured import march, season, store

INTENSE = "SELECT DISTINCT local_date FROM frame_coverage WHERE lighting = 'intense' ORDER BY 1"


def lit(first, last, contrast, lighting="soft", coverage=0.0):
    frame = {"contrast": contrast, "lighting": lighting, "coverage": coverage}
    return dict.fromkeys(season(first, last), frame)


def test_the_first_sun_shows_that_the_days_before_it_were_dull(farm):
    farm.configure("deep")
    store(farm.workspace, {"deep": lit(march(1), march(10), 0.7, "intense")})
    assert len(farm.column(INTENSE)) == 10
    store(farm.workspace, {"deep": lit(march(11), march(13), 1.0, "intense")})
    [camera] = farm.column("SELECT id FROM cameras")

    with farm.workspace.database.begin() as connection:
        changed = relight(connection, camera, march(11), march(13))
        again = relight(connection, camera, march(11), march(13))
        empty = relight(connection, camera, date(2020, 1, 1), date(2020, 1, 1))

    assert farm.column(INTENSE) == [march(11), march(12), march(13)]
    assert (changed, again) == ((march(1), march(13)), (march(11), march(13)))
    assert empty == (date(2020, 1, 1),) * 2
