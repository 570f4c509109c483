"""Ingest, measure and summarise: where cameras, vision, phenology and storage meet."""
