"""The bundled weights on real photographs, and the recipe that makes them."""

import numpy as np
import pytest
import torch

from florada.synthetic.bush import Parts
from florada.training import bundled, card, rendered
from florada.training.learning import loss
from florada.training.photos import FOLIAGE, foliage_files
from florada.vision.segmenter import BUNDLED, load


def test_the_recipe_learns_and_resumes(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    parts = Parts.draw(rng, 3)
    bushes = list(rendered.bushes(rng, parts))
    clusters = list(rendered.sprigs(rng, parts, flowering=True))
    decoys = [rendered.decoy(rng) for _ in range(12)]
    foliage = [bushes[:1]] * len(FOLIAGE)
    pictures = bushes[3:], bushes[3:4], foliage, [rendered.gravel(rng)], bushes
    material = bundled.Material(*pictures, clusters, clusters, decoys, decoys, decoys)
    monkeypatch.setattr(bundled, "AS_TAKEN", 1)
    monkeypatch.setattr(bundled, "COMPOSED", 3)
    monkeypatch.setattr(bundled, "ROUND", 40)
    network = bundled.train(material, 80, tmp_path)
    monkeypatch.setattr(bundled, "COMPOSED", 15)
    images, labels = material.batch(rng)
    odds, threshold = network(images)
    assert loss(odds, threshold, images, labels) < 0.9 * loss(0 * odds, threshold, images, labels)
    assert torch.equal(bundled.train(material, 80, tmp_path)(images)[0], odds)


@pytest.fixture(scope="module")
def segmenter():
    return load(BUNDLED.read_bytes(), "cpu")


@pytest.mark.parametrize(
    ("folder", "worst"),
    [(folder, 0.3 if folder.startswith("coffee") else 0.1) for folder in card.FLOWER_FREE],
)
def test_no_false_flowers(segmenter, photos, folder, worst):
    figures = card.false_coverage(segmenter, (photos / folder).glob("*.[jJ][pP][gG]"))
    assert figures["median %"] < min(worst / 2, 0.1)
    assert figures["worst %"] < worst


@pytest.mark.parametrize("folder", FOLIAGE)
def test_near_sunlit_leaves_and_gravel_are_no_flowers(segmenter, photos, folder):
    figures = card.false_coverage(segmenter, foliage_files(photos / folder, validation=True))
    assert figures["median %"] < 0.05
    assert figures["worst %"] < 1


@pytest.mark.parametrize("variant", card.VARIANTS)
def test_real_coffee_clusters_are_found(segmenter, photos, variant):
    figures = card.coffee(segmenter, photos, variant)
    assert figures["clusters"] >= (19 if variant == "sharpened" else 20)
    assert figures["elsewhere %"] < (2 if "size" in variant else 1.3)


def test_apple_blossom_is_outlined(segmenter, photos):
    figures = card.blossom(segmenter, (photos / "blossom/test/images").glob("*.jpg"))
    assert figures["iou"] > 0.55
    assert figures["coverage error"] < 0.18
