"""Alembic's entry point. `florada.storage.database.migrate` supplies the connection."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table_schema="internal"
)
context.run_migrations()
