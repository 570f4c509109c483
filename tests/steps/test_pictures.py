"""Quality, regions, drift and their effect on events, through a backfill and the views."""

from datetime import date, datetime, timedelta

import cv2
import numpy as np
import pytest

from tests.drawn import (
    HEIGHT,
    LEFT,
    WIDTH,
    bloom,
    grey,
    leaves,
    mask,
    painted,
    resized,
    saved,
    scaled,
    window,
)
from tests.farm import picture

NORTH = {"name": "north", "model": "otsu"}
COVERAGE = "SELECT coverage FROM frame_coverage ORDER BY camera, taken_at"
ONE_SIDED = np.where(LEFT[..., None], bloom(leaves(), 0.2), bloom(leaves(), 0.05))
WHITE = ONE_SIDED.min(axis=2) == 255
ON_THE_LEFT, ON_THE_RIGHT = WHITE[LEFT].mean(), WHITE[~LEFT].mean()


def daily(farm, images, camera="north", **saving):
    """A lossless frame at noon each day, from 1 March."""
    for day, image in enumerate(images, 1):
        data = saved(image, "TIFF", **saving) + bytes(day)
        farm.drop(f"{camera}/201703{day:02}_1200.tif", data)


def test_no_flowers_is_zero_and_an_unusable_frame_is_null_with_its_reason(farm, cli):
    farm.configure("north")
    bare, full = picture(datetime(2017, 3, 16, 8)), picture(datetime(2017, 4, 11, 12))
    frames = [
        ("ok", bare),
        ("ok", full),
        ("ok", bloom(leaves(), 0.5)),
        ("blank", np.full_like(bare, 128)),
        ("night", scaled(leaves(), 0.12)),
        ("monochrome", grey(bare)),
        ("overexposed", scaled(leaves(), 4)),
        ("fog", scaled(leaves(), 0.3, 150)),
        ("blurred", cv2.GaussianBlur(leaves(), (0, 0), 4)),
        ("snow", painted(leaves(), np.s_[100:], scaled(grey(leaves()), 0.15, 225)[100:])),
    ]
    daily(farm, [image for _, image in frames])
    cli("backfill", "--local")
    qualities = farm.column("SELECT quality FROM frame_coverage ORDER BY taken_at")
    assert qualities == [quality for quality, _ in frames]
    none, flowering, _, *unusable = farm.column(COVERAGE)
    assert none == pytest.approx(0, abs=2e-4) and flowering > 0.01 and unusable == [None] * 7


def test_every_orientation_gives_the_same_coverage(farm, cli):
    farm.configure(NORTH | {"roi": "left.png"})
    farm.drop("left.png", mask(LEFT))
    for orientation, turns in [(1, 0), (3, 2), (6, 1)]:
        data = saved(np.rot90(ONE_SIDED, turns), orientation=orientation)
        farm.drop(f"north/2017030{orientation}_1200.jpg", data)
    cli("backfill", "--local")
    assert farm.column(COVERAGE) == pytest.approx([ON_THE_LEFT] * 3, rel=0.01)


def test_white_is_measured_however_the_mask_was_saved(farm, cli):
    white = LEFT * np.uint8(255)
    masks = {
        "empty": white * 0,
        "grey-edged": cv2.blur(white, (9, 9)),
        "half-size": white[::2, ::2],
        "rgba": np.dstack([np.full_like(white, 255)] * 3 + [white]),
    }
    farm.configure(*[NORTH | {"name": name, "roi": f"{name}.png"} for name in masks])
    for name, pixels in masks.items():
        farm.drop(f"{name}.png", saved(pixels, "PNG"))
        daily(farm, [ONE_SIDED], name)
    assert "empty.png is empty; paint" in cli("backfill", "--local", code=1).err
    assert farm.column(COVERAGE) == [ON_THE_LEFT] * 3


def test_a_changed_region_is_measured_again_but_not_when_it_changes_back(farm, cli):
    farm.configure(NORTH | {"roi": "region.png"})
    daily(farm, [ONE_SIDED])
    steps = [(LEFT, ON_THE_LEFT, 1), (~LEFT, ON_THE_RIGHT, 2), (LEFT, ON_THE_LEFT, 2)]
    for region, coverage, measurements in steps:
        farm.drop("region.png", mask(region))
        cli("backfill", "--local")
        assert farm.column(COVERAGE) == [coverage]
        assert farm.column("SELECT coverage FROM daily_coverage") == pytest.approx([coverage])
        assert farm.column("SELECT count(*) FROM measurements") == [measurements]
        assert farm.column("SELECT count(DISTINCT measured_at) FROM measurements") == [measurements]


