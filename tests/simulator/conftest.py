from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from simulator.bot import Bot

from hitl_jupyter._demo.simulator import Simulator


class Clock:
    now = 1_700_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def sim(clock):
    """On a clock that stands still, so rate limits are off until a test wants them."""
    with Simulator(clock=clock) as simulator:
        simulator.limits.throttling = False
        simulator.sockets.ack_timeout = 20
        yield simulator


@pytest.fixture
def bot(sim):
    app = Bot(sim)
    with closing(app.http):
        yield app


@pytest.fixture
def socket(bot, sim):
    with bot.connect() as connection:
        sim.wait_for(lambda: sim.connections)
        yield connection


@pytest.fixture
def meanwhile():
    """Runs a call on another thread, and returns its future."""
    with ThreadPoolExecutor() as pool:
        yield pool.submit
