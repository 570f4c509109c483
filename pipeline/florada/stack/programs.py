"""Install the server programs from conda-forge, once for all of a user's workspaces."""

import asyncio
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from florada.errors import FloradaError

SERVERS = ("postgresql=17", "garage=2.2")


def program_folder(packages: Sequence[str] = SERVERS) -> Path:
    """The folder that holds the packages' programs. The first call downloads them."""
    cache = _cache()
    prefix = cache / hashlib.sha256(" ".join(packages).encode()).hexdigest()[:12]
    complete = prefix / "complete"
    if not complete.exists():
        # Whatever the caller's mask, the account that runs Postgres has to read these.
        mask = os.umask(0o022)
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "lock"):
                asyncio.run(_install(packages, prefix))
                complete.touch()
        finally:
            os.umask(mask)
    return prefix / "bin"


def _cache() -> Path:
    if os.geteuid() == 0:
        # Postgres will not run as root, and no other account can read root's home.
        return Path("/var/cache/florada")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "florada"


async def _install(packages: Sequence[str], prefix: Path) -> None:
    import rattler

    try:
        host = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=host)
        await rattler.install(records, prefix, prefix.parent / "packages", show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        cause = " ".join(str(error).split())
        raise FloradaError(
            f"could not install {' and '.join(packages)} from conda-forge: {cause}"
        ) from error
