"""Work in Python on every core."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import cv2
from torch.utils.data import DataLoader

from florada.vision.cores import cores

Item = TypeVar("Item")
Result = TypeVar("Result")


def forked(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The results in order, from processes that share this one's memory."""
    cv2.setNumThreads(1)
    loader: Any = DataLoader
    yield from loader(
        items,
        batch_size=None,
        collate_fn=work,
        num_workers=cores(),
        multiprocessing_context="fork",
    )
