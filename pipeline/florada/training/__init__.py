"""Data sets, training, adaptation and scores."""

import os

# Left to spin, PyTorch's threads take many times as long once another program is using a core.
# OpenMP reads this when torch is first imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
