"""Florada finds coffee flowerings in the frames of fixed cameras."""
