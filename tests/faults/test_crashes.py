"""A frame, or a model, that takes its process down."""

from datetime import datetime

import pytest

from tests.drawn import shot

# Python runs this as it starts. It stands for a decoder with a bug, or for a lack of memory.
SABOTAGE = """
import os, signal, simplejpeg
from florada.vision.otsu import OtsuSegmenter

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def decode(data, *words, decode=simplejpeg.decode_jpeg, **options):
    return die() if data.endswith(b"poison") else decode(data, *words, **options)

simplejpeg.decode_jpeg = decode
if os.path.exists("broken model"):
    OtsuSegmenter.segment = die
"""
ROWS = "SELECT file, quality, coverage, mask FROM frame_coverage ORDER BY file"


@pytest.fixture
def sabotaged(farm, tmp_path, monkeypatch):
    farm.configure({"name": "north", "model": "otsu"})
    for hour in range(10, 15):
        farm.drop(f"north/{datetime(2017, 3, 7, hour):%Y%m%d_%H%M}.jpg", shot(hour))
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return farm


def test_a_frame_that_crashes_every_time_is_set_aside_until_asked_for(sabotaged, monkeypatch):
    farm, noon = sabotaged, "20170307_1200.jpg"  # which would be the camera's reference
    farm.drop(f"north/{noon}", shot("poison"))

    first = farm.spawn("backfill", "--local")
    rows = farm.rows(ROWS)

    assert "1 frame crashed" in first.out
    assert [row.quality for row in rows] == ["ok", "ok", "crashed", "ok", "ok"]
    assert rows[2].coverage is None
    [(file, reason)] = farm.rows("SELECT file, reason FROM rejected_files")
    assert file == noon
    assert "Killed" in reason
    assert "--retry-crashed" in reason

    monkeypatch.delenv("PYTHONPATH")
    assert "1 frame crashed" in farm.spawn("backfill", "--local").out
    assert "crashed" not in farm.spawn("backfill", "--local", "--retry-crashed").out
    assert farm.rows(ROWS) == [(row.file, *rows[0][1:]) for row in rows]
    assert farm.rows("SELECT * FROM rejected_files") == []
    assert farm.column("SELECT usable_frames FROM daily_coverage") == [5]


def test_a_model_that_crashes_on_anything_gets_no_frame_blamed(sabotaged):
    (sabotaged.folder / "broken model").touch()

    outcome = sabotaged.spawn("backfill", "--local", check=False)

    assert outcome.code == 1
    assert "Error: the model crashed (Killed), and no frame is to blame" in outcome.err
    assert sabotaged.column("SELECT count(*) FROM frames WHERE pending") == [5]
