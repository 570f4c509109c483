"""The registry, adaptation and training, on a real Postgres and S3 server."""

import csv
import shutil
from datetime import date, datetime

import numpy as np
import pytest

from florada.errors import FloradaError
from florada.steps.labels import mark_flower_free
from florada.steps.models import find_model
from florada.training.inside import only_inside
from florada.training.registry import named_weights
from florada.vision.methods import annotated
from florada.vision.network import from_weights, to_weights
from florada.vision.region import encode_mask
from florada.vision.segmenter import BUNDLED
from tests.farm import picture
from tests.labelled import training_set

BLOOM, BARE = datetime(2017, 4, 11, 11), datetime(2017, 3, 12, 11)
ADAPT = "adapt", "--flower-free", "2017-03-12", "2017-03-12"


def in_force(farm):
    return dict(farm.rows("SELECT DISTINCT camera, model FROM frame_coverage"))


def listing(cli):
    return {row["model"]: row for row in csv.DictReader(cli("models", "--csv").out.splitlines())}


def test_a_new_model_measures_from_the_store_and_going_back_measures_nothing(farm, cli):
    farm.configure("north", "south")
    for camera in ("north", "south"):
        farm.shoot(camera, BLOOM)
    cli("backfill", "--local")
    bundled, otsu = (find_model(farm.workspace, name) for name in ("bin-cnn", "otsu"))
    everything = "SELECT * FROM frame_coverage ORDER BY camera"
    before, days = farm.rows(everything), farm.rows("SELECT * FROM daily_coverage ORDER BY camera")
    shutil.rmtree(farm.folder / "north")

    assert "measure: 1." in cli("models", "--activate", "otsu", "--camera", "north").out
    cli("backfill", "--local", code=1)  # It reports the source, and measures all the same.

    assert in_force(farm) == {"north": otsu, "south": bundled}
    assert farm.rows(everything)[0].coverage > 2 * before[0].coverage
    assert listing(cli)[otsu]["used_by"] == "hillside/north"

    assert "backfill" not in cli("models", "--back").out

    assert farm.rows(everything) == before
    assert farm.rows("SELECT * FROM daily_coverage ORDER BY camera") == days
    assert farm.column("SELECT count(*) FROM measurements") == [3]
    assert "no earlier model" in cli("models", "--back", code=1).err


def test_a_sites_model_reaches_later_cameras_but_not_one_that_names_its_own(farm, cli):
    farm.configure("north", {"name": "fixed", "model": "bin-cnn"})
    assert "fixed keeps" in cli("models", "--activate", "otsu", "--site", "hillside").out
    assert "florada.toml" in cli("models", "--activate", "otsu", "--camera", "fixed", code=1).err
    farm.configure("north", {"name": "fixed", "model": "bin-cnn"}, "later")
    used = {row["method"]: row["used_by"] for row in listing(cli).values()}
    assert used == {"bin-cnn": "hillside/fixed", "otsu": "hillside/later, hillside/north"}


def test_a_model_goes_by_its_id_its_start_its_method_or_its_file(farm, cli):
    farm.configure("north")
    blue = annotated(named_weights("otsu"), channel="blue")
    farm.drop("mine/blue.safetensors", blue)
    model = find_model(farm.workspace, "mine/blue.safetensors")
    assert model in cli("models", "--add", "mine/blue.safetensors").out
    assert find_model(farm.workspace, model[:6]) == model != find_model(farm.workspace, "otsu")
    cli("models", "--save", model[:6])
    assert (farm.folder / f"{model}.safetensors").read_bytes() == blue
    assert "blue" in cli("models", "--show", model).out
    with pytest.raises(FloradaError, match="trained first"):
        find_model(farm.workspace, "spmg")
    assert "no model" in cli("models", "--activate", "%", code=1).err
    assert "florada.toml" in cli("models", "--add", "florada.toml", code=1).err


