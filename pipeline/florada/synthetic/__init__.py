"""Rendered coffee, for training, the demo, tests and benchmarks."""
