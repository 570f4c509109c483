"""Choosing a threshold, and Otsu's channel, by the pooled IoU that they give."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from florada.training.examples import Example
from florada.training.scores import Scores, score
from florada.vision.arrays import Mask
from florada.vision.otsu import CHANNELS, OtsuSegmenter


def best_threshold(
    values: Sequence[NDArray], truths: Sequence[Mask], thresholds: NDArray
) -> tuple[float, float]:
    """The best IoU of `values` above one of the thresholds, and that threshold.

    Of equals, the one nearest zero wins: so does zero itself when there is nothing to find.
    """
    candidates = sorted(thresholds.round(6).tolist(), key=abs)
    ious = [_iou([each > threshold for each in values], truths) for threshold in candidates]
    return max(ious), candidates[np.argmax(ious)]


def best_outline(
    values: Sequence[NDArray], examples: Sequence[Example], thresholds: NDArray
) -> tuple[str, float]:
    """The channel and threshold that do best when only Otsu's bright pixels can be flowers."""
    results = {}
    for channel in CHANNELS:
        bright = (OtsuSegmenter(channel).segment(each.image) for each in examples)
        kept = [np.where(mask, each, -np.inf) for mask, each in zip(bright, values, strict=True)]
        results[channel] = best_threshold(kept, [each.truth for each in examples], thresholds)
    channel = max(results, key=lambda name: results[name][0])
    return channel, results[channel][1]


def _iou(masks: Sequence[Mask], truths: Sequence[Mask]) -> float:
    return float(np.nan_to_num(sum(map(score, masks, truths), Scores()).iou))
