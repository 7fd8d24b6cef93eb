"""Runs another project's command, with no shell."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
from dataclasses import dataclass

from ..._core.model import Json
from ..._core.protocols import ChannelError

TIMEOUT = 90.0


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    variable: str  # the one that sets the command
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

    def start(self, *arguments: str, errors: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                [self.require(), *self.command[1:], *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,  # so that interrupting a cell does not end it
            )
        except OSError as error:
            raise ChannelError(
                f"{self.command[0]} cannot be run ({error.strerror}). Check {self.variable}"
            ) from None

    def run(self, *arguments: str, stdin: str = "", advice: str) -> dict[str, Json]:
        """The JSON object that it prints. `advice` is the fix for a failure."""
        with self.start(*arguments) as process:
            try:
                out, err = process.communicate(stdin.encode(), self.timeout)
            except subprocess.TimeoutExpired:
                end(process)
                cause = f"{self.command[0]} did not finish in {self.timeout:g} s"
                raise ChannelError(f"{cause}. {advice}", retry=True) from None
        result = _object_in(out) or (_object_in(err) if process.returncode else {})
        failure = result.get("error")
        if result and not (process.returncode or failure or result.get("ok") is False):
            return result
        if isinstance(failure, dict):
            failure = failure.get("message")
        last_line = err.decode(errors="replace").strip().rpartition("\n")[2]
        cause = str(failure or last_line or f"exit status {process.returncode}, and no result")
        # All three programs exit with 2 for a call that can never work.
        raise ChannelError(f"{one_line(cause)}. {advice}", retry=process.returncode not in (0, 2))


def end(process: subprocess.Popen[bytes]) -> None:
    """With its children, since a launcher may have started the real program."""
    with contextlib.suppress(OSError):
        if process.returncode is None and hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def one_line(text: str) -> str:
    return " ".join(text.split())[:300].rstrip(".")


def _object_in(output: bytes) -> dict[str, Json]:
    """Log lines may come before and after it."""
    text = output.decode(errors="replace")
    for start in re.finditer(r"(?m)^\{", text):
        with contextlib.suppress(ValueError):
            return dict(json.JSONDecoder().raw_decode(text, start.start())[0])
    return {}
