"""The local S3 server."""

import socket
from pathlib import Path

import tomli_w

from florada.stack.programs import program_folder
from florada.stack.service import Service
from florada.stack.state import HOST, State, write_private

REGION = "us-east-1"


class Garage:
    name = "Object store"
    ports = ("s3", "s3_rpc")

    def __init__(self, home: Path, state: State) -> None:
        self.state = state
        # It would wait ten seconds for idle connections. What it has accepted is on disk.
        self.service = Service("garage", home / "garage", stop_seconds=1)
        self.services = [self.service]
        self._key = f"GK{state.s3_key}"

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.state.ports['s3']}"

    def variables(self) -> dict[str, str]:
        return {
            "FLORADA_STORE_URL": f"{self.address}/florada",
            "FLORADA_STORE_ACCESS_KEY": self._key,
            "FLORADA_STORE_SECRET_KEY": self.state.s3_secret,
            "FLORADA_STORE_REGION": REGION,
        }

    def start(self) -> None:
        self.service.folder.mkdir(exist_ok=True)
        write_private(self.service.folder / "garage.toml", tomli_w.dumps(self._configuration()))
        garage = [str(program_folder() / "garage"), "--config", "garage.toml"]
        quiet = {"RUST_LOG": "warn", "NO_COLOR": "1"}
        self.service.start([*garage, "server"], quiet)
        self.service.wait_until(self._listening)

        def ask(*words: str) -> str:
            return self.service.run([*garage, *words], quiet)

        if "layout version: 0" in ask("layout", "show"):
            node = ask("node", "id", "--quiet").partition("@")[0]
            # The capacity only weighs this node against others. It is not a limit.
            ask("layout", "assign", "--zone", "local", "--capacity", "1T", node)
            ask("layout", "apply", "--version", "1")
        if self._key not in ask("key", "list"):
            ask("key", "import", "--yes", "-n", "florada", self._key, self.state.s3_secret)
        ask("key", "allow", "--create-bucket", self._key)

    def _listening(self) -> bool:
        for port in self.ports:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, self.state.ports[port])):
                    return False
        return True

    def _configuration(self) -> dict[str, object]:
        rpc = f"{HOST}:{self.state.ports['s3_rpc']}"
        return {
            "metadata_dir": "metadata",
            "data_dir": "data",
            "db_engine": "sqlite",
            "replication_factor": 1,
            # A row is committed once its object is stored, so the object has to be on disk.
            "metadata_fsync": True,
            "data_fsync": True,
            "compression_level": "none",  # photographs are compressed already
            "rpc_bind_addr": rpc,
            "rpc_public_addr": rpc,
            "rpc_secret": self.state.s3_rpc_secret,
            "s3_api": {"s3_region": REGION, "api_bind_addr": f"{HOST}:{self.state.ports['s3']}"},
        }
