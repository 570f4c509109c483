import math

import numpy as np
import pytest

from florada.training.scores import Scores, score


def test_scores_of_known_masks():
    scores = score(np.array([[1, 1, 1, 1, 0, 0, 0]], bool), np.array([[0, 1, 1, 1, 1, 1, 0]], bool))
    assert (scores.precision, scores.recall, scores.iou) == (0.75, 0.6, 0.5)
    assert scores.f1 == pytest.approx(2 / 3)


def test_pooling_counts_pixels_and_not_photos():
    assert (Scores(found=90) + Scores(missed=10)).recall == 0.9


def test_nothing_to_count_is_no_score():
    assert math.isnan(Scores().iou)
    assert Scores(missed=5).f1 == 0
