"""The loss, the optimiser, the search for false flowers, and the choice of sensitivity."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from florada.training.pictures import BACKGROUND, FLOWER, Labelled, Picture, colours
from florada.training.scores import Scores, score
from florada.vision.arrays import Image, Mask
from florada.vision.binarise import binarise
from florada.vision.network import CELL, FlowerNet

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
    where = near.flatten().nonzero()[:, 0]
    enlarged = functional.interpolate(threshold[None], scale_factor=CELL, mode="bilinear")
    margin = images.view(-1, 3)[where].amin(1) / 255 - enlarged.flatten().index_select(0, where)
    outlining = functional.binary_cross_entropy_with_logits(
        SHARPNESS * margin, labels.flatten()[where], reduction="sum"
    )
    return finding + 0.8 * outlining / labels.numel()


def overlap(odds: Tensor, threshold: Tensor, images: Tensor, labels: Tensor) -> Tensor:
    """The batch's pooled IoU, with a soft binarisation, and without the doubtful pixels."""
    odds, threshold = functional.interpolate(
        torch.stack([odds, threshold]), scale_factor=CELL, mode="bilinear"
    )
    mask = odds.sigmoid() * (1.5 * SHARPNESS * (images.amin(3) / 255 - threshold)).sigmoid()
    both, certain = mask * labels, (2 * labels - 1).abs()
    return (certain * both).sum() / ((certain * (mask + labels - both)).sum() + 1)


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
    flower_free: Iterable[tuple[Image, float]] = (),
) -> None:
    """Scale and shift all the network's log-odds, to give these photos the best IoU.

    A choice that marks more of a flower-free image than its share comes after all that do not.
    """
    totals = dict.fromkeys(product(gains, shifts), Scores())

    def masks(image: Image) -> Iterator[tuple[tuple[float, float], Mask]]:
        odds, threshold = network.maps(image)
        for gain, shift in totals:
            yield (gain, shift), binarise(image, gain * odds + shift, threshold)

    for image, truth in photos:
        for choice, mask in masks(image):
            totals[choice] += score(mask, truth)
    unsafe: set[tuple[float, float]] = set()
    for image, share in flower_free:
        unsafe.update(choice for choice, mask in masks(image) if mask.mean() > share)
    gain, shift = max(
        totals, key=lambda each: (each not in unsafe, np.nan_to_num(totals[each].iou))
    )
    with torch.no_grad():
        network.get_parameter("head.1.weight")[0].mul_(gain)
        network.get_parameter("head.1.bias")[0].mul_(gain).add_(shift)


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
