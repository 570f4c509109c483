"""Have every stored day summarised again, which classes its light by its camera's own standard."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("INSERT INTO stale_days SELECT camera_id, local_date FROM days")
