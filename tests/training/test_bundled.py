"""The bundled weights on real photographs, and the recipe that makes them."""

import numpy as np
import pytest
import torch

from florada.synthetic.bush import Parts
from florada.training import bundled, card, rendered, teacher
from florada.training.learning import loss
from florada.training.photos import FOLIAGE, bouquet, foliage_files
from florada.training.pictures import BACKGROUND, DOUBTFUL, FLOWER, scaled
from florada.vision.segmenter import BUNDLED, load


def test_the_recipe_learns_and_resumes(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    parts = Parts.draw(rng, 3)
    bushes = list(rendered.bushes(rng, parts))
    clusters = list(rendered.sprigs(rng, parts, flowering=True))
    decoys = [rendered.decoy(rng) for _ in range(12)]
    foliage = [bushes[:1]] * len(FOLIAGE)
    pictures = bushes[3:], bushes[3:4], bushes[3:], foliage, [rendered.gravel(rng)], bushes[:3]
    blossoms = [rendered.blossom(rng) for _ in range(6)]
    bouquets = [bouquet(rng, blossoms) for _ in range(3)]
    material = bundled.Material(*pictures, blossoms, bouquets, clusters, decoys, decoys, decoys)
    monkeypatch.setattr(bundled, "AS_TAKEN", 1)
    monkeypatch.setattr(bundled, "COMPOSED", 3)
    monkeypatch.setattr(bundled, "ROUND", 40)
    network = bundled.train(material, 80, tmp_path)
    monkeypatch.setattr(bundled, "COMPOSED", 15)
    images, labels = material.batch(rng)
    odds, threshold = network(images)
    assert loss(odds, threshold, images, labels) < 0.9 * loss(0 * odds, threshold, images, labels)
    assert torch.equal(bundled.train(material, 80, tmp_path)(images)[0], odds)


def test_unmarked_blossom_is_doubted_but_a_pale_stone_is_not():
    orchard = np.full((420, 840, 4), (40, 90, 30, BACKGROUND), np.uint8)
    for left in range(28, 800, 84):
        orchard[28:56, left : left + 28] = 250, 170, 240, FLOWER
        orchard[336:364, left : left + 28] = 170, 170, 170, BACKGROUND
    orchard[196:224, 196:224] = 250, 170, 240, BACKGROUND
    before = orchard.copy()

    def pinkness(image):
        return (scaled(image, 1 / teacher.PATCH) @ [[1.0], [-1.0], [0.0]]).clip(0)

    teacher.doubt_unmarked_blossom([orchard], pinkness)

    assert (orchard[200:220, 200:220, 3] == DOUBTFUL).all()
    orchard[190:230, 190:230, 3] = BACKGROUND
    assert np.array_equal(orchard, before)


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
