"""The loss, the optimiser, the search for false flowers, and the choice of sensitivity."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from florada.training.pictures import (
    BACKGROUND,
    FLOWER,
    LESSON_FEATURES,
    Labelled,
    Picture,
    colours,
)
from florada.training.scores import Scores, score
from florada.vision.arrays import Image, Mask
from florada.vision.binarise import CELL, binarise
from florada.vision.network import FlowerNet

SHARPNESS = 16
"""Log-odds for each unit of whiteness above the threshold: a soft binarisation, to train by."""


def stack(crops: Sequence[Labelled]) -> tuple[Tensor, Tensor]:
    """Images, as the network takes them, and labels from 0 to 1."""
    images = np.stack([colours(crop) for crop in crops])
    labels = np.stack([crop[..., 3] for crop in crops])
    return torch.from_numpy(images), torch.from_numpy(labels) / FLOWER


def loss(odds: Tensor, threshold: Tensor, images: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy of finding flowers, cell by cell, and of outlining them, pixel by pixel."""
    flower = (labels > 0.55).float()
    found = functional.avg_pool2d(flower, CELL) > 0.2
    certain = found | (functional.avg_pool2d(labels, CELL) < 0.05)
    finding = functional.binary_cross_entropy_with_logits(odds, found.float(), certain.float())

    near = functional.max_pool2d(found.float(), 3, 1, 1) > 0
    near = near.repeat_interleave(CELL, 1).repeat_interleave(CELL, 2)
    outlining = functional.binary_cross_entropy_with_logits(
        _whiter(images, threshold), labels, near.float()
    )
    return finding + 0.8 * outlining


def overlap(odds: Tensor, threshold: Tensor, images: Tensor, labels: Tensor) -> Tensor:
    """The batch's pooled IoU, with a soft binarisation, and without the doubtful pixels."""
    mask = _enlarged(odds).sigmoid() * (1.5 * _whiter(images, threshold)).sigmoid()
    both, certain = mask * labels, (2 * labels - 1).abs()
    return (certain * both).sum() / ((certain * (mask + labels - both)).sum() + 1)


def _whiter(images: Tensor, threshold: Tensor) -> Tensor:
    """The log-odds that each pixel is above its threshold."""
    red, green, blue = images.unbind(3)
    return SHARPNESS * (red.minimum(green).minimum(blue) / 255 - _enlarged(threshold))


def _enlarged(cells: Tensor) -> Tensor:
    return functional.interpolate(cells[:, None], scale_factor=CELL, mode="bilinear")[:, 0]


class Imitation(nn.Module):
    """The error of reading the teacher's lessons from the network's features.

    A lesson says far more about each place than a mask does, so a few photos are harder to learn
    by heart. The readers are linear and start from nothing, so they need no checkpoint.
    """

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.fine, self.middle = (nn.Conv2d(width, LESSON_FEATURES, 1) for width in widths[:2])
        for each in self.parameters():
            nn.init.zeros_(each)

    def forward(self, decoded: list[Tensor], lessons: Tensor) -> Tensor:
        fine, middle = (level[: len(lessons)] for level in decoded[1:3])
        coarser = functional.interpolate(self.middle(middle), fine.shape[2:], mode="bilinear")
        return functional.mse_loss(self.fine(fine) + coarser, lessons.permute(0, 3, 1, 2))


def mark_false_flowers(network: FlowerNet, pictures: Iterable[Picture], most: int = 24) -> None:
    """Move each picture's spots to the background that looks most like flowers to the network."""
    for picture in pictures:
        height, width = (side // CELL * CELL for side in picture.pixels.shape[:2])
        odds, _ = network.maps(colours(picture.pixels[:height, :width]))
        peaks = (odds > -2) & (odds == cv2.dilate(odds, np.ones((7, 7), np.uint8)))
        peaks &= picture.pixels[2:height:CELL, 2:width:CELL, 3] == BACKGROUND
        worst = np.argsort(-odds[peaks])[:most]
        picture.spots = np.argwhere(peaks)[worst, ::-1] * CELL


def calibrate(
    network: FlowerNet,
    photos: Iterable[tuple[Image, Mask]],
    shifts: Sequence[float],
    gains: Sequence[float] = (1,),
    flower_free: Iterable[tuple[Sequence[Image], float, float]] = (),
) -> tuple[float, float]:
    """Scale and shift all the network's log-odds, to give these photos the best IoU.

    Each set of flower-free images comes with the most that may be marked of any one, and on
    average. Keeping to those limits, or else coming closest, counts before IoU. Returns the best
    choice's merit, which sorts in that order.
    """
    totals = dict.fromkeys(product(gains, shifts), Scores())

    def masks(image: Image) -> Iterator[tuple[tuple[float, float], Mask]]:
        odds, threshold = network.maps(image)
        for gain, shift in totals:
            yield (gain, shift), binarise(image, gain * odds + shift, threshold)

    for image, truth in photos:
        for choice, mask in masks(image):
            totals[choice] += score(mask, truth)
    excess = np.zeros(len(totals))
    for images, worst, mean in flower_free:
        shares = np.array([[mask.mean() for _, mask in masks(image)] for image in images])
        excess += (shares.max(0) - worst).clip(0) + (shares.mean(0) - mean).clip(0)
    ious = np.nan_to_num([each.iou for each in totals.values()])
    merits = dict(zip(totals, zip(-excess, ious, strict=True), strict=True))
    gain, shift = max(merits, key=merits.__getitem__)
    with torch.no_grad():
        network.get_parameter("head.1.weight")[0].mul_(gain)
        network.get_parameter("head.1.bias")[0].mul_(gain).add_(shift)
    return merits[gain, shift]


def split_parameters(network: FlowerNet) -> tuple[list[Tensor], list[Tensor]]:
    """The hidden layers' kernels, which suit Muon, and all the rest."""
    kernels: list[Tensor] = []
    others: list[Tensor] = []
    for each in network.parameters():
        (kernels if each.dim() == 4 and len(each) > 2 else others).append(each)
    return kernels, others


class Muon(torch.optim.Optimizer):
    """Momentum whose step is made orthogonal (Jordan et al. 2024), for convolution kernels.

    PyTorch's own takes only matrices, and works in bfloat16, which most CPUs emulate slowly.
    """

    def __init__(self, kernels: Iterable[Tensor], lr: float, decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
                momentum.lerp_(kernel.grad, 0.07)
                step = kernel.grad.lerp(momentum, 0.93).flatten(1)
                step /= step.norm() + 1e-9
                for _ in range(5):
                    gram = step @ step.T
                    step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
                kernel.mul_(1 - group["lr"] * group["decay"])
                kernel.sub_(step.view(kernel.shape), alpha=group["lr"])
