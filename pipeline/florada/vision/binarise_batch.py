"""`binarise` for a batch of tensors: far faster on a GPU, and far slower on a CPU."""

import torch
from torch import Tensor
from torch.nn import functional

from florada.vision.binarise import ALLOWANCE, LIKELY, SURE, grain


def binarise_batch(images: Tensor, odds: Tensor, threshold: Tensor) -> Tensor:
    red, green, blue = images.unbind(3)
    white = red.minimum(green).minimum(blue).half()
    if (side := grain(images.shape[2], odds.shape[2])) > 1:
        white = functional.avg_pool2d(white, side, 1, side // 2, count_include_pad=False).round()
    likely = odds > LIKELY
    odds = torch.where(likely & ~_joined(odds > SURE, likely), -1, odds - LIKELY)

    def enlarged(levels: Tensor) -> Tensor:
        levels = levels.round().clip(0, 255).half()[:, None]
        return functional.interpolate(levels, white.shape[1:], mode="bilinear")[:, 0].round_()

    mask = (white > enlarged(255 * (threshold - ALLOWANCE))) & (enlarged(128 + 16 * odds) > 128)
    return ~_dilated(~_dilated(mask))


def _joined(seeds: Tensor, allowed: Tensor) -> Tensor:
    """The allowed cells that a path of allowed cells joins to a seed."""
    grown, within = seeds.half(), allowed.half()
    while True:
        # Each comparison waits for the device, so there are few.
        for _ in range(8):
            before, grown = grown, functional.max_pool2d(grown, 3, 1, 1).mul_(within)
        if grown.equal(before):
            return grown.bool()


def _dilated(mask: Tensor) -> Tensor:
    padded = functional.pad(mask, (1, 1, 1, 1))
    rows = padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]
    return rows[..., :-2] | rows[..., 1:-1] | rows[..., 2:]
