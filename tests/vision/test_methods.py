import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from skimage.filters import threshold_otsu
from sklearn.svm import SVC

from florada.errors import FloradaError
from florada.synthetic.season import PEAKS
from florada.training.registry import named_weights
from florada.training.svm import fit_svm
from florada.vision import vgg
from florada.vision.methods import NO_TENSORS, annotated, load
from florada.vision.otsu import CHANNELS, OtsuSegmenter
from florada.vision.spmg import Svm
from florada.vision.superpixels import SCALES, find_patches
from tests.labelled import frame, narrow_vgg

IMAGE = frame(PEAKS[2])[0]


@pytest.mark.parametrize("channel", CHANNELS)
def test_otsu_agrees_with_scikit_image(channel):
    noise = np.random.default_rng(0).integers(0, 256, (90, 70, 3), np.uint8)
    for image in (IMAGE, noise):
        levels = CHANNELS[channel](image)
        assert (OtsuSegmenter(channel).segment(image) == (levels > threshold_otsu(levels))).all()


def test_otsu_finds_nothing_in_a_blank_frame():
    assert not load(named_weights("otsu")).segment(np.full((20, 30, 3), 200, np.uint8)).any()


def test_otsu_needs_no_torch_and_is_the_same_file_in_every_process():
    script = """
import sys
from florada.training.registry import named_weights
from florada.vision.methods import load
load(named_weights("otsu"))
assert "torch" not in sys.modules
sys.stdout.buffer.write(named_weights("otsu"))
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == named_weights("otsu")


def test_the_network_has_the_papers_layers():
    network = vgg.window_network()
    widths = [layer.out_channels for layer in network.features if hasattr(layer, "out_channels")]
    assert widths == [64] * 2 + [128] * 2 + [256] * 3 + [512] * 6
    assert [network.classifier[n].out_features for n in (0, 3, 6)] == [4096, 4096, 2]


def test_at_stride_31_each_block_is_its_own_window():
    slider = load(narrow_vgg(), "cpu")
    odds = slider.odds(IMAGE, np.ones(IMAGE.shape[:2], bool))
    with torch.no_grad():
        [[background, flower]] = slider.network(vgg.normalised(IMAGE[None, 62:93, 31:62], "cpu"))
    assert odds[62:93, 31:62] == pytest.approx(float(flower - background), abs=1e-4)


@pytest.mark.parametrize(("stride", "flower_size"), [(31, None), (12, None), (20, 47)])
def test_skipping_dark_windows_gives_the_same_mask(stride, flower_size):
    image = IMAGE[:357, :633].copy()
    image[:, 300:] //= 8
    odds = load(narrow_vgg(), "cpu").odds(IMAGE, np.ones(IMAGE.shape[:2], bool))
    weights = annotated(narrow_vgg(), stride=stride, threshold=np.median(odds) + 1e-3)
    plain = load(weights, "cpu")
    quick = load(annotated(weights, method="paper-bin-cnn", channel="grey"), "cpu")
    seen = {plain.network: [], quick.network: []}
    for network in seen:
        network.register_forward_hook(lambda own, _, outputs: seen[own].append(len(outputs)))

    expected = plain.segment(image, flower_size) & OtsuSegmenter("grey").segment(image)

    assert (quick.segment(image, flower_size) == expected).all()
    assert 0.01 < expected.mean() < 0.5
    assert sum(seen[quick.network]) < 0.6 * sum(seen[plain.network])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_the_gpu_agrees_with_the_cpu():
    everywhere = np.ones(IMAGE.shape[:2], bool)
    cpu, gpu = (load(narrow_vgg(), each).odds(IMAGE, everywhere) for each in ("cpu", "cuda"))
    assert np.abs(cpu - gpu).max() < 0.05


def test_superpixels_merge_into_nested_patches_without_duplicates():
    patches = find_patches(IMAGE)
    count = patches.owners.shape[1]
    assert count == pytest.approx(15_000 / 9, rel=0.15)
    assert [len(set(level)) for level in patches.owners] == [round(count * s) for s in SCALES]
    fine, _, coarse = patches.owners
    assert len(set(zip(fine, coarse, strict=True))) == len(set(fine))
    members = [frozenset(np.nonzero(patches.owners == n)[1]) for n in range(len(patches.areas))]
    assert len(set(members)) == len(members)
    inside = coarse[patches.superpixels] == coarse[7]
    assert patches.means(IMAGE[..., 1])[coarse[7]] == pytest.approx(IMAGE[inside, 1].mean())


def test_the_stored_svm_answers_as_scikit_learns():
    rng = np.random.default_rng(0)
    features = rng.normal(3, [1, 5, 0.1], (300, 3))
    classes = (features[:, 0] - 3) ** 2 + rng.normal(0, 0.3, 300) > 1
    standard = (features - features.mean(axis=0)) / features.std(axis=0)
    expected = SVC(C=10, gamma=0.25 / 3).fit(standard, classes).decision_function(standard)
    stored = Svm.from_weights(fit_svm(features, classes, 10, 0.25).to_weights())
    assert stored.margins(features) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    "weights",
    [
        b"",
        pickle.dumps({"weights": 1}),
        narrow_vgg()[:-100],
        annotated(narrow_vgg(), stride=0),
        annotated(narrow_vgg(), threshold="nan"),
        annotated(NO_TENSORS, method="spmg", threshold=0),
        annotated(NO_TENSORS, method="otsu", channel="infrared"),
        annotated(NO_TENSORS, method="future"),
        NO_TENSORS,
    ],
    ids=range(9),
)
def test_a_file_that_is_no_whole_model_is_refused(weights):
    with pytest.raises(FloradaError):
        load(weights, "cpu")


def test_a_method_that_needs_training_says_so():
    with pytest.raises(FloradaError, match="florada train DIR --method spmg"):
        named_weights("spmg")
