import pytest
from feishu.bench import Bench, Clock

from hitl_jupyter._demo.simulator import Simulator
from hitl_jupyter._util.backoff import Backoff


@pytest.fixture
def bench(tmp_path):
    clock = Clock()
    with Simulator(clock=clock) as sim:
        sim.limits.throttling = False  # a clock that stands still would never lift a limit
        sim.sockets.ack_timeout = 8  # real seconds, so generous, but fewer than a hung call takes
        bench = Bench(sim, clock, tmp_path)
        yield bench
        sim.heal()
        for host in list(bench.hosts):
            bench.close(host)


@pytest.fixture
def host(bench):
    return bench.host()


@pytest.fixture(params=["events", "listing"])
def either_way(request, bench):
    if request.param == "listing":
        bench.sim.refuse_sockets()


@pytest.fixture
def lab(bench):
    return bench.host(bench.sim.group, [bench.sim.user])


@pytest.fixture
def impatient(monkeypatch):
    """The short waits after a busy response take no real time."""
    monkeypatch.setattr("hitl_jupyter._transports.feishu.api._BUSY", Backoff((0, 0, 0, 0)))
