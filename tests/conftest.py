import os
import signal

import pytest
from support.processes import Processes

from hitl_jupyter import _wiring
from hitl_jupyter._demo.simulator import Simulator

_OURS = ("HITL_", "FEISHU_", "TELEGRAM_", "EXPERIMENT_GRILL_", "JPY_", "SLURM_", "JUPYTER_")

# A background job ignores Ctrl-C, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Each test works in an empty folder, with no settings or credentials of the real user's."""
    for name in [name for name in os.environ if name.startswith(_OURS)]:
        monkeypatch.delenv(name)
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    # Should a test give credentials and no server, they go to a closed port on loopback.
    monkeypatch.setenv("FEISHU_DOMAIN", "http://127.0.0.1:9")
    monkeypatch.setenv("TELEGRAM_API_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    yield folder
    _wiring.close()


@pytest.fixture
def sim():
    with Simulator() as simulator:
        yield simulator


@pytest.fixture
def phone(sim, monkeypatch):
    """The simulator, set up as the transport of this process and of those it starts."""
    for name, value in sim.env().items():
        monkeypatch.setenv(name, value)
    yield sim
    _wiring.close()


@pytest.fixture
def run():
    with Processes() as processes:
        yield processes


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright
    from support.chromium import launch

    with sync_playwright() as playwright:
        chromium = launch(playwright)
        yield chromium
        chromium.close()
