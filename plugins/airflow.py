"""Airflow's command line, as the local servers run it: the same, for less processor time."""

import gc
import sys
from importlib import import_module

SHARED = {
    "dag-processor": ["workspace"],
    "scheduler": ["ingest", "measure", "notify", "plan", "summarise"],
}
"""The steps that each program's forks need. Imported before it forks, they are imported once."""

if __name__ == "__main__":
    # Starting makes millions of lasting objects, which the default has searched again and again.
    gc.set_threshold(10_000)
    from airflow.__main__ import main

    for program in sys.argv[1:2]:
        for step in SHARED.get(program, []):
            import_module(f"florada.steps.{step}")
    main()
