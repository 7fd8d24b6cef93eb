"""Runs another project's command, with no shell."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._util import programs

TIMEOUT = 90.0


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    variable: str  # the environment variable that sets the command
    timeout: float = TIMEOUT

    @property
    def path(self) -> str | None:
        return shutil.which(os.path.expanduser(self.command[0]))  # noqa: PTH111

    def require(self) -> str:
        fix = f"Install it, or set {self.variable} to its path"
        if (path := self.path) is None:
            raise ChannelError(f"the command {self.command[0]} was not found. {fix}")
        if path.lower().endswith((".bat", ".cmd")):  # Windows would hand our text to its shell
            raise ChannelError(f"{path} needs a shell. Set {self.variable} to what it runs")
        return path

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        """For a server that talks over its standard streams."""
        with self._command(arguments) as command:
            return programs.start(command, stderr=subprocess.DEVNULL)

    def run(self, *arguments: str, stdin: str = "", advice: str) -> dict[str, Json]:
        """The JSON object that it prints. `advice` is the fix for a failure."""
        with self._command(arguments) as command:
            done = programs.run(command, self.timeout, feed=stdin, whole=True)
        if done.status is None:
            cause = f"{self.command[0]} did not finish in {self.timeout:g} s"
            raise ChannelError(f"{cause}. {advice}", retry=True)
        result = _object_in(done.output) or (_object_in(done.errors) if done.status else {})
        failure = result.get("error")
        if result and not (done.status or failure or result.get("ok") is False):
            return result
        if isinstance(failure, dict):
            failure = failure.get("message")
        last_line = done.errors.strip().rpartition("\n")[2]
        cause = str(failure or last_line or f"exit status {done.status}, and no result")
        # All three programs exit with 2 for a call that can never work.
        raise ChannelError(f"{one_line(cause)}. {advice}", retry=done.status not in (0, 2))

    @contextlib.contextmanager
    def _command(self, arguments: tuple[str, ...]) -> Iterator[list[str]]:
        """Gives the full command line, and names the fix if it then fails to start."""
        try:
            yield [self.require(), *self.command[1:], *arguments]
        except OSError as error:
            cause = f"{self.command[0]} cannot be run ({error.strerror})"
            raise ChannelError(f"{cause}. Check {self.variable}") from None


def one_line(text: str) -> str:
    return " ".join(text.split())[:300].rstrip(".")


def _object_in(text: str) -> dict[str, Json]:
    """Log lines may come before and after it."""
    for start in re.finditer(r"(?m)^\{", text):
        with contextlib.suppress(ValueError):
            return dict(json.JSONDecoder().raw_decode(text, start.start())[0])
    return {}
