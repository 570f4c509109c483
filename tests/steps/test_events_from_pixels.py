"""From photographs to events, through the bundled model and the database."""

from datetime import date, datetime, time, timedelta

import cv2
import numpy as np

from florada.synthetic.season import PEAKS, render_season
from tests.farm import SIZE, encode

EVENTS = "SELECT camera, onset_date, peak_date, end_date FROM flowering_events ORDER BY 1, 2"


def test_each_angle_finds_the_five_rendered_flowerings(farm, cli):
    slots = [time(9), time(13)]
    span = {"first": date(2017, 3, 1), "last": date(2017, 5, 31)}
    views = render_season(farm.folder, size=SIZE, azimuths=1, times=slots, **span)
    farm.configure(*map(vars, views), shooting_times=[f"{slot:%H:%M}" for slot in slots])
    cli("backfill", "--local")

    events = farm.rows(EVENTS)
    for view in views:
        peaks = [event.peak_date for event in events if event.camera == view.name]
        assert len(peaks) == 5, events
        assert all(abs(found - true).days <= 1 for found, true in zip(peaks, PEAKS, strict=True))
    assert farm.rows("SELECT cameras_seen, cameras_able FROM site_flowering_events") == [(3, 3)] * 5


def test_a_forest_has_no_flowering(farm, cli, photos):
    """Its frames are a fortnight apart, too few to judge, so they also play consecutive days."""
    folder = photos / "series" / "dukehw"
    roi = {"roi": str(folder / "ROI" / "dukehw_DB_1000_roi.csv")}
    for number, file in enumerate(sorted(folder.glob("*.jpg"))):
        moment = datetime(2015, 6, 1, 12) + timedelta(number)
        farm.drop(f"daily/{moment:%Y_%m_%d_%H%M%S}.jpg", file.read_bytes())
    farm.configure(
        {"name": "dukehw", "source": str(folder), **roi},
        {"name": "daily", "time_from": "name", **roi},
    )
    cli("backfill", "--local")

    assert farm.rows(EVENTS) == []
    health = "SELECT camera, frames, too_little_data FROM camera_health ORDER BY 1"
    assert farm.rows(health) == [("daily", 24, False), ("dukehw", 24, True)]


def test_sunny_grass_flowers_only_where_blossoms_are_pasted(farm, cli, photos):
    """12 to 14 July are dull, and 8 to 10 July have the most sun of any three days running."""
    peaks = {"dull": date(2019, 7, 13), "sunny": date(2019, 7, 9)}
    folder = photos / "series" / "sunny-grass"
    for camera, peak in peaks.items():
        for file in folder.glob("*.jpg"):
            distance = abs(date.fromisoformat(file.name.split("__")[1]) - peak).days
            share = {0: 1, 1: 0.6}.get(distance)
            data = encode(in_flower(file, photos, share)) if share else file.read_bytes()
            farm.drop(f"{camera}/{file.name}", data)
    farm.configure({"name": "grass", "source": str(folder)}, *peaks, shooting_times=["12:00"])
    cli("backfill", "--local")

    day = timedelta(1)
    assert farm.rows(EVENTS) == [
        (name, peak - day, peak, peak + day) for name, peak in peaks.items()
    ]
    assert farm.column("SELECT too_little_data FROM camera_health") == [False] * 3


def in_flower(file, photos, share):
    """A frame with that share of the blossoms of an orchard photo that the model never saw."""
    frame = cv2.imread(str(file), cv2.IMREAD_COLOR_RGB)
    size, folder = frame.shape[1::-1], photos / "blossom" / "test"
    orchard = cv2.imread(str(folder / "images" / "20190429_33_2.jpg"), cv2.IMREAD_COLOR_RGB)
    mask = cv2.imread(str(folder / "masks" / "20190429_33_2.png"), cv2.IMREAD_GRAYSCALE)
    orchard, mask = (
        cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (orchard, mask)
    )
    count, blossoms = cv2.connectedComponents(np.uint8(mask > 127))
    is_open = np.random.default_rng(0).random(count) < share
    return np.where((is_open[blossoms] & (blossoms > 0))[..., None], orchard, frame)
