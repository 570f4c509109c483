"""Find the frames that crashed as quickly as the damaged ones."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("""
        DROP INDEX measurements_damaged;
        CREATE INDEX measurements_rejected ON measurements (frame_id)
            WHERE quality IN ('damaged', 'crashed')
    """)
