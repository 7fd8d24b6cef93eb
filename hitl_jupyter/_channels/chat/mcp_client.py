"""Calls the tools of an MCP server over its standard streams.

The official SDK is asynchronous and an optional extra, and this needs two of its methods.
"""

import contextlib
import itertools
import json
import queue
import subprocess
import threading
import time
from typing import IO

from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._util import programs
from ..http import loads
from .program import Program, one_line


class Client:
    """Starts the server at the first call, and again after any failure. For one thread."""

    def __init__(self, program: Program, arguments: tuple[str, ...], advice: str) -> None:
        self._program, self._arguments, self._advice = program, arguments, advice
        self._process: subprocess.Popen[bytes] | None = None
        self._ids = itertools.count(1)

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def call(self, tool: str, **arguments: Json) -> dict[str, Json]:
        """The tool's result, whether it comes structured or as JSON in a text."""
        if self._process is None:
            self._start()
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        text = str((result.get("content") or [{}])[0].get("text", ""))
        data: dict[str, Json] = loads(text) or result.get("structuredContent") or {}
        if result.get("isError") or data.get("error"):
            raise self._failure(f"{tool} failed: {one_line(str(data.get('error') or text))}")
        return data

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            programs.kill(process)
            with contextlib.suppress(OSError):
                assert process.stdin is not None
                process.stdin.close()

    def _start(self) -> None:
        self._process = self._program.start(*self._arguments)
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        streams = self._process.stdout, self._lines
        threading.Thread(target=_read_lines, args=streams, name="hitl-mcp", daemon=True).start()
        client = {"name": "hitl-jupyter", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self._request("initialize", hello)
        self._write(method="notifications/initialized")

    def _request(self, method: str, params: Json) -> dict[str, Json]:
        number, limit = next(self._ids), time.monotonic() + self._program.timeout
        self._write(id=number, method=method, params=params)
        while True:
            try:
                line = self._lines.get(timeout=max(0.0, limit - time.monotonic()))
            except queue.Empty:
                raise self._failure("did not respond") from None
            if not line:
                raise self._failure("has ended")
            response = loads(line)
            if response.get("id") == number and "method" not in response:
                if not isinstance(response.get("result"), dict):
                    raise self._failure(f"refused: {one_line(str(response.get('error')))}")
                return dict(response["result"])

    def _write(self, **message: Json) -> None:
        assert self._process is not None and self._process.stdin is not None
        try:
            self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._process.stdin.flush()
        except OSError:
            raise self._failure("has ended") from None

    def _failure(self, what: str) -> ChannelError:
        self.close()
        server = " ".join([self._program.command[0], *self._arguments[:2]])
        return ChannelError(f"{server} {what}. {self._advice}", retry=True)


def _read_lines(stream: IO[bytes], lines: "queue.SimpleQueue[bytes]") -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put(b"")
