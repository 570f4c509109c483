"""Migrations, views and example queries."""
