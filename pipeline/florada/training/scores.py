"""Pixel scores of a mask against the truth."""

from dataclasses import dataclass

import numpy as np

from florada.vision.arrays import Mask


@dataclass(frozen=True)
class Scores:
    """Counts of pixels. Add them to pool photos; a score with nothing to count is NaN."""

    found: int = 0
    false: int = 0
    missed: int = 0

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(
            self.found + other.found, self.false + other.false, self.missed + other.missed
        )

    @property
    def precision(self) -> float:
        return self._found_against(self.false)

    @property
    def recall(self) -> float:
        return self._found_against(self.missed)

    @property
    def f1(self) -> float:
        return self._found_against((self.false + self.missed) / 2)

    @property
    def iou(self) -> float:
        return self._found_against(self.false + self.missed)

    def _found_against(self, errors: float) -> float:
        total = self.found + errors
        return self.found / total if total else float("nan")


def score(mask: Mask, truth: Mask) -> Scores:
    found = int(np.count_nonzero(mask & truth))
    return Scores(found, int(np.count_nonzero(mask)) - found, int(np.count_nonzero(truth)) - found)
