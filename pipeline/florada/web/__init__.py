"""The Flowering page and the report."""
