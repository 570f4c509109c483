"""Whether the object store still holds all that the database names."""

from florada.steps.check import Track
from florada.steps.listing import ask_sources_again
from florada.steps.threads import threads
from florada.steps.workspace import Workspace
from florada.storage.database import run
from florada.storage.objects import MissingObject

THREADS = 8
_KEYS = """
    SELECT key FROM (
        SELECT original FROM frames
        UNION SELECT mask FROM measurements
        UNION SELECT mask FROM labels
        UNION SELECT weights FROM models
        UNION SELECT unnest(ARRAY[region, reference]) FROM setups
        UNION SELECT unnest(ARRAY[drawn_region, drawn_on]) FROM cameras
    ) AS objects (key)
    WHERE key IS NOT NULL ORDER BY key
"""


def audit_store(workspace: Workspace, track: Track) -> tuple[int, list[str]]:
    """Read every object against its hash. Gives their number, and a line for each bad one."""
    with workspace.database.connect() as connection:
        keys = run(connection, _KEYS).scalars().all()

    def fault(key: str) -> str | None:
        try:
            workspace.store.get(key)
        except MissingObject as error:
            return str(error)
        return None

    with threads(THREADS) as pool:
        faults = list(track(pool.map(fault, keys), len(keys)))
    ask_sources_again(workspace, [key for key, each in zip(keys, faults, strict=True) if each])
    return len(keys), list(filter(None, faults))
