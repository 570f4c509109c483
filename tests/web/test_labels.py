"""Labels, regions and photos, through the page's routes."""

import csv
from datetime import datetime

import numpy as np
import pytest

from florada.vision.decode import decode
from florada.vision.region import decode_mask, encode_mask
from florada.vision.slico import cut, mostly_inside
from tests.farm import encode, picture, scene
from tests.web.looking import LOW, MARKUP, frame_at

NOON = datetime(2017, 3, 7, 12)
LEFT_HALF = [[(0, 0), (0.5, 0), (0.5, 1), (0, 1)]]


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def test_superpixels_are_fine_enough_to_outline_flowers():
    image, truth = scene().frame(NOON)

    superpixels = cut(image)

    assert iou(np.isin(superpixels, mostly_inside(superpixels, truth)), truth) > 0.75


def test_a_label_starts_from_the_mask_and_is_exported(spring, client, cli, tmp_path):
    path = f"/api/frames/{frame_at(spring, NOON, MARKUP)}"
    assert "no frame is labelled" in cli("labels", tmp_path / "out", code=1).err
    flowers = client.get(f"{path}/label").json()["flowers"][1:]
    numbers = np.frombuffer(client.get(f"{path}/superpixels").content, "<u2").reshape(360, 640)

    client.put(f"{path}/label", json={"flowers": []}).raise_for_status()
    client.put(f"{path}/label", json={"flowers": flowers}).raise_for_status()
    cli("labels", tmp_path / "out")

    assert client.get(f"{path}/label").json()["flowers"] == flowers
    [row] = csv.DictReader((tmp_path / "out/frames.csv").read_text().splitlines())
    assert list(row.values())[1:] == [MARKUP, "2017-03-07", "77.5", "soft"]
    assert (tmp_path / "out/images" / row["file"]).read_bytes() == encode(picture(NOON))
    mask = decode_mask((tmp_path / "out/masks" / row["file"]).with_suffix(".png").read_bytes())
    assert (mask == np.isin(numbers, flowers)).all()
    assert iou(mask, scene().frame(NOON)[1]) > 0.7
    assert "is not empty" in cli("labels", tmp_path / "out", code=1).err

    assert client.put(f"{path}/label", json={"flowers": [99_999]}).status_code == 400
    client.delete(f"{path}/label")
    assert client.get(f"{path}/label").json()["labelled_by"] is None


def test_suggestions_take_each_kind_of_frame_in_turn(spring, client):
    def suggested():
        frames = client.get("/api/suggestions", params={"site": "hillside"}).json()
        return [(each["depression"], each["lighting"], each["local_date"][-2:]) for each in frames]

    before = suggested()
    client.put(f"/api/frames/{frame_at(spring, NOON)}/label", json={"flowers": []})

    flowers = [(27.5, "intense", "07"), (27.5, "soft", "07"), (77.5, "soft", "07")]
    glare = (27.5, "intense", "20")
    assert before[:4] == [*flowers, glare]
    assert suggested()[:3] == [flowers[0], flowers[2], glare]
    assert flowers[1] not in suggested()


def test_a_drawn_region_is_measured_until_a_setting_overrides_it(farm, client, cli):
    farm.configure("low")
    farm.shoot("low", NOON)
    farm.shoot("low", datetime(2017, 3, 7, 18), np.zeros((360, 640, 3), np.uint8))
    cli("backfill", "--local")
    frame, dark = farm.column("SELECT id FROM frames ORDER BY taken_at")
    stored = "SELECT mask FROM frame_coverage WHERE quality = 'ok'"

    refusal = client.put("/api/region", params=LOW, json={"frame_id": dark, "shapes": LEFT_HALF})
    client.put("/api/region", params=LOW, json={"frame_id": frame, "shapes": LEFT_HALF})
    cli("backfill", "--local")

    assert refusal.json()["detail"] == "This frame is unusable (night): draw on a clear one."
    mask = decode_mask(farm.workspace.store.get(*farm.column(stored)))
    assert mask[:, :320].any()
    assert not mask[:, 321:].any()
    plain, marked = (
        decode(client.get(f"/api/frames/{frame}/photo", params={"marked": each}).content)
        for each in (False, True)
    )
    assert marked[:, 330:].mean() == pytest.approx(plain[:, 330:].mean() / 3, abs=1)
    red, _, blue = marked[mask].mean(axis=0)
    assert blue > red + 80
    assert client.get("/api/region", params=LOW).json() == {"drawn": True, "overridden": False}

    farm.drop("roi.png", encode_mask(~mask))
    farm.configure({"name": "low", "roi": "roi.png"})
    assert client.get("/api/region", params=LOW).json() == {"drawn": True, "overridden": True}

    farm.configure("low")
    client.delete("/api/region", params=LOW)
    assert decode_mask(farm.workspace.store.get(*farm.column(stored)))[:, 321:].any()


def test_days_without_frames_cannot_be_marked_flower_free(spring, client):
    days = {"first": "2017-03-12", "last": "2017-03-13"}

    answer = client.put("/api/flower-free", params=LOW | days)

    assert "no frame from 2017-03-12 to 2017-03-13" in answer.json()["detail"]


def test_the_page_loads_without_a_workspace_and_says_what_is_missing(client, monkeypatch):
    monkeypatch.delenv("FLORADA_DATABASE_URL")

    assert client.get("/").status_code == 200
    assert "FLORADA_DATABASE_URL is not set" in client.get("/api/sites").json()["detail"]
