import pytest
from agents.endpoint import Endpoint

from hitl_jupyter._desk import clock


@pytest.fixture
def skip_time(monkeypatch):
    """Moves this process's deadline clock forward."""
    real, skipped = clock._elapsed, []
    monkeypatch.setattr(clock, "_elapsed", lambda: real() + sum(skipped))
    return skipped.append


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server
