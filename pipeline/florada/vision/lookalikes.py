"""A memory of the things at one site that the network takes for flowers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

FEATURES = 200
"""The numbers that describe a place: the channels of the network's three deepest levels."""


class Lookalikes(nn.Module):
    """Each key is a remembered place's direction, divided by the cosine that counts as a match."""

    centre: Tensor
    whitening: Tensor
    keys: Tensor

    def __init__(self, count: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(FEATURES))
        self.register_buffer("whitening", torch.eye(FEATURES))
        self.register_buffer("keys", torch.zeros(count, FEATURES))

    def directions(self, places: Tensor) -> Tensor:
        """Whitened, so that what all pale things share weighs no more than what sets them apart."""
        return functional.normalize((places - self.centre) @ self.whitening)

    def forward(self, places: Tensor) -> Tensor:
        """Which of these places are remembered."""
        parts = places.split(4096)
        return torch.cat([(self.directions(part) @ self.keys.T > 1).any(1) for part in parts])
