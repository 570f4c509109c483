from datetime import timedelta

from tests.measured import march, season, store

INTENSE = "SELECT DISTINCT local_date FROM frame_coverage WHERE lighting = 'intense' ORDER BY 1"


def lit(first, last, contrast, lighting, coverage=0.0):
    frame = {"contrast": contrast, "lighting": lighting, "coverage": coverage}
    return dict.fromkeys(season(first, last), frame)


def test_the_first_sun_shows_that_the_days_within_its_reach_were_dull(farm):
    farm.configure("deep")
    store(farm.workspace, {"deep": lit(march(1), march(24), 0.7, "intense")})
    assert len(farm.column(INTENSE)) == 24

    store(farm.workspace, {"deep": lit(march(25), march(30), 1.0, "intense")})

    # Each day's own three weeks must hold enough sunny days to show what sun looks like.
    assert farm.column(INTENSE) == [march(day) for day in (*range(1, 7), *range(25, 31))]


def test_glare_in_a_flat_scene_is_no_flowering(farm):
    farm.configure("flat", "unclassed")
    dull = lit(march(1), march(24), 0.3, "soft")
    sunny = lit(march(12), march(14), 0.45, "soft", coverage=0.008)
    unclassed = {moment: frame | {"contrast": None} for moment, frame in (dull | sunny).items()}

    store(farm.workspace, {"flat": dull | sunny, "unclassed": unclassed})

    assert farm.column(INTENSE) == [march(12) + timedelta(days) for days in range(3)]
    assert farm.column("SELECT camera FROM flowering_events") == ["unclassed"]
