"""The two kinds of array that pass between modules."""

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""Height x width x 3, in RGB order, upright."""

Mask = NDArray[np.bool_]
"""Height x width."""
