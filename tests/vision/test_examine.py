import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import cv2
import numpy as np
import pytest

from florada.synthetic import season
from florada.vision.examine import View, examine
from florada.vision.overlay import OUTLINE, overlay
from florada.vision.region import coverage
from tests.drawn import (
    LEFT,
    bare,
    bloom,
    grey,
    leaves,
    noisy,
    painted,
    resized,
    scaled,
    scatter,
    window,
    with_info_bar,
)
from tests.farm import grown

WHOLE = View()

USABLE = {
    "plain": lambda image: image,
    "dull": lambda image: scaled(image, 0.45),
    "sunny": lambda image: scaled(image, 1.9, -25),
    "hazy": lambda image: scaled(image, 0.8, 40),
    "noisy": lambda image: noisy(image, 10),
    "30% bloom": bloom,
    "50% bloom": lambda image: bloom(image, 0.5),
    "bloom in the sun": lambda image: bloom(scaled(image, 1.6)),
    "bloom in blue shade": lambda image: bloom(image, white=(200, 210, 225)),
    "near bloom": lambda image: bloom(image, radius=24),
    "far bloom": lambda image: bloom(image, radius=2),
    "bloom on bare branches": lambda image: bloom(bare(image)),
    "white sky": lambda image: painted(image, np.s_[:220], 255),
    "grey sky": lambda image: painted(image, np.s_[:220], (190, 192, 200)),
    "blue sky": lambda image: painted(image, np.s_[:220], (60, 110, 200)),
    "bloom under white sky": lambda image: painted(bloom(image), np.s_[:150], 255),
    "leafless": bare,
    "leafless under white sky": lambda image: painted(bare(image), np.s_[:250], 250),
    "info bar": with_info_bar,
    "red and blue gain": lambda image: scaled(image, [1.3, 1, 1.3]),
    "small": lambda image: resized(image, 96, 54),
    "1080p": lambda image: resized(image, 1920, 1080),
    "upright": lambda image: np.rot90(image).copy(),
}

UNUSABLE = [
    ("night", lambda image: noisy(scaled(image, 0.12))),
    ("night", lambda image: image * 0),
    ("night", lambda image: painted(scaled(image, 0.12), np.s_[:120], (90, 100, 150))),
    ("overexposed", lambda image: scaled(image, 4)),
    ("overexposed", lambda image: scaled(image, 1, 170)),
    ("overexposed", lambda image: image * 0 + 255),
    ("blank", lambda image: image * 0 + 128),
    ("blank", lambda image: noisy(scaled(image, 0, [140, 160, 190]))),
    ("blank", lambda image: painted(image, np.s_[:, :450], (50, 60, 30))),
    ("blurred", lambda image: cv2.GaussianBlur(image, (0, 0), 3)),
    ("blurred", lambda image: cv2.GaussianBlur(bloom(image), (0, 0), 8)),
    ("monochrome", grey),
    ("monochrome", lambda image: scaled(grey(image), [1.5, 1.2, 1.45])),
    ("fog", lambda image: scaled(image, 0.45, 110)),
    ("fog", lambda image: scaled(bloom(image), 0.3, 150)),
    ("fog", lambda image: scaled(image, 0.18, 60)),
    ("snow", lambda image: noisy(painted(bare(image), np.s_[240:], (225, 230, 240)), 8)),
    ("snow", lambda image: noisy(painted(image, np.s_[190:], (235, 235, 240)), 8)),
]


@pytest.mark.parametrize("change", USABLE)
def test_a_usable_frame_is_ok(change):
    assert examine(USABLE[change](leaves()), WHOLE).quality == "ok"


@pytest.mark.parametrize("bar", [False, True])
@pytest.mark.parametrize(("reason", "spoil"), UNUSABLE)
def test_an_unusable_frame_has_its_reason_and_no_lighting(reason, spoil, bar):
    image = with_info_bar(spoil(leaves())) if bar else spoil(leaves())
    findings = examine(image, View(None, leaves()))
    assert (findings.quality, findings.lighting, findings.moved) == (reason, None, False)
    assert findings.brightness == pytest.approx(image.mean() * 3)


def test_quality_is_judged_in_the_region():
    half_foggy = np.where(LEFT[..., None], scaled(leaves(), 0.45, 110), leaves())
    assert examine(half_foggy, View(LEFT)).quality == "fog"
    assert examine(half_foggy, View(~LEFT)).quality == "ok"


@pytest.mark.parametrize("place", [np.s_[170:200, 300:330], np.s_[0:1, 0:1]])
def test_a_tiny_region_filled_by_one_flower_is_ok(place):
    region = painted(np.zeros_like(LEFT), place, True)
    assert examine(painted(leaves(), place, 255), View(region)).quality == "ok"


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (2000, 3), (9, 9), (31, 17)])
def test_any_size_is_examined(shape):
    image = np.full((*shape, 3), 128, np.uint8)
    assert examine(image, View(np.ones(shape, bool), image)).quality == "blank"


@pytest.mark.parametrize("size", [(640, 360), (1280, 720)])
def test_rendered_frames_are_ok_and_still(size):
    scene = grown(season.views(1)[1], size)
    frames = [scene.frame(datetime(2017, *day, 12))[0] for day in [(3, 1), (3, 4), (4, 11)]]
    for frame in frames:
        findings = examine(frame, View(None, frames[0]))
        assert (findings.quality, findings.shift, findings.moved) == ("ok", (0, 0), False)