def test_a_trained_model_is_stored_and_a_camera_can_name_its_method(farm, cli):
    farm.configure({"name": "north", "model": "spmg"})
    farm.shoot("north", BLOOM)
    assert "label some" in cli("train", code=1).err
    cli("train", training_set(farm.folder / "set"), "--method", "spmg", "--samples", 1000)
    cli("backfill", "--local")
    row = listing(cli)[in_force(farm)["north"]]
    assert (row["method"], row["origin"]) == ("spmg", "Trained on 4 photos, seed 0")
    assert "iou 0." in row["scores"]
    assert 0.005 < farm.column("SELECT coverage FROM frame_coverage")[0] < 0.1
    assert "spmg" in cli("evaluate", "set", "--model", "spmg").out


def test_nothing_from_outside_the_region_is_kept():
    region = np.tri(40, 60, dtype=bool)
    image = np.where(region[..., None], np.arange(180).reshape(60, 3), 255).astype(np.uint8)
    kept = only_inside(image, region)
    assert kept.shape == (40, 40, 3)
    assert kept.max() < 255
    assert (kept[region[:, :40]] == image[region]).all()


def test_adapting_to_marked_days_ignores_flowers_outside_the_region(farm, cli):
    eager = from_weights(BUNDLED.read_bytes())
    eager.head[-1].bias.data[0] += 1.5
    farm.drop("eager.safetensors", to_weights(eager, {}))
    region = np.tri(360, 640, 200, dtype=bool)
    farm.drop("region.png", encode_mask(region))
    farm.configure({"name": "north", "roi": "region.png"}, "south")
    farm.shoot("north", BARE, np.where(region[..., None], picture(BARE), picture(BLOOM)))
    farm.shoot("north", BLOOM)
    farm.shoot("south", BARE)
    cli("backfill", "--local")
    cli("models", "--activate", "eager.safetensors")
    assert "marked flower-free" in cli("adapt", code=1).err
    [north] = farm.column("SELECT id FROM cameras WHERE name = 'north'")
    mark_flower_free(farm.workspace, north, BARE.date(), date(2017, 3, 13), "ana")

    out = cli("adapt", "--steps", 60).out
    cli("backfill", "--local")

    models = in_force(farm)
    assert models["south"] == find_model(farm.workspace, "eager.safetensors")
    assert f"Model {models['north']}, from 1 frames of north" in out
    [details] = farm.column("SELECT details FROM models WHERE id = :id", id=models["north"])
    assert float(details["false_coverage_after"]) <= float(details["false_coverage_before"])
    bare, bloom = farm.column(
        "SELECT coverage FROM frame_coverage WHERE camera = 'north' ORDER BY taken_at"
    )
    assert bare < 0.002 < 0.01 < bloom


def test_adapting_stops_at_flowers_and_at_days_with_no_frames(farm, cli):
    farm.configure("north")
    farm.shoot("north", BARE, picture(BLOOM))
    assert "florada backfill" in cli(*ADAPT, code=1).err
    cli("backfill", "--local")
    refusal = cli(*ADAPT, code=1).err
    assert "cam_2017_03_12_110000.jpg: These days look as if they were in flower" in refusal
    farm.rows(
        """
        INSERT INTO events (
            camera_id, onset_date, peak_date, end_date, peak_coverage, intensity, ongoing
        )
        SELECT id, '2017-03-11', '2017-03-12', '2017-03-13', 0.01, 1, false FROM cameras
        """
    )
    assert "north saw a flowering on 2017-03-12" in cli(*ADAPT, code=1).err
    assert "in flower" in cli(*ADAPT, "--despite-events", code=1).err
    assert len(listing(cli)) == 1


def test_a_model_that_lost_its_recall_is_not_activated(farm, cli, monkeypatch):
    monkeypatch.setattr("florada.training.adapt.RECALL_TOLERANCE", -1)
    farm.configure("north")
    farm.shoot("north", BARE)
    cli("backfill", "--local")
    before = in_force(farm)
    outcome = cli(*ADAPT, "--steps", 1, code=1)
    assert "recall" in outcome.out
    assert "was not activated" in outcome.err
    assert in_force(farm) == before


def test_a_model_whose_file_name_is_not_utf8_is_stored(farm, cli):
    farm.configure("north")
    (farm.folder / "caf\udce9.safetensors").write_bytes(named_weights("otsu"))
    cli("models", "--add", "caf\udce9.safetensors")
    assert r"caf\xe9.safetensors" in cli("models", "--show", "otsu").out
