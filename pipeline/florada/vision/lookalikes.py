"""Telling the things at one site that the network takes for flowers from true ones."""

import torch
from torch import Tensor, nn


class Lookalikes(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, features: int) -> None:
        """A place's `features` are the channels of the network's three deepest levels."""
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.layers = nn.Sequential(nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, 1))

    def forward(self, places: Tensor) -> Tensor:
        """The log-odds that each of these places is no flower."""
        return self.layers((places - self.centre) / self.spread)[:, 0]
