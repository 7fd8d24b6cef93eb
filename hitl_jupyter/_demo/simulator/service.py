"""Everything that a request handler can reach."""

import asyncio
from collections.abc import Callable

from tornado.web import RequestHandler

from .hub import Hub
from .people import People
from .scans import Scans
from .tenant import Tenant


class Service:
    def __init__(self, seed: int, clock: Callable[[], float]) -> None:
        self.tenant = Tenant(seed, clock)
        self.hub = Hub(self.tenant, seed)
        self.people = People(self.tenant, self.hub)
        self.scans = Scans(self.tenant)
        self.held: set[asyncio.Event] = set()  # one for each request that is kept waiting

    async def release(self) -> None:
        for event in self.held:
            event.set()


class Handler(RequestHandler):
    def initialize(self, service: Service) -> None:
        self.service, self.tenant, self.hub = service, service.tenant, service.hub
