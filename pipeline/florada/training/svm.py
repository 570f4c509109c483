"""Training SPMG."""

import itertools

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from florada.errors import FloradaError
from florada.training.progress import tracked
from florada.training.recipe import Fitted, Job
from florada.training.tuning import best_threshold
from florada.vision.methods import annotated
from florada.vision.spmg import Floats, Svm, describe

PENALTIES, SHARPNESSES = (1, 10, 100), (0.25, 1)
"""The SVM's C, and its gamma times the number of features. The paper gives neither."""

THRESHOLDS = np.arange(-1.5, 2.1, 0.1)


def fit_spmg(job: Job) -> Fitted:
    """Fit an SVM with each setting, and keep the one with the best IoU on the held-out photos."""
    features, classes = _samples(job)
    held_out = []
    for example in tracked(job.data.held_out, "Superpixels", job.progress):
        patches = example.patches(job.cache)
        held_out.append((patches, describe(example.image, patches)))
    truths = [example.truth for example in job.data.held_out]

    trials = []
    settings = list(itertools.product(PENALTIES, SHARPNESSES))
    for penalty, sharpness in tracked(settings, "Tuning", job.progress):
        svm = fit_svm(features, classes, penalty, sharpness)
        margins = [patches.spread(svm.margins(rows)) for patches, rows in held_out]
        iou, threshold = best_threshold(margins, truths, THRESHOLDS)
        notes = {"threshold": threshold, "penalty": penalty, "sharpness": sharpness}
        trials.append((iou, annotated(svm.to_weights(), method="spmg", **notes)))
    return Fitted(max(trials, key=lambda trial: trial[0])[1])


def fit_svm(features: Floats, classes: np.ndarray, penalty: float, sharpness: float) -> Svm:
    scaler = StandardScaler().fit(features)
    scale = scaler.scale_ * np.sqrt(features.shape[1] / sharpness)
    fitted = SVC(C=penalty, gamma=1).fit((features - scaler.mean_) / scale, classes)
    return Svm(
        scaler.mean_, scale, fitted.support_vectors_, fitted.dual_coef_[0], fitted.intercept_
    )


def _samples(job: Job) -> tuple[Floats, np.ndarray]:
    """Patches that are mostly flower, up to half of the samples, and others at random."""
    rows, shares = [], []
    for example in tracked(job.data.training, "Superpixels", job.progress):
        patches = example.patches(job.cache)
        rows.append(describe(example.image, patches))
        shares.append(patches.means(example.truth))
    features, is_flower = np.concatenate(rows), np.concatenate(shares) > 0.5
    if is_flower.all() or not is_flower.any():
        raise FloradaError("no superpixel is mostly flower: set --flower-size, or label more")
    rng, most = np.random.default_rng(job.recipe.seed), job.recipe.samples
    positives = rng.permutation(np.flatnonzero(is_flower))[: most // 2]
    negatives = rng.permutation(np.flatnonzero(~is_flower))[: most - len(positives)]
    chosen = np.append(positives, negatives)
    return features[chosen], is_flower[chosen]
