"""Each method, trained and scored through the commands, with no workspace."""

import csv

import numpy as np
import PIL.Image
import pytest
import torch
from sklearn import metrics

from florada.errors import FloradaError
from florada.training.epochs import Epoch, drops
from florada.training.evaluation import Result, pool, table
from florada.training.paper_cnn import starting_network
from florada.training.recipe import Recipe
from florada.training.rendered import bare_season
from florada.training.scores import score
from florada.training.train import train
from florada.vision.devices import CpuSegmenter
from florada.vision.network import from_weights, to_weights
from florada.vision.segmenter import BUNDLED, metadata
from tests.labelled import FLOWER_SIZE, narrow_vgg, training_set, unseen_set


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    training_set(tmp_path / "train")
    unseen_set(tmp_path / "test")
    (tmp_path / "narrow.safetensors").write_bytes(narrow_vgg())
    return tmp_path


@pytest.fixture
def learn(cli):
    return lambda method, *words: cli(
        "train", "train", "--method", method, "--flower-size", FLOWER_SIZE, *words
    )


@pytest.fixture
def ious(cli):
    def evaluate(*names):
        words = [word for name in names for word in ("--model", name)]
        out = cli("evaluate", "test", "--csv", "--flower-size", FLOWER_SIZE, *words).out
        assert out.startswith("model,precision,recall,f1,iou")
        return [float(row["iou"]) for row in csv.DictReader(out.splitlines())]

    return evaluate


def test_otsu_learns_its_channel_and_spmg_beats_it(learn, ious):
    learn("otsu")
    learn("spmg", "--samples", 3000)
    grey, tuned, spmg = ious("otsu", "otsu.safetensors", "spmg.safetensors")
    assert grey < tuned
    assert spmg > max(0.4, tuned)


def test_the_papers_network_learns_with_and_without_binarisation(learn, ious, folder):
    learn("paper-cnn", "--start", "narrow.safetensors", "--epochs", 6, "--stride", 20)
    learn("paper-bin-cnn", "--start", "paper-cnn.safetensors", "--epochs", 0, "--stride", 20)
    start, cnn, binarised = ious(
        "narrow.safetensors", "paper-cnn.safetensors", "paper-bin-cnn.safetensors"
    )
    assert min(cnn, binarised) > 0.15 > 3 * start
    curves = list(csv.DictReader((folder / "paper-cnn.curves.csv").read_text().splitlines()))
    assert float(curves[-1]["loss"]) < float(curves[0]["loss"]) / 2
    assert float(curves[0]["rate"]) == 0.01
    assert PIL.Image.open(folder / "paper-cnn.curves.png").width == 900


def test_the_whole_vgg_learns_from_its_pretrained_start(folder):
    recipe = Recipe(epochs=3, frozen=5, samples=400, flower_size=FLOWER_SIZE)
    try:
        trained = train(
            folder / "train", "paper-bin-cnn", folder / "a.safetensors", recipe, lambda *_: None
        )
    except FloradaError as error:
        if not isinstance(error.__cause__, OSError):
            raise
        pytest.skip(str(error))
    assert trained.scores[0]["iou"] > 0.25


def test_the_gaussian_start_is_the_papers_and_passes_no_signal():
    torch.manual_seed(0)
    network = starting_network("gaussian").requires_grad_(False)
    assert network.features[10].weight.std() == pytest.approx(0.01, rel=0.02)
    assert not network.features[10].bias.any()
    assert network(torch.randn(4, 3, 31, 31)).abs().max() < 1e-5


def test_fine_tuning_mends_a_model_that_misses_flowers(learn, ious, folder):
    timid = from_weights(BUNDLED.read_bytes())
    timid.head[-1].bias.data[0] -= 6
    (folder / "timid.safetensors").write_bytes(to_weights(timid, {}))
    outcome = learn("bin-cnn", "--start", "timid.safetensors", "--epochs", 1)
    before, after = ious("timid.safetensors", "bin-cnn.safetensors")
    assert after > max(0.6, before + 0.1)
    assert "before training" in outcome.out
    tuned = CpuSegmenter(from_weights((folder / "bin-cnn.safetensors").read_bytes()))
    assert max(tuned.segment(frame).mean() for frame in bare_season()) <= 0.001
    assert metadata((folder / "bin-cnn.safetensors").read_bytes())["held_out"].startswith("by day")