def test_an_roi_list_gives_each_date_its_region(farm, cli):
    farm.configure(NORTH | {"roi": "ROI/north_roi.csv"})
    farm.drop("ROI/left.png", mask(~LEFT))
    farm.drop("ROI/right.png", mask(LEFT))
    lines = [
        "\ufeffstart_date;start_time;end_date;end_time;maskfile;sample_image",
        "2017-03-02;00:00:00;2017-03-03;12:00:00;left.png;",
        "2017-03-04;00:00:00;9999-12-31;23:59:59;right.png;",
    ]
    farm.drop("ROI/north_roi.csv", "\r\n".join(lines).encode())
    daily(farm, [ONE_SIDED] * 4)
    cli("backfill", "--local")
    assert farm.column(COVERAGE) == [None, ON_THE_LEFT, ON_THE_LEFT, ON_THE_RIGHT]
    assert farm.column("SELECT quality FROM frame_coverage WHERE coverage IS NULL") == ["no_region"]


@pytest.mark.parametrize("setting", [{}, {"flower_size": 14}], ids=["default", "flower_size"])
def test_region_and_flower_scale_follow_a_change_of_resolution(farm, cli, setting):
    farm.configure({"name": "north", "roi": "left.png", **setting})
    farm.drop("left.png", mask(LEFT))
    image = picture(datetime(2017, 4, 11, 12))
    daily(farm, [image, image.repeat(3, 0).repeat(3, 1), resized(image, 640, 480)])
    cli("backfill", "--local")
    small, large, squarer = farm.column(COVERAGE)
    assert small > 0.01 and large == pytest.approx(small, rel=0.05) and squarer is None
    flags = farm.rows("SELECT quality, moved FROM frame_coverage ORDER BY taken_at")
    assert flags == [("ok", False), ("ok", False), ("view_changed", True)]


def test_the_region_moves_with_the_camera_and_a_lost_view_is_flagged(farm, cli):
    farm.configure(NORTH | {"roi": "box.png"})
    box = painted(np.zeros((HEIGHT, WIDTH), bool), np.s_[100:220, 200:360], True)
    farm.drop("box.png", mask(box))

    def view(right, down):
        flowers = np.roll(WHITE & box, (down, right), (0, 1))
        return painted(window(right, down), flowers, 255)

    covered = np.full_like(ONE_SIDED, 128)
    duller = scaled(view(0, 0), 0.6)
    daily(farm, [covered] * 12 + [view(0, 0), duller, view(60, -30), leaves(7)])
    cli("backfill", "--local")
    usable = "SELECT shift_x, shift_y, moved, coverage FROM frame_coverage WHERE quality = 'ok'"
    still, dull, crept, elsewhere = farm.rows(f"{usable} ORDER BY taken_at")
    assert still[:3] == dull[:3] == (0, 0, False)
    assert crept[:3] == pytest.approx((60, -30, False), abs=1)
    assert crept.coverage == pytest.approx(still.coverage, rel=0.02)
    assert elsewhere.moved and farm.column("SELECT moved FROM camera_health") == [True]


def test_drift_is_measured_from_the_photo_that_the_settings_name(farm, cli):
    farm.configure(NORTH | {"reference": "drawn on.jpg"})
    daily(farm, [window(20, 0)])
    assert "drawn on.jpg" in cli("backfill", "--local", code=1).err
    farm.drop("drawn on.jpg", saved(window()))
    cli("backfill", "--local")
    assert farm.column("SELECT drift FROM camera_health") == pytest.approx([20], abs=1)


def test_gaps_a_new_year_and_a_change_of_gain(farm, cli):
    farm.configure("whole", "gap", "gain")
    bare, full = picture(datetime(2017, 3, 16, 8)), picture(datetime(2017, 4, 11, 12))
    gained = scaled(bare, [1.3, 1, 1.3])
    onset, end = date(2017, 12, 30), date(2018, 1, 2)
    for number in range(24):
        day = date(2017, 12, 20) + timedelta(number)
        images = dict.fromkeys(["whole", "gap"], full if onset <= day <= end else bare)
        images["gain"] = gained if number >= 9 else bare
        if onset < day <= end:
            del images["gap"]
        for camera, image in images.items():
            for hour in [11, 12]:
                data = saved(image) + f"{day} {hour}".encode()
                farm.drop(f"{camera}/{day} {hour}-00.jpg", data)
    cli("backfill", "--local")
    gap, whole = farm.rows("SELECT * FROM flowering_events ORDER BY camera")
    assert (whole.camera, whole.onset_date, whole.end_date) == ("whole", onset, end)
    assert gap.camera == "gap"
    assert gap.end_latest - gap.end_earliest >= whole.end_latest - whole.end_earliest + timedelta(3)
    days = farm.column("SELECT count(*) FROM daily_coverage GROUP BY camera ORDER BY camera")
    assert days == [24, 21, 24]
