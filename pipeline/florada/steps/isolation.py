"""An object that lives in a process of its own, so that its crash spares the caller.

This is not `multiprocessing`, which forbids children in a Celery worker, and forks a process
that has threads or else imports Airflow again.
"""

import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from queue import LifoQueue
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from florada.errors import FloradaError

Thing = TypeVar("Thing")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

KEEP_MEMORY = {
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
}
"""Left to itself, glibc gives each frame's arrays back to the system, and faulting them in again
takes a tenth of the next frame's time. Its caches of small blocks keep the gaps between arrays
from joining up, so that the heap would grow and grow. Other C libraries ignore these."""


class Crashed(Exception):
    """The process has died, or has met a fault that nobody foresaw. The message says how."""


class Isolated(Generic[Thing]):
    """Up to `lines` threads may call the object at once. Its process ends when this one does."""

    def __init__(self, kind: type[Thing], lines: int) -> None:
        ours, theirs = zip(*(Pipe() for _ in range(lines)), strict=True)
        handles = [line.fileno() for line in theirs]
        ours[0].send(kind)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as i; i.serve({handles})"],
            stdin=subprocess.DEVNULL,
            env=KEEP_MEMORY | os.environ,
            pass_fds=handles,
            process_group=0,  # Ctrl-C is for the caller.
        )
        self._free: LifoQueue[Connection] = LifoQueue()
        for own, other in zip(ours, theirs, strict=True):
            other.close()
            self._free.put(own)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(
        self,
        method: Callable[Concatenate[Thing, Arguments], Result],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        """Raises the method's FloradaError, or Crashed, after which every call does."""
        line = self._free.get()
        try:
            line.send((method, arguments, options))
            error, result = line.recv()
        except (EOFError, OSError):
            code = self._process.wait()
            raise Crashed(signal.strsignal(-code) if code < 0 else f"status {code}") from None
        finally:
            self._free.put(line)
        if isinstance(error, Crashed):
            self.end()
        if error:
            raise error
        return result

    def end(self) -> None:
        self._process.kill()
        self._process.wait()


def serve(handles: list[int]) -> None:
    """The other process."""
    lines = [Connection(handle) for handle in handles]
    thing = lines[0].recv()()
    for line in lines:
        threading.Thread(target=_answer, args=(thing, line)).start()
    threading.Event().wait()  # Once the main thread ends, Python refuses to import some modules.


def _answer(thing: object, line: Connection) -> None:
    try:
        while True:
            line.send(_attempt(thing, *line.recv()))
    finally:
        os._exit(1)  # The caller has gone, and the other threads' work is of use to nobody.


def _attempt(thing: object, method: Any, arguments: Any, options: Any) -> tuple[Any, Any]:
    try:
        return None, method(thing, *arguments, **options)
    except FloradaError as error:
        return error, None
    except Exception as error:
        traceback.print_exc()
        return Crashed(f"{type(error).__name__}: {' '.join(str(error).split())}"), None
