"""The paper's network: VGG-16, which gives one class to each window that it slides over."""

import numpy as np
import safetensors.torch
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from torch import Tensor, nn
from torchvision.models import vgg

from florada.errors import FloradaError
from florada.vision.arrays import Image, Mask
from florada.vision.cores import cores
from florada.vision.otsu import OtsuSegmenter
from florada.vision.segmenter import working_image

WINDOW = 31
GROUP_ENDS = (0, 5, 10, 17, 24, 31)
"""How many layers of `features` the first 0 to 5 convolution groups take, with their poolings."""

BATCH = {"cpu": 128, "cuda": 2048}
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Windows = NDArray[np.uint8]
"""Count x 31 x 31 x 3."""


def window_network(width: int = 64) -> vgg.VGG:
    """Torchvision's VGG-16 with two outputs and no weights yet. Its own `width` is 64 channels.

    Poolings round up, which takes a window through 16, 8, 4 and 2 pixels to one.
    """
    plan = [layer if layer == "M" else int(layer) * width // 64 for layer in vgg.cfgs["D"]]
    with torch.device("meta"):
        network = vgg.VGG(vgg.make_layers(plan), init_weights=False)
        network.avgpool = nn.Identity()
        network.classifier[0] = nn.Linear(8 * width, 64 * width)
        network.classifier[3] = nn.Linear(64 * width, 64 * width)
        network.classifier[6] = nn.Linear(64 * width, 2)
    for end in GROUP_ENDS[1:]:
        network.features[end - 1].ceil_mode = True
    return network.to_empty(device="cpu").to(memory_format=torch.channels_last).eval()


def to_weights(network: vgg.VGG) -> bytes:
    tensors = network.state_dict().items()
    return safetensors.torch.save({name: tensor.contiguous().cpu() for name, tensor in tensors})


def from_weights(weights: bytes) -> vgg.VGG:
    tensors = safetensors.torch.load(weights)
    network = window_network(len(tensors["features.0.bias"]))
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise ValueError("these are not the layers of a VGG-16") from error
    if not all(tensor.sum().isfinite() for tensor in tensors.values()):
        raise ValueError("the weights are not all finite")
    return network


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def normalised(windows: Windows, device: torch.device) -> Tensor:
    pixels = torch.tensor(windows, device=device) / 255
    mean, spread = pixels.new_tensor(IMAGENET_MEAN), pixels.new_tensor(IMAGENET_SPREAD)
    return ((pixels - mean) / spread).permute(0, 3, 1, 2)


def every_window(image: Image, margin: int = 0) -> NDArray[np.uint8]:
    """A view whose [row, column] is the window round that pixel, up to `margin` past the end."""
    sides = (WINDOW // 2, WINDOW // 2 + margin)
    mirrored = np.pad(image, [sides, sides, (0, 0)], mode="reflect")
    return sliding_window_view(mirrored, (WINDOW, WINDOW, 3))[:, :, 0]


class WindowSegmenter:
    """Each window decides the square block at its centre, whose side is the stride.

    With an `outliner` this is Bin+CNN, and blocks that it leaves dark never reach the network.
    """

    def __init__(
        self, network: vgg.VGG, stride: int, threshold: float, outliner: OtsuSegmenter | None
    ) -> None:
        if not 1 <= stride <= WINDOW:
            raise FloradaError(f"the stride is {stride}: give 1 to {WINDOW} pixels")
        self.network, self.stride, self.threshold = network, stride, threshold
        self.outliner = outliner
        self.threads = cores() if device_of(network).type == "cpu" else 2

    def segment(self, image: Image, flower_size: float | None = None) -> Mask:
        torch.set_num_threads(1)
        wanted = self.outliner.segment(image) if self.outliner else np.ones(image.shape[:2], bool)
        return (self.odds(image, wanted, flower_size) > self.threshold) & wanted

    @torch.inference_mode()
    def odds(
        self, image: Image, wanted: Mask, flower_size: float | None = None
    ) -> NDArray[np.float32]:
        """The log-odds of each pixel's block; minus infinity in blocks with no wanted pixel."""
        scaled, stride, device = (
            working_image(image, flower_size),
            self.stride,
            device_of(self.network),
        )
        windows = every_window(scaled, stride)[stride // 2 :: stride, stride // 2 :: stride]
        block_row, block_column = (
            np.arange(image.shape[axis]) * scaled.shape[axis] // image.shape[axis] // stride
            for axis in (0, 1)
        )
        needed = np.zeros(windows.shape[:2], bool)
        for row, pixels in zip(block_row, wanted, strict=True):
            needed[row, block_column[pixels]] = True
        odds = np.full(needed.shape, -np.inf, np.float32)
        blocks, batch = np.argwhere(needed), BATCH[device.type]
        for start in range(0, len(blocks), batch):
            where = tuple(blocks[start : start + batch].T)
            outputs = self.network(normalised(windows[where], device))
            odds[where] = (outputs[:, 1] - outputs[:, 0]).cpu().numpy()
        return odds[block_row][:, block_column]

    @torch.inference_mode()
    def feature_maps(self, image: Image) -> NDArray[np.float32]:
        """What the third convolution group makes of an image: channels x height/4 x width/4."""
        pixels = normalised(image[None], device_of(self.network))
        return np.asarray(self.network.features[: GROUP_ENDS[3] - 1](pixels)[0].cpu())
