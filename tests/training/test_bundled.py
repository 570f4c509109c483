"""The bundled weights on real photographs, and the recipe that makes them."""

from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch

from florada.synthetic.bush import Parts
from florada.training import bundled, card, material, painted, rendered, teacher
from florada.training.course import train, widened
from florada.training.crops import crop, crop_with_lesson, overshadow, splice
from florada.training.learning import Imitation, calibrate, loss
from florada.training.photos import FOLIAGE, bouquet, foliage_files
from florada.training.pictures import BACKGROUND, DOUBTFUL, FLOWER, Picture, scaled
from florada.vision.network import FlowerNet
from florada.vision.segmenter import BUNDLED, load


def with_own_colours(pixels):
    """A picture whose lesson is its own four channels, reduced and repeated."""
    lesson = np.tile(scaled(pixels, 1 / 8) / np.float32(255), 8)
    return Picture(pixels, lesson=lesson)


@pytest.fixture
def small_material():
    rng = np.random.default_rng(0)
    parts = Parts.draw(rng, 3)
    bushes = list(rendered.bushes(rng, parts))
    decoys = [painted.decoy(rng) for _ in range(12)]
    blossoms = [painted.blossom(rng) for _ in range(6)]
    orchards = [with_own_colours(each.pixels) for each in bushes[3:]]
    return material.Material(
        orchards=orchards,
        orchard_backgrounds=orchards[:1],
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
        clods=[painted.browned(rng, each) for each in blossoms],
        leaves=decoys,
        decoys=decoys,
        scraps=decoys,
    )


def test_the_recipe_learns_and_resumes(small_material, tmp_path):
    first, last = bundled.COURSES[0], bundled.COURSES[-1]
    rng = np.random.default_rng(0)
    images, labels, _ = replace(small_material, side=128).batch(rng, first.mix)
    courses = [
        replace(first, steps=range(80), rounds=2, mix=material.Mix(1, 3, 0)),
        replace(last, steps=range(80, 90), rounds=1, mix=material.Mix(1, 1, 2), side=160),
    ]
    odds, threshold = train(small_material, courses, tmp_path)(images)
    assert loss(odds, threshold, images, labels) < 0.9 * loss(0 * odds, threshold, images, labels)
    assert torch.equal(train(small_material, courses, tmp_path)(images)[0], odds)
    assert not torch.equal(train(small_material, courses[:1], tmp_path)(images)[0], odds)


def test_an_averaged_course_gives_the_mean_of_its_start_and_checkpoints(small_material, tmp_path):
    short = replace(bundled.COURSES[-1], mix=material.Mix(1, 1, 0), side=64)
    courses = [
        replace(short, steps=range(2), rounds=1, averaged=False),
        replace(short, steps=range(2, 6), rounds=2, averaged=True),
    ]
    name = "head.1.weight"
    mean = train(small_material, courses, tmp_path).get_parameter(name)
    saved = torch.stack([safetensors.torch.load_file(file)[name] for file in tmp_path.iterdir()])
    assert len(saved) == 3
    assert not torch.equal(saved[0], saved[1])
    torch.testing.assert_close(mean, saved.mean(0), rtol=0, atol=1e-7)


def test_a_browned_cluster_keeps_its_shape_and_is_no_flower():
    rng = np.random.default_rng(0)
    white = painted.blossom(rng)
    brown = painted.browned(rng, white)
    red, green, blue, label = brown.pixels[white.opacity > 200].mean(0)
    assert red > 1.15 * green > 1.15 * blue
    assert label == BACKGROUND
    assert np.array_equal(brown.opacity, white.opacity)


def test_a_widened_network_answers_the_same_and_can_use_its_new_channels():
    torch.manual_seed(0)
    narrow, images = FlowerNet((8, 8, 16)), torch.randint(256, (2, 64, 64, 3), dtype=torch.uint8)
    wide = widened(narrow, (16, 24, 32))
    torch.testing.assert_close(wide(images), narrow(images))
    wide(images)[0].sum().backward()
    assert wide.get_parameter("down.1.1.convolution.weight").grad[:8, 8:].any()


@pytest.mark.parametrize("seed", range(8))
def test_a_lesson_is_turned_flipped_and_spliced_with_its_crop(seed):
    rng = np.random.default_rng(seed)
    rows, columns = np.indices((500, 507))
    ramps = np.dstack([rows, columns, 500 - rows, 0 * rows]) // 2
    picture = with_own_colours(ramps.astype(np.uint8))
    one, other = (crop_with_lesson(rng, picture, 128) for _ in range(2))
    for pixels, lesson in one, splice(rng, one, other):
        assert np.abs(scaled(pixels, 1 / 8) - 255 * lesson[..., :4]).mean() < 0.4


def test_imitation_teaches_the_network_from_the_first_crops_alone():
    torch.manual_seed(0)
    network, imitation = FlowerNet((8, 8, 8)), Imitation((8, 8, 8))
    images = torch.randint(256, (3, 4, 4, 3), dtype=torch.uint8)
    images = images.repeat_interleave(8, 1).repeat_interleave(8, 2)
    lessons = (images[:2, ::8, ::8, :1] / 128 - 1).expand(-1, -1, -1, 32)
    optimiser = torch.optim.Adam([*network.parameters(), *imitation.parameters()], 0.01)
    for _ in range(100):
        optimiser.zero_grad()
        (error := imitation(network.decoded(network.levels(images)), lessons)).backward()
        optimiser.step()
    assert error < 0.05 * lessons.var()


def test_a_lesson_keeps_what_varies_most_in_the_teacher_s_features():
    rng = np.random.default_rng(0)
    image, flowers = np.zeros((400, 640, 3), np.uint8), np.zeros((400, 640), bool)
    image[:200, :160], flowers[:200, :160] = 255, True

    def noisy_brightness(image):
        brightness = scaled(image, 1 / teacher.PATCH)[..., :1]
        return brightness + rng.normal(0, 20, (*brightness.shape[:2], 64))

    [lesson] = teacher.lessons([(image, flowers)], noisy_brightness)

    assert lesson.shape == (50, 80, 32)
    assert abs(np.corrcoef(lesson[..., 0].flat, flowers[::8, ::8].flat)[0, 1]) > 0.99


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


def test_the_bare_season_is_clear(segmenter):
    assert max(segmenter.segment(frame).mean() for frame in rendered.bare_season()) < 0.001


def test_apple_blossom_is_outlined(segmenter, photos):
    figures = card.blossom(segmenter, (photos / "blossom/test/images").glob("*.jpg"))
    assert figures["iou"] > 0.61
    assert figures["coverage error"] < 0.15


def test_sensitivity_gives_way_to_a_flower_free_image(monkeypatch):
    white = np.full((16, 16, 3), 255, np.uint8)
    flower, lookalike, black = white.copy(), white.copy(), 0 * white

    def shift(flower_free):
        network = FlowerNet()
        odds = {id(flower): 0.5, id(lookalike): 0.9, id(black): -5, id(white): 9}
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
    assert shift([([lookalike, white], 0.9, 0.4)]) == 0, "none is safe, so the nearest wins"
