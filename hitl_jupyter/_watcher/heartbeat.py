"""Pings `heartbeat_url` as healthchecks.io expects, so that a service notices a lost machine."""

import logging
import math
import queue
import threading
import time
from urllib.parse import urlsplit

from .._channels.http import Http, NoResponse

_log = logging.getLogger("hitl_jupyter")
_EVERY = 55.0  # seconds; the service's shortest period is a minute
_TRIES = 3


class Heartbeat:
    """Its own thread makes the calls, so a slow service holds up nothing."""

    def __init__(self, url: str) -> None:
        self._url, self._http = urlsplit(url), Http()
        self._signals: queue.Queue[str] = queue.Queue()
        self._next = math.inf
        threading.Thread(target=self._run, name="hitl-heartbeat", daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return bool(self._signals.unfinished_tasks)

    def beat(self, has_runs: bool) -> None:
        if has_runs and math.isinf(self._next):
            self._signals.put("/start")
            self._next = 0.0
        if not has_runs:
            self._next = math.inf
        elif time.monotonic() >= self._next and self._signals.qsize() < 2:
            self._next = time.monotonic() + _EVERY
            self._signals.put("")

    def ended(self, *, is_bad: bool) -> None:
        self._signals.put("/fail" if is_bad else "")

    def _run(self) -> None:
        while True:
            signal = self._signals.get()
            path = self._url.path.rstrip("/") + signal if signal else self._url.path
            for attempt in range(_TRIES):
                time.sleep(attempt)
                if (problem := self._ping(self._url._replace(path=path).geturl())) is None:
                    break
            else:
                _log.warning("hitl: the heartbeat failed: %s", problem)
            self._signals.task_done()

    def _ping(self, url: str) -> str | None:
        try:
            status = self._http.exchange("GET", url, {}).status_code
        except NoResponse as error:
            return str(error)
        return None if status < 300 else f"the service responded with HTTP {status}"
