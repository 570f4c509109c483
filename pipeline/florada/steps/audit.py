"""Whether the object store still holds all that the database names."""

from itertools import chain

from florada.steps.check import Track
from florada.steps.listing import ask_sources_again
from florada.steps.threads import threads
from florada.steps.workspace import Workspace
from florada.storage.database import run
from florada.storage.objects import MissingObject

THREADS = 8
BATCH = 1000
"""A pool queues all that it is given at once, at about 2 kB each."""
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
    store = workspace.store

    def fault(key: str) -> tuple[str, str] | None:
        try:
            store.get(key)
        except MissingObject as error:
            return key, str(error)
        return None

    with workspace.database.connect() as connection:
        keys = run(connection, _KEYS).scalars().all()
    with threads(THREADS) as pool:
        batches = (pool.map(fault, keys[at : at + BATCH]) for at in range(0, len(keys), BATCH))
        faults = dict(filter(None, track(chain.from_iterable(batches), len(keys))))
    ask_sources_again(workspace, list(faults))
    return len(keys), list(faults.values())
