from datetime import datetime, time

import numpy as np
import pytest
import torch

from florada.errors import FloradaError
from florada.synthetic.season import PEAKS
from florada.training.adapt import STEPS, Adaptation, adapt
from florada.vision.devices import BatchSegmenter
from florada.vision.network import from_weights, to_weights
from florada.vision.segmenter import BUNDLED, load, metadata
from tests import farm


@pytest.fixture(scope="module")
def scene():
    return farm.scene(2)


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


@pytest.fixture(scope="module")
def eager():
    """The bundled model is right on these frames, so it is made too eager."""
    network = from_weights(BUNDLED.read_bytes())
    network.head[-1].bias.data[0] += 2.5
    return to_weights(network, {})


@pytest.fixture(scope="module")
def bare(scene):
    return [scene.frame(datetime(2017, 3, 12, hour))[0] for hour in (9, 13)]


@pytest.fixture(scope="module")
def adapted(eager, bare):
    stages = []
    result = adapt(eager, bare, progress=lambda *stage: stages.append(stage))
    assert stages[-1] == ("Finding lookalikes", STEPS, STEPS)
    return result


def coverage(weights, images):
    segmenter = load(weights, "cpu")
    return np.mean([segmenter.segment(image).mean() for image in images])


def test_the_report_is_of_the_new_weights(adapted, bare):
    assert adapted.false_coverage_after < adapted.false_coverage_before / 10
    assert adapted.recall_kept and adapted.recall_after > 0.7
    assert "2 flower-free frames" in metadata(adapted.weights)["origin"]
    assert coverage(adapted.weights, bare) == pytest.approx(adapted.false_coverage_after)


def test_false_flowers_go_on_other_days_and_a_flowering_stays(scene, eager, adapted):
    later = [scene.frame(datetime(2017, 3, 14, hour))[0] for hour in (9, 13)]
    assert coverage(adapted.weights, later) < coverage(eager, later) / 2
    image, truth = scene.frame(datetime.combine(PEAKS[-1], time(13)))
    before, after = (load(each, "cpu").segment(image)[truth] for each in (eager, adapted.weights))
    assert after.mean() > before.mean() - 0.03


def test_adapting_again_keeps_the_first_lesson(adapted, bare):
    again = adapt(adapted.weights, [farm.picture(datetime(2017, 3, 12, 11), angle=1)], steps=2)
    assert coverage(again.weights, bare) <= adapted.false_coverage_after
    assert again.false_coverage_after < again.false_coverage_before


def test_an_adapted_model_works_in_batches_and_half_precision(scene, adapted):
    image = scene.frame(datetime.combine(PEAKS[-1], time(13)))[0]
    half = BatchSegmenter(from_weights(adapted.weights).half(), torch.device("cpu"))
    assert half.segment(image).mean() == pytest.approx(coverage(adapted.weights, [image]), rel=0.01)


def test_frames_with_nothing_to_learn_change_nothing():
    result = adapt(BUNDLED.read_bytes(), [np.full((270, 480, 3), 40, np.uint8)], steps=2)
    assert result.recall_after == result.recall_before > 0.7