def test_an_interrupted_run_ends_with_the_same_file_as_an_unbroken_one(folder):
    recipe = Recipe(narrow_vgg(), epochs=3, samples=300, device="cpu")
    begun = []

    def run(name, stop_at=None):
        def watch(stage, done, total):
            if stage == "Epochs" and done < total:
                if done == stop_at:
                    raise KeyboardInterrupt
                begun.append(done)

        return train(folder / "train", "paper-cnn", folder / f"{name}.safetensors", recipe, watch)

    with pytest.raises(KeyboardInterrupt):
        run("broken", stop_at=2)
    assert run("broken").weights == run("whole").weights
    assert begun == [0, 1, 2] * 2
    assert not list(folder.glob("*.unfinished"))


def test_the_rate_drops_when_the_held_out_figures_level_off():
    figures = [(0.5, 0.2), (0.4, 0.2), (0.41, 0.1), (0.399, 0.1), (0.3, 0.1), (0.35, 0.12)]
    curves = [Epoch(0, 0, 0, *each) for each in figures]
    assert [drops(curves[:n]) for n in range(7)] == [0, 0, 0, 0, 1, 1, 2]


def test_faults_are_named_before_training_starts(cli, folder):
    outcome = cli("train", "train", "--method", "spmg", "--start", "narrow.safetensors", code=1)
    assert "--start" in outcome.err
    (folder / "train/masks/2017-03-25.png").unlink()
    assert "2017-03-25.png: it has no mask" in cli("train", "train", code=1).err
    assert not list(folder.glob("bin-cnn*"))


def result(mask, truth, depression=None):
    return Result("m", "i", depression, None, score(mask, truth), truth.size, 0)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.02, 0.3), (0, 0.1), (0.1, 0), (0, 0)])
def test_pooled_scores_agree_with_scikit_learn(shares):
    rng = np.random.default_rng(0)
    masks, truths = (rng.random((3, 20, 30)) < share for share in shares)
    pooled = pool(list(map(result, masks, truths)))
    for name, theirs in [
        ("precision", metrics.precision_score),
        ("recall", metrics.recall_score),
        ("f1", metrics.f1_score),
        ("iou", metrics.jaccard_score),
    ]:
        assert pooled[name] == pytest.approx(theirs(truths.ravel(), masks.ravel(), zero_division=1))
    errors = np.abs(masks.mean(axis=(1, 2)) - truths.mean(axis=(1, 2)))
    assert pooled["coverage_error"] == pytest.approx(errors.mean())


def test_a_table_has_a_row_for_each_angle_and_one_for_the_unknown():
    full, half = np.ones((2, 2), bool), np.eye(2, dtype=bool)
    results = [result(half, full), result(full, full, 52.5), result(half, full, 52.5)]
    rows = table(results, ["depression"])
    assert [(row["depression"], row["iou"]) for row in rows] == [(52.5, 0.75), (None, 0.5)]


def test_evaluate_writes_tables_pictures_and_feature_maps(cli, folder):
    (folder / "test/frames.csv").write_text("file,depression\n2017-03-26.png,27.5\n")
    models = ["--model", "bin-cnn", "--model", "narrow.safetensors"]
    out = cli("evaluate", "test", *models, "--by", "image", "--out", "seen", "--feature-maps").out
    assert out.count("2017-03-26.png") == 2
    text = (folder / "seen/by-depression-and-lighting.csv").read_text()
    rows = list(csv.DictReader(text.splitlines()))
    assert [row["depression"] for row in rows] == ["27.5", "27.5", "", ""]
    assert {row["lighting"] for row in rows} <= {"soft", "intense"}
    for kind in ("pictures", "feature-maps"):
        assert np.std(PIL.Image.open(folder / f"seen/{kind}/2017-04-12.png.png")) > 20
    assert "--out" in cli("evaluate", "test", "--feature-maps", code=1).err
