import pytest

from tests.farm import Farm


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """An empty current workspace with no servers."""
    monkeypatch.chdir(tmp_path)
    return Farm(tmp_path)
