import signal
import subprocess

import pytest

from florada.cli.backfill import fill
from florada.steps.workspace import Selection
from tests.farm import FLORADA, eventually, new_farm
from tests.faults.archive import FRAMES, results, stock


@pytest.fixture(scope="session")
def undisturbed(servers, tmp_path_factory):
    """The archive's rows after a backfill that nothing went wrong in."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        farm = new_farm(servers, tmp_path_factory.mktemp("undisturbed"), monkeypatch)
        stock(farm)
        fill(farm.workspace, Selection(), local=True)
        rows = results(farm)
    assert len({row.mask for row in rows["frame_coverage"]}) > FRAMES / 2
    assert [row.quality for row in rows["frame_coverage"]] == ["ok"] * FRAMES
    assert len(rows["flowering_events"]) == 1
    return rows


class Backfill(subprocess.Popen):
    """`florada backfill`, in a process group of its own, as a shell starts it."""

    def __init__(self, farm, words, log):
        self._log = log
        with log.open("w") as output:
            options = {"cwd": farm.folder, "stdout": output, "stderr": output, "process_group": 0}
            # A shell that runs the tests in the background has them ignore Ctrl-C.
            handler = signal.signal(signal.SIGINT, signal.default_int_handler)
            super().__init__([FLORADA, "backfill", *words], **options)
            signal.signal(signal.SIGINT, handler)

    @property
    def said(self):
        return self._log.read_text()

    def says(self, words):
        eventually(lambda: self.poll() is not None or words in self.said, pause=0.1)
        assert words in self.said

    def ends_with(self, code):
        assert self.wait(900) == code, self.said
        assert "Traceback" not in self.said
        return self.said


@pytest.fixture
def backfill(tmp_path):
    """Start a backfill in the background."""
    started = []

    def start(farm, *words):
        started.append(Backfill(farm, words, tmp_path / f"backfill {len(started)}.log"))
        return started[-1]

    yield start
    for each in started:
        each.kill()
        each.wait()
