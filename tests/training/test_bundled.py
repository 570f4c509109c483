"""The bundled weights on real photographs, and the recipe that makes them."""

import numpy as np
import pytest
import torch

from florada.synthetic.bush import Parts
from florada.training import bundled, card, rendered
from florada.training.learning import loss, stack
from florada.training.photos import FOLIAGE
from florada.vision.segmenter import BUNDLED, load


def test_the_recipe_learns_and_resumes(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    parts = Parts.draw(rng, 3)
    bushes = list(rendered.bushes(rng, parts))
    clusters = list(rendered.sprigs(rng, parts, flowering=True))
    decoys = [rendered.decoy(rng) for _ in range(12)]
    foliage = [bushes[:1]] * len(FOLIAGE)
    material = bundled.Material(
        bushes[3:], bushes[3:4], foliage, bushes, clusters, clusters, decoys, decoys, decoys
    )
    monkeypatch.setattr(bundled, "BATCH", 4)
    monkeypatch.setattr(bundled, "ROUND", 40)
    network = bundled.train(material, 80, tmp_path)
    images, labels = stack([material.example(rng) for _ in range(16)])
    odds, threshold = network(images)
    assert loss(odds, threshold, images, labels) < 0.9 * loss(0 * odds, threshold, images, labels)
    assert torch.equal(bundled.train(material, 80, tmp_path)(images)[0], odds)
