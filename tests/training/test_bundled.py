"""The bundled weights on real photographs, and the recipe that makes them."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from florada.synthetic.bush import Parts
from florada.training import bundled, card, material, painted, rendered, teacher
from florada.training.course import train, widened
from florada.training.crops import crop, overshadow
from florada.training.learning import calibrate, loss
from florada.training.photos import FOLIAGE, bouquet, foliage_files
from florada.training.pictures import BACKGROUND, DOUBTFUL, FLOWER, scaled
from florada.vision.network import FlowerNet
from florada.vision.segmenter import BUNDLED, load


@pytest.fixture
def small_material():
    rng = np.random.default_rng(0)
    parts = Parts.draw(rng, 3)
    bushes = list(rendered.bushes(rng, parts))
    decoys = [painted.decoy(rng) for _ in range(12)]
    blossoms = [painted.blossom(rng) for _ in range(6)]
    return material.Material(
        orchards=bushes[3:],
        orchard_backgrounds=bushes[3:4],
        far_orchards=bushes[3:],
        near_orchards=bushes[3:4],
        foliage=[bushes[:1]] * len(FOLIAGE),
        grounds=[painted.gravel(rng)],
        bushes=bushes[:3],
        blossoms=blossoms,
        bouquets=[bouquet(rng, blossoms) for _ in range(3)],
        clusters=list(rendered.sprigs(rng, parts, flowering=True)),
        pompoms=[painted.pompom(rng, crop(rng, bushes[1])) for _ in range(3)],
        stones=[painted.stone(rng, crop(rng, bushes[1])) for _ in range(3)],
        leaves=decoys,
        decoys=decoys,
        scraps=decoys,
    )


def test_the_recipe_learns_and_resumes(small_material, tmp_path):
    first, last = bundled.COURSES[0], bundled.COURSES[-1]
    images, labels = replace(small_material, side=128).batch(np.random.default_rng(0), first.mix)
    courses = [
        replace(first, steps=range(80), rounds=2, mix=material.Mix(1, 3, 0)),
        replace(last, steps=range(80, 90), rounds=1, mix=material.Mix(1, 1, 2), side=160),
    ]
    odds, threshold = train(small_material, courses, tmp_path)(images)
    assert loss(odds, threshold, images, labels) < 0.9 * loss(0 * odds, threshold, images, labels)
    assert torch.equal(train(small_material, courses, tmp_path)(images)[0], odds)
    assert not torch.equal(train(small_material, courses[:1], tmp_path)(images)[0], odds)


def test_a_widened_network_answers_the_same_and_can_use_its_new_channels():
    torch.manual_seed(0)
    narrow, images = FlowerNet((8, 8, 16)), torch.randint(256, (2, 64, 64, 3), dtype=torch.uint8)
    wide = widened(narrow, (16, 24, 32))
    torch.testing.assert_close(wide(images), narrow(images))
    wide(images)[0].sum().backward()
    assert wide.get_parameter("down.1.1.convolution.weight").grad[:8, 8:].any()


def test_a_shadow_falls_on_the_flower_and_leaves_it_visible():
    pixels = np.full((128, 128, 4), (60, 120, 40, BACKGROUND), np.uint8)
    pixels[10:14, 10:14] = 130, 130, 130, FLOWER
    shaded = np.array([overshadow(np.random.default_rng(seed), pixels) for seed in range(20)])
    assert (shaded[..., 3] == pixels[..., 3]).all()
    assert 80 <= shaded[:, 12, 12, 1].min() <= shaded[:, 12, 12, 1].max() < 130
    assert (shaded[:, -1, -1, 1] > 120).all()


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
    [(folder, 0.2 if folder.startswith("coffee") else 0.1) for folder in card.FLOWER_FREE],
)
def test_no_false_flowers(segmenter, photos, folder, worst):
    figures = card.false_coverage(segmenter, (photos / folder).glob("*.[jJ][pP][gG]"))
    assert figures["median %"] < min(worst / 2, 0.07)
    assert figures["worst %"] < worst


@pytest.mark.parametrize("folder", FOLIAGE)
def test_near_sunlit_leaves_and_gravel_are_no_flowers(segmenter, photos, folder):
    figures = card.false_coverage(segmenter, foliage_files(photos / folder, validation=True))
    assert figures["median %"] < 0.05
    assert figures["worst %"] < 1


@pytest.mark.parametrize("variant", card.VARIANTS)
def test_real_coffee_clusters_are_found(segmenter, photos, variant):
    figures = card.coffee(segmenter, photos, variant)
    assert figures["clusters"] >= 20
    assert figures["elsewhere %"] < (2 if "size" in variant else 1.3)


def test_apple_blossom_is_outlined(segmenter, photos):
    figures = card.blossom(segmenter, (photos / "blossom/test/images").glob("*.jpg"))
    assert figures["iou"] > 0.6
    assert figures["coverage error"] < 0.15


def test_sensitivity_gives_way_to_a_flower_free_image(monkeypatch):
    white = np.full((16, 16, 3), 255, np.uint8)
    flower, lookalike, black = white.copy(), white.copy(), 0 * white

    def shift(flower_free):
        network = FlowerNet()
        odds = {id(flower): 0.5, id(lookalike): 0.9, id(black): -5}
        monkeypatch.setattr(
            network, "maps", lambda image: (np.full((4, 4), odds[id(image)]), np.zeros((4, 4)))
        )
        before = network.head[1].bias[0].item()
        calibrate(network, [(flower, np.ones((16, 16), bool))], [0, 1], flower_free=flower_free)
        return round(network.head[1].bias[0].item() - before)

    assert shift([]) == 1
    assert shift([([lookalike, black], 1, 0.6)]) == 1
    assert shift([([lookalike, black], 0.9, 0.6)]) == 0
    assert shift([([lookalike, black], 1, 0.4)]) == 0
