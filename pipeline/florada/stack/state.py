"""The ports and generated passwords of a workspace's local servers."""

import json
import secrets
import socket
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
PORTS = range(20_000, 32_000)  # below the ports that systems hand to outgoing connections


def _secret(size: int) -> str:
    return field(default_factory=partial(secrets.token_hex, size), repr=False)


@dataclass
class State:
    """What `.florada/servers.json` holds. Only its owner can read that file."""

    ports: dict[str, int] = field(default_factory=dict)
    database_password: str = _secret(16)
    s3_key: str = _secret(12)
    s3_secret: str = _secret(32)
    s3_rpc_secret: str = _secret(32)
    airflow_database_password: str = _secret(16)
    airflow_password: str = _secret(10)
    viewer_password: str = _secret(10)
    airflow_secret: str = _secret(32)

    @classmethod
    def read(cls, file: Path) -> Self:
        return cls(**json.loads(file.read_text())) if file.exists() else cls()

    def write(self, file: Path) -> None:
        write_private(file, json.dumps(asdict(self), indent=2))

    def claim_port(self, name: str) -> None:
        """Keep the port that `name` had, so that bookmarks last, unless it has been taken."""
        while name not in self.ports or not _is_free(self.ports[name]):
            self.ports[name] = secrets.choice([p for p in PORTS if p not in self.ports.values()])


def write_private(file: Path, text: str) -> None:
    draft = file.with_suffix(".draft")
    draft.touch(mode=0o600)
    draft.write_text(text)
    draft.replace(file)


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
