from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def photos():
    """The real photographs, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real photographs are not in ../shared/data")
    return folder
