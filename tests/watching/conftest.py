import pytest
from support.watching import Runs


@pytest.fixture(autouse=True)
def watching(project, monkeypatch):
    monkeypatch.delenv("HITL_WATCH")


@pytest.fixture
def runs(run, tmp_path):
    return Runs(run, tmp_path)
