"""The flower network, and its weights as safetensors bytes."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from florada.errors import FloradaError
from florada.vision.arrays import Image
from florada.vision.binarise import CELL, LIKELY
from florada.vision.lookalikes import Lookalikes

ARCHITECTURE = "florada-bin-cnn-1"
WIDTHS = 48, 80, 128
"""Channels at every 8th, 16th and 32nd pixel."""


class Layer(nn.Module):
    """A convolution, batch normalisation while training from scratch, and a ReLU."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2)
        self.normalisation: nn.Module = nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        return self.normalisation(self.convolution(features)).relu_()


class FlowerNet(nn.Module):
    """A small U-Net of dense 3x3 convolutions, which are what a CPU runs fastest."""

    def __init__(self, widths: Sequence[int] = WIDTHS) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.down = nn.ModuleList(
            [
                Layer(3, 32, kernel=6, stride=CELL),
                nn.Sequential(Layer(32, fine, stride=2), Layer(fine, fine)),
                nn.Sequential(Layer(fine, middle, stride=2), Layer(middle, middle)),
                nn.Sequential(
                    Layer(middle, coarse, stride=2), Layer(coarse, coarse), Layer(coarse, coarse)
                ),
            ]
        )
        self.detail = Layer(32, 16, kernel=1)
        self.up = nn.ModuleList(
            [
                Layer(coarse, middle, kernel=1),
                nn.Sequential(Layer(middle, middle), Layer(middle, fine, kernel=1)),
                nn.Sequential(Layer(fine, 32), Layer(32, 16, kernel=1)),
            ]
        )
        self.head = nn.Sequential(Layer(16, 16), nn.Conv2d(16, 2, 1))
        self.lookalikes = nn.ModuleList()
        """One classifier for each time that the model was adapted."""
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """For each cell: the log-odds of a flower, and the whiteness (0 to 1) at its outline.

        `images` is batch x height x width x 3 bytes, with sides that are multiples of `CELL`.
        """
        levels = self.levels(images)
        return self.answer(levels, self.decoded(levels))

    def levels(self, images: Tensor) -> list[Tensor]:
        """Features at every 4th, 8th, 16th and 32nd pixel."""
        features = images.permute(0, 3, 1, 2).to(next(self.parameters()).dtype).sub_(110).div_(64)
        levels = []
        for stage in self.down:
            features = stage(features)
            levels.append(features)
        return levels

    def decoded(self, levels: list[Tensor]) -> list[Tensor]:
        """The same levels, each with what the coarser ones know added to it."""
        known = levels[3:]
        for stage, level in zip(
            self.up, [levels[2], levels[1], self.detail(levels[0])], strict=True
        ):
            known.insert(0, functional.interpolate(stage(known[0]), level.shape[2:]).add_(level))
        return known

    def answer(self, levels: list[Tensor], decoded: list[Tensor]) -> tuple[Tensor, Tensor]:
        odds, threshold = self.head(decoded[0]).float().unbind(1)
        if self.lookalikes:
            odds = odds.masked_fill(self._screened_out(levels, odds), LIKELY - 1)
        return odds, 0.4 + 0.1 * threshold

    @torch.no_grad()
    def _screened_out(self, levels: list[Tensor], odds: Tensor) -> Tensor:
        """Each likely place is judged together with those next to it."""
        likely = place_peaks(odds) > LIKELY
        places, votes = describe_places(levels, likely), odds.new_zeros(likely.shape)
        votes[likely] = torch.stack([each(places) for each in self.lookalikes]).amax(0).float()
        false = likely & (functional.avg_pool2d(votes, 3, 1, 1) > 0)
        cells = false.repeat_interleave(2, 1).repeat_interleave(2, 2)
        return cells[:, : odds.shape[1], : odds.shape[2]]

    @torch.inference_mode()
    def maps(self, image: Image) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The same for one image, from and to NumPy."""
        odds, threshold = self(torch.from_numpy(np.require(image, requirements=["C", "W"]))[None])
        return odds[0].numpy(), threshold[0].numpy()

    def add_normalisation(self) -> None:
        for layer in self._layers():
            layer.normalisation = nn.BatchNorm2d(layer.convolution.out_channels)

    def folded(self) -> "FlowerNet":
        """A copy with each normalisation merged into its convolution: the same, for less work."""
        network = copy.deepcopy(self).eval()
        for layer in network._layers():
            if isinstance(layer.normalisation, nn.BatchNorm2d):
                layer.convolution = fuse_conv_bn_eval(layer.convolution, layer.normalisation)
                layer.normalisation = nn.Identity()
        return network

    def _layers(self) -> list[Layer]:
        return [module for module in self.modules() if isinstance(module, Layer)]


def place_peaks(cells: Tensor) -> Tensor:
    """The highest value in each place, which is a square of two by two cells."""
    return functional.max_pool2d(cells, 2, ceil_mode=True)


def describe_places(levels: list[Tensor], chosen: Tensor) -> Tensor:
    """A row of features for each of the places that a mask has chosen."""
    _, height, width = chosen.shape
    enlarged = [
        functional.interpolate(levels[depth], scale_factor=2 ** (depth - 1), mode="bilinear")
        for depth in (1, 2, 3)
    ]
    return torch.cat([each.permute(0, 2, 3, 1)[:, :height, :width][chosen] for each in enlarged], 1)


def to_weights(network: FlowerNet, notes: Mapping[str, str]) -> bytes:
    """A safetensors file, whose metadata holds the architecture's name and `notes`."""
    tensors = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    return safetensors.torch.save(tensors, {**notes, "architecture": ARCHITECTURE})


def from_weights(weights: bytes) -> FlowerNet:
    try:
        tensors = safetensors.torch.load(weights)
        widths = [len(tensors[f"down.{level}.0.convolution.bias"]) for level in (1, 2, 3)]
        network = FlowerNet(widths).eval()
        while f"lookalikes.{len(network.lookalikes)}.centre" in tensors:
            network.lookalikes.append(Lookalikes(sum(widths)))
        network.load_state_dict(tensors)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise FloradaError(
            f"This is not a {ARCHITECTURE} model: give a .safetensors file that Florada wrote."
        ) from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise FloradaError("This model's weights are not all finite numbers: use another model.")
    return network
