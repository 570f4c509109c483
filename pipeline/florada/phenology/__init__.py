"""Coverage series in, flowering events out."""
