from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def real_data():
    """Real files that may not be redistributed; tests that use them skip without the folder."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data files are not beside this checkout")
    return folder


@pytest.fixture(autouse=True)
def terminal_width(monkeypatch):
    """Text wraps at the same place whatever terminal runs the tests."""
    monkeypatch.setenv("COLUMNS", "100")


@pytest.fixture(autouse=True)
def tracebacks(monkeypatch):
    """A command that meets an internal error shows where."""
    monkeypatch.setenv("LUCKBAR_DEBUG", "1")


@pytest.fixture(autouse=True)
def no_wait_for_the_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