def test_hard_shadows_are_intense_light_and_flowers_are_not():
    overcast = scaled(leaves(), 0.4, [45, 75, 25])
    shade = scatter(np.ones_like(overcast), 500, (14, 6), lambda rng: (0, 0, 0), seed=4)
    sunny = np.where(shade, scaled(overcast, 1.3), scaled(overcast, 0.45))
    for image, lighting in [
        (overcast, "soft"),
        (scaled(overcast, 1.4), "soft"),
        (sunny, "intense"),
    ]:
        assert examine(image, WHOLE).lighting == lighting
        assert examine(bloom(image, 0.15), WHOLE).lighting == lighting


def test_gcc_is_the_ratio_of_the_regions_means():
    image = painted(painted(leaves(), np.s_[:180, :320], (10, 50, 20)), np.s_[180:, :320], 120)
    findings = examine(image, View(LEFT))
    assert (findings.gcc, findings.brightness) == pytest.approx((85 / 220, 220))
    assert examine(image * 0, WHOLE).gcc is None


def test_coverage_counts_only_the_region():
    flowers = painted(np.zeros_like(LEFT), np.s_[:90, 160:], True)
    assert coverage(flowers, LEFT) == 1 / 8
    assert coverage(flowers, None) == 3 / 16
    assert coverage(flowers & False, LEFT) == 0


def test_the_region_follows_a_change_of_resolution_in_any_thread():
    view = View(LEFT, leaves())
    frames = [resized(leaves(), 16 * scale, 9 * scale) for scale in [40, 80, 20, 120] * 2]
    with ThreadPoolExecutor(4) as pool:
        for frame, findings in zip(frames, pool.map(examine, frames, [view] * 8), strict=True):
            assert (findings.quality, findings.shift) == ("ok", (0, 0))
            assert findings.region.shape == frame.shape[:2]
            assert findings.region.mean() == 0.5
            assert findings.region[:, : frame.shape[1] // 2].all()


def test_a_new_aspect_ratio_is_flagged_and_never_measured_unmasked():
    narrow = leaves()[:, :480].copy()
    findings = examine(narrow, View(LEFT))
    assert (findings.quality, findings.gcc, findings.moved) == ("view_changed", None, True)
    assert not findings.region.any()
    findings = examine(narrow, View(None, leaves()))
    assert (findings.quality, findings.shift, findings.moved) == ("ok", None, True)


@pytest.mark.parametrize("shift", [(0, 0), (2, -1), (-13, 7), (40, 30), (-120, -60)])
@pytest.mark.parametrize("change", ["plain", "sunny", "30% bloom", "leafless"])
def test_the_region_moves_with_the_scene(shift, change):
    region = painted(np.zeros_like(LEFT), np.s_[100:200, 200:400], True)
    frame = with_info_bar(USABLE[change](window(*shift)))
    findings = examine(frame, View(region, with_info_bar(window())))
    assert findings.shift == pytest.approx(shift, abs=0.5)
    assert not findings.moved
    assert (findings.region == np.roll(region, shift, axis=(1, 0))).all()


def test_the_shift_is_in_the_frames_own_pixels():
    findings = examine(resized(window(10, -6), 1920, 1080), View(None, window()))
    assert findings.shift == pytest.approx((30, -18), abs=1.5)


@pytest.mark.parametrize("right", [-200, -350])
def test_a_far_shift_is_flagged_and_a_lost_region_is_not_measured(right):
    findings = examine(window(right), View(~LEFT, window()))
    assert (findings.quality, findings.moved) == ("ok", True)
    assert findings.shift == pytest.approx((right, 0), abs=1)
    assert examine(window(right), View(LEFT, window())).quality == "view_changed"


def test_another_scene_is_flagged_though_its_info_bar_is_the_same():
    findings = examine(with_info_bar(leaves(5)), View(LEFT, with_info_bar(leaves())))
    assert (findings.quality, findings.shift, findings.moved) == ("ok", None, True)
    assert (findings.region == LEFT).all()


def test_new_leaves_under_the_same_horizon_are_not_drift():
    spring, summer = (painted(leaves(seed), np.s_[:100], 230) for seed in [0, 5])
    findings = examine(summer, View(None, spring))
    assert (findings.shift, findings.moved) == (None, False)


def test_no_reference_gives_no_shift():
    findings = examine(leaves(), WHOLE)
    assert (findings.shift, findings.moved, findings.region) == (None, False, None)


def test_the_overlay_tints_and_outlines_a_copy():
    image = np.full((20, 20, 3), 200, np.uint8)
    drawn = overlay(image, painted(np.zeros((20, 20), bool), np.s_[5:10, 5:10], True))
    assert drawn[7, [7, 4, 3]].tolist() == [[100, 157, 227], OUTLINE.tolist(), [200, 200, 200]]
    assert (image == 200).all()


def test_headers_need_no_opencv_and_examining_needs_no_torch():
    script = (
        "import sys, florada.vision.header; assert 'cv2' not in sys.modules;"
        "import florada.vision.examine, florada.cameras.regions; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
