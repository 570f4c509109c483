from datetime import date, datetime, time, timedelta

import numpy as np
import pytest

from florada.errors import FloradaError
from florada.synthetic.bush import upward
from florada.synthetic.season import (
    PEAKS,
    render_season,
    share_in_flower,
    sun_direction,
    sunshine,
    views,
)
from florada.vision.decode import decode
from florada.vision.segmenter import BUNDLED, load
from tests.farm import grown

SEASON = [date(2017, 3, 1) + timedelta(number) for number in range(92)]


def test_there_are_up_to_nine_views():
    assert len({view.name for view in views(3)}) == 9
    assert [view.depression for view in views(1)] == [27.5, 52.5, 77.5]
    with pytest.raises(FloradaError, match="1 to 3"):
        views(4)


def test_the_sun_crosses_from_east_to_west():
    north = views(1)[0]
    morning, noon, evening = (sun_direction(north, time(hour, 45)) for hour in (8, 12, 16))
    assert morning[0] > 0.8 and evening[0] < -0.8
    assert np.degrees(np.arcsin(noon @ upward(north.depression))) == pytest.approx(75)


def test_days_are_soft_or_intense():
    strengths = np.array([sunshine(day) for day in SEASON])
    assert (strengths < 0.2).sum() > 25 and (strengths > 0.8).sum() > 25


def test_a_season_is_seeded_and_only_missing_files_are_rendered(tmp_path):
    def render():
        counts = []
        render_season(
            tmp_path,
            size=(160, 90),
            azimuths=1,
            first=date(2017, 3, 7),
            last=date(2017, 3, 10),
            times=[time(8), time(17, 30)],
            masks=True,
            progress=counts.append,
        )
        assert sum(counts) == 24
        return {file: file.read_bytes() for file in tmp_path.glob("north-*/*")}

    frames = render()
    assert len(set(frames.values())) == 24
    lost = tmp_path / "north-high/north-high_2017_03_07_173000.jpg"
    assert decode(frames[lost]).shape == (90, 160, 3)
    assert decode((tmp_path / "masks" / f"{lost.stem}.png").read_bytes()).any()
    kept = lost.with_name("north-high_2017_03_08_173000.jpg")
    lost.unlink()
    kept.write_bytes(b"left alone")
    assert render() == frames | {kept: b"left alone"}


@pytest.mark.parametrize(
    ("view", "size"),
    [*((view, (640, 360)) for view in views(1)), (views(2)[4], (1920, 1080))],
    ids=lambda value: getattr(value, "name", str(value)),
)
def test_the_bundled_model_sees_each_flowering_and_nothing_else(view, size):
    scene, segmenter = grown(view, size), load(BUNDLED.read_bytes(), "cpu")
    coverage = {}
    for day in SEASON:
        if share_in_flower(day) or day.day % 10 == 2:
            image, truth = scene.frame(datetime.combine(day, time(11)))
            assert 0.003 < truth.mean() < 0.11 if share_in_flower(day) else not truth.any()
            coverage[day] = segmenter.segment(image).mean()
    for peak in PEAKS:
        assert max((day for day in coverage if abs(day - peak).days < 4), key=coverage.get) == peak
        assert coverage[peak] > 0.008
    false = {day: value for day, value in coverage.items() if not share_in_flower(day)}
    assert max(false.values()) < 0.001
