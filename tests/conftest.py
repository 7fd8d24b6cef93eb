import gc
import os
import signal
import sys

import hypothesis
import pytest
from support.processes import ROOT, Processes, end_watchers

from hitl_jupyter import _app
from hitl_jupyter._demo.simulator import Simulator

_OURS = ("HITL_", "FEISHU_", "TELEGRAM_", "EXPERIMENT_GRILL_", "JPY_", "SLURM_", "JUPYTER_")
_OURS += ("SLACK_",)

# A background job ignores Ctrl-C, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# NumPy's spare threads spin, and take the cores from the other tests.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Or each worker would rewrite the assertions of every test module, in every run.
sys.dont_write_bytecode = False
# No result may depend on chance, or on how long an example takes on a busy machine.
hypothesis.settings.register_profile(
    "busy",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("busy")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all that the test modules have imported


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
    monkeypatch.setenv("SLACK_API_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/support/hidden"), prepend=os.pathsep)
    # A watcher is a further process and connection, so only the tests that are about it have one.
    monkeypatch.setenv("HITL_WATCH", "off")
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    yield folder
    _app.close()
    end_watchers(tmp_path)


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
    _app.close()


@pytest.fixture
def run():
    with Processes() as processes:
        yield processes


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def browser(playwright):
    from support.chromium import launch

    chromium = launch(playwright)
    yield chromium
    chromium.close()


@pytest.fixture(scope="session")
def _profile(playwright, tmp_path_factory):
    from support.chromium import launch_with_profile

    context = launch_with_profile(playwright, tmp_path_factory.mktemp("profile"))
    yield context
    context.close()


@pytest.fixture
def pages(_profile):
    """Opens pages, in a browser that keeps only its caches from one test to the next."""
    yield _profile
    for page in _profile.pages[1:]:  # the first is the blank one that it started with
        page.close()
    _profile.clear_cookies()


@pytest.fixture(scope="session")
def _servers():
    servers = {}
    with Processes() as processes:
        yield processes, servers
        for server in servers.values():
            server.close()


@pytest.fixture
def lab(_servers, pages, project, tmp_path_factory):
    """Gives a Jupyter server for the project's folder, whose kernels get the environment as it is
    by then. Tests share one server for each Python, since it takes seconds to start."""
    from support.lab import Server

    (processes, servers), used = _servers, set()

    def serve(python=sys.executable):
        if python not in servers:
            root, scratch = tmp_path_factory.getbasetemp(), tmp_path_factory.mktemp("j")
            servers[python] = Server(processes, root, scratch, python)
        used.add(server := servers[python])
        server.work_in(project)
        return server

    yield serve
    for page in pages.pages[1:]:  # first, or it would ask for another kernel
        page.close()
    for server in used:
        server.end_kernels()
