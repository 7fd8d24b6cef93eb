import sys

import pytest
from support.watching import Runs


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    # A picture takes seconds. The ranks, which are other processes, still draw theirs.
    monkeypatch.setitem(sys.modules, "matplotlib", None)


@pytest.fixture
def runs(run, tmp_path):
    return Runs(run, tmp_path)
