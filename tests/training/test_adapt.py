from datetime import datetime

import numpy as np
import pytest

from florada.errors import FloradaError
from florada.synthetic.season import PEAKS, Scene, views
from florada.training.adapt import Adaptation, adapt
from florada.vision.network import from_weights, to_weights
from florada.vision.segmenter import BUNDLED, load, metadata


@pytest.fixture(scope="module")
def scene():
    return Scene(views(1)[2], (640, 360))


def test_days_in_flower_are_refused(scene):
    faintest = PEAKS[-1].day
    images = (scene.frame(datetime(2017, 5, day, 11))[0] for day in (20, faintest))
    with pytest.raises(FloradaError, match=r"in flower .* frame 2"):
        adapt(BUNDLED.read_bytes(), images)


def test_no_frames_are_refused():
    with pytest.raises(FloradaError, match="no frames"):
        adapt(BUNDLED.read_bytes(), [])


def test_lost_recall_is_reported():
    assert Adaptation(b"", 0.01, 0, 0.9, 0.88).recall_kept
    assert not Adaptation(b"", 0.01, 0, 0.9, 0.86).recall_kept


def test_false_flowers_go_and_real_ones_stay(scene):
    """The bundled model is right on these frames, so it is first made too eager."""
    eager = from_weights(BUNDLED.read_bytes())
    eager.head[-1].bias.data[0] += 3
    weights, steps = to_weights(eager, {}), []
    images = [scene.frame(datetime(2017, 3, 12, hour))[0] for hour in (9, 13)]
    result = adapt(weights, images, steps=80, progress=steps.append)
    assert sum(steps) == 80
    assert result.false_coverage_after < result.false_coverage_before / 2
    assert result.recall_kept and result.recall_after > 0.7
    assert "2 flower-free frames" in metadata(result.weights)["origin"]
    measured = np.mean([load(result.weights, "cpu").segment(image).mean() for image in images])
    assert measured == pytest.approx(result.false_coverage_after)
