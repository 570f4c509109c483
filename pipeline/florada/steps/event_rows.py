"""Events as rows, whose ids last while the events grow, move, drop out and come back."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from florada.phenology.events import Estimate, Event, match
from florada.storage.database import insert, run

MOMENTS = ("onset", "peak", "end")
OWNERS = {"events": "camera_id", "site_events": "site_id"}


def replace_events(
    connection: Connection, table: str, owner: int, old: Sequence[Any], new: Sequence[Event]
) -> list[int]:
    """Put a camera's or a site's `new` events in the place of its `old` rows. Returns their ids."""
    scope = {"table": table, "owner": owner}
    earlier = "SELECT * FROM withdrawn_events WHERE (kind, owner_id) = (:table, :owner) ORDER BY id"
    ids: dict[int, int] = {}
    for rows in (old, run(connection, earlier, **scope).mappings().all()):
        unnamed = [at for at in range(len(new)) if at not in ids]
        kept = match(
            [(row["onset_date"], row["end_date"]) for row in rows],
            [(new[at].onset.date, new[at].end.date) for at in unnamed],
        )
        ids |= {
            at: rows[row]["id"] for at, row in zip(unnamed, kept, strict=True) if row is not None
        }
    next_id = "SELECT nextval(pg_get_serial_sequence(:table, 'id'))"
    used = [ids.get(at) or run(connection, next_id, **scope).scalar_one() for at in range(len(new))]
    run(
        connection,
        f"""
        DELETE FROM withdrawn_events WHERE kind = :table AND id = ANY(:used);
        WITH gone AS (DELETE FROM {table} WHERE id = ANY(:gone) RETURNING *)
        INSERT INTO withdrawn_events SELECT :table, :owner, id, onset_date, end_date FROM gone
        """,
        used=used,
        gone=[row["id"] for row in old if row["id"] not in used],
        **scope,
    )
    rows = [
        {"id": each, OWNERS[table]: owner, **_columns(event)}
        for each, event in zip(used, new, strict=True)
    ]
    insert(connection, table, rows, replacing=["id"])
    return used


def _columns(event: Event) -> dict[str, object]:
    dates = {
        f"{moment}_{part}": value
        for moment in MOMENTS
        for part, value in vars(getattr(event, moment)).items()
    }
    sizes = {"peak_coverage": float(event.peak_coverage), "intensity": float(event.intensity)}
    return {**dates, **sizes, "ongoing": bool(event.ongoing)}


def read_event(row: Any) -> Event:
    onset, peak, end = (
        Estimate(row[f"{moment}_date"], row[f"{moment}_earliest"], row[f"{moment}_latest"])
        for moment in MOMENTS
    )
    return Event(onset, peak, end, row["peak_coverage"], row["intensity"], row["ongoing"])
