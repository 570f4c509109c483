"""What a large pretrained network sees in the orchards, and the blossom that masks leave out."""

from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from florada.training.pictures import (
    DOUBTFUL,
    FLOWER,
    LESSON_FEATURES,
    LESSON_STRIDE,
    Labelled,
    colours,
    scaled,
)
from florada.vision.arrays import Image, Mask
from florada.vision.binarise import whiteness
from florada.vision.region import resize_mask
from florada.vision.segmenter import working_image

PRETRAINED = "hf-hub:timm/vit_small_patch14_dinov2.lvd142m@4610ca143709d58a633b6397a74412c2c3842454"
PATCH, TILE = 14, 24
"""Pixels along a patch's side, and the most patches along the side of what is seen at once."""

Describer = Callable[[Image], NDArray[np.float32]]
"""From an image to rows x columns x features."""


def dinov2() -> Describer:
    import timm

    model: Any = timm.create_model(PRETRAINED, pretrained=True, dynamic_img_size=True).eval()

    @torch.no_grad()
    def describe_tile(tile: NDArray) -> NDArray:
        batch = torch.from_numpy(tile).permute(2, 0, 1)[None]
        layers = model.forward_intermediates(batch, [7, 11], norm=True, intermediates_only=True)
        return torch.cat(layers, 1)[0].permute(1, 2, 0).numpy()

    def pieces(pixels: NDArray, axis: int) -> list[NDArray]:
        patches = pixels.shape[axis] // PATCH
        cuts = np.linspace(0, patches, -(-patches // TILE) + 1, dtype=int)[1:-1]
        return np.split(pixels, PATCH * cuts, axis)

    def describe(image: Image) -> NDArray[np.float32]:
        size = [side // PATCH * PATCH for side in image.shape[1::-1]]
        pixels = ((cv2.resize(image, size) - [124, 116, 104]) / 58).astype(np.float32)
        rows = [np.hstack([*map(describe_tile, pieces(row, 1))]) for row in pieces(pixels, 0)]
        return np.vstack(rows)

    return describe


def lessons(photos: Sequence[tuple[Image, Mask]], describe: Describer) -> list[NDArray[np.float32]]:
    """The main components of each photo's features, with the blossom counted several times."""
    features, sample = [], []
    for image, flowers in photos:
        rows, columns = (round(side / LESSON_STRIDE) for side in working_image(image).shape[:2])
        size = columns * PATCH, rows * PATCH
        patches = describe(np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA)))
        features.append(patches)
        sample += [*patches[::3, ::3], patches[resize_mask(flowers, rows, columns)]]
    main = make_pipeline(StandardScaler(), PCA(LESSON_FEATURES, random_state=0))
    spread = main.fit_transform(np.vstack(sample)).std(axis=0).mean()
    return [
        main.transform(np.concatenate(each)).reshape(*each.shape[:2], -1) / spread
        for each in features
    ]


def doubt_unmarked_blossom(orchards: Sequence[Labelled], describe: Describer) -> None:
    """Label as doubtful the pale pixels, away from any mask, that look like the marked blossom.

    Stones, tags and sky between twigs stay background: they are the best examples of it.
    """
    # Reduced copies show the classifier what blossom looks like from further away.
    pictures = [*orchards, *(scaled(each, 0.45) for each in orchards)]
    features = [describe(colours(each)) for each in pictures]
    classifier = _classifier(pictures, features)
    for pixels, patches in zip(orchards, features, strict=False):
        odds = classifier.decision_function(patches.reshape(-1, patches.shape[2]))
        likely = cv2.resize(odds.reshape(patches.shape[:2]), pixels.shape[1::-1]) > -0.5
        relief = cv2.morphologyEx(whiteness(colours(pixels)), cv2.MORPH_TOPHAT, np.ones((41, 41)))
        pale = cv2.dilate(relief, np.ones((3, 3))) > 70
        unmarked = cv2.dilate(pixels[..., 3], np.ones((25, 25))) == 0
        pixels[likely & pale & unmarked, 3] = DOUBTFUL


def _classifier(pictures: list[Labelled], features: list[NDArray]) -> LogisticRegression:
    """Linear and strongly regularised, so that it cannot learn which trees were left unmarked."""
    flowers: list[NDArray] = []
    background: list[NDArray] = []
    for pixels, patches in zip(pictures, features, strict=True):
        share = cv2.resize(pixels[..., 3], patches.shape[1::-1], interpolation=cv2.INTER_AREA)
        flowers.extend(patches[share > 0.3 * FLOWER])
        background.extend(patches[cv2.dilate(share, np.ones((3, 3))) == 0][::4])
    answers = [True] * len(flowers) + [False] * len(background)
    classifier = LogisticRegression(C=0.0005, class_weight="balanced", max_iter=200)
    return classifier.fit(np.array(flowers + background), answers)
