"""Tiny labelled sets of rendered frames, and a VGG narrow enough to train in seconds."""

from datetime import datetime
from functools import cache

import numpy as np
import torch

from florada.synthetic.season import PEAKS
from florada.vision import vgg
from florada.vision.methods import annotated
from florada.vision.region import encode_mask
from tests.farm import encode, scene

FLOWER_SIZE = 15
LEFT, RIGHT = np.s_[90:270, :320], np.s_[90:270, 320:]


@cache
def frame(day):
    return scene().frame(datetime(day.year, day.month, day.day, 11))


def write_set(folder, days, part):
    for name in ("images", "masks"):
        (folder / name).mkdir(parents=True)
    for day in days:
        image, truth = frame(day)
        (folder / f"images/{day}.png").write_bytes(encode(image[part], ".png"))
        (folder / f"masks/{day}.png").write_bytes(encode_mask(truth[part]))
    return folder


def training_set(folder):
    """Four days in flower and one bare."""
    return write_set(folder, [*PEAKS[:4], PEAKS[0].replace(day=15)], LEFT)


def unseen_set(folder):
    """Other bushes, on other days."""
    return write_set(folder, [PEAKS[1].replace(day=26), PEAKS[2].replace(day=12)], RIGHT)


@cache
def narrow_vgg():
    """An eighth of VGG-16's width, with He's random weights: it has learnt nothing."""
    torch.manual_seed(0)
    network = vgg.window_network(8)
    for parameter in network.parameters():
        start = torch.nn.init.kaiming_normal_ if parameter.dim() > 1 else torch.nn.init.zeros_
        start(parameter)
    return annotated(vgg.to_weights(network), method="paper-cnn", stride=31, threshold=0)
