"""Data sets, training, adaptation and scores."""
