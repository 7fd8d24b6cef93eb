import re
import subprocess

import pytest

from hitl_jupyter import _cli, _transports
from hitl_jupyter._config import Resolver


@pytest.fixture
def service(sim, monkeypatch):
    """The simulator as the service, with nothing set up."""
    monkeypatch.setenv("FEISHU_DOMAIN", sim.url)
    return sim


@pytest.fixture
def settings(project):
    return lambda: Resolver(project, lambda warning: None, _transports.table()).resolve()


@pytest.fixture
def hitl_here(capsys, monkeypatch):
    """Runs the command in this process, which is quicker than a new one."""
    monkeypatch.setattr("signal.signal", lambda number, handler: None)

    def call(*words):
        status = _cli.main([str(word) for word in words])
        return subprocess.CompletedProcess(words, status, *capsys.readouterr())

    return call


@pytest.fixture
def printed():
    """Reads a process's output up to the first match of a pattern."""

    def read(process, pattern):
        for line in process.stdout:
            if found := re.search(pattern, line):
                return found[0]
        raise AssertionError(f"{pattern} never came: {process.stderr.read()}")

    return read
