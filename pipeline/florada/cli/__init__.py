"""The `florada` command."""
