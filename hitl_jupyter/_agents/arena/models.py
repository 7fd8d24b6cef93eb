"""Sends one prompt to one model, at an endpoint or behind a command."""

import os
import tempfile
import threading
import time
from dataclasses import dataclass, field

from ..._channels import http
from ..._channels.proxies import advice
from ..._config.arena_members import Member
from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._core.redaction import Redactor, is_secret_name
from ..._util import programs

_MAX_REPLY = 1_000_000
# `--tools ""` takes every tool away. An empty --allowedTools would not.
_CLAUDE = (
    *("-p", "--output-format", "json", "--tools", "", "--strict-mcp-config", "--safe-mode"),
    *("--no-session-persistence", "--max-turns", "1"),
)
LATE = "no reply in time"


class NoReply(Exception):
    """The model gave no usable reply. The message says why."""


@dataclass(frozen=True)
class Model:
    member: Member
    given_key: str | None = field(default=None, repr=False)
    withheld: tuple[str, ...] = ()  # a command gets no variable that begins like this

    @property
    def identity(self) -> object:
        return self.member.model or self.member.command

    def ask(self, prompt: str, timeout: float, stop: threading.Event) -> str:
        variable = self.member.key_env
        key = os.environ.get(variable, "").strip() if variable else self.given_key
        if variable and not key:
            raise NoReply(f"{variable} is not set")
        # The key is hidden by its value, since its variable may not be named like a secret.
        redact = Redactor([key or ""])
        try:
            if self.member.url:
                text = self._post(prompt, timeout, stop, key)
            else:
                text = self._run(prompt, timeout, stop)
        except (ChannelError, NoReply) as error:
            raise NoReply(" ".join(redact(str(error)).split())[:300]) from None
        if not isinstance(text, str) or not text.strip():
            raise NoReply("its reply had no text")
        return redact(text.strip())

    def _post(self, prompt: str, timeout: float, stop: threading.Event, key: str | None) -> Json:
        import httpx

        if key and not (key.isascii() and key.isprintable()):
            raise NoReply("its key has characters that no key has")
        url, end, body = f"{self.member.url}/chat/completions", time.monotonic() + timeout, b""
        request = {"model": self.member.model, "messages": [{"role": "user", "content": prompt}]}
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            with (
                http.client_for(url, timeout) as client,
                client.stream("POST", url, json=request, headers=headers) as response,
            ):
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _MAX_REPLY:
                        raise NoReply("its reply is over 1 MB")
                    if stop.is_set() or time.monotonic() > end:
                        raise NoReply(LATE)
        except httpx.TimeoutException:
            raise NoReply(LATE) from None
        except (ChannelError, NoReply):
            raise
        except Exception as error:  # httpx lets a SOCKS library's own errors through
            cause = f"{http.host(url)} could not be reached: {error}"
            raise NoReply(f"{cause}. {advice(url)}") from None
        if response.status_code == 407:
            raise NoReply(f"HTTP 407: the proxy wants a password. {advice(url)}")
        reply = http.loads(body)
        if not response.is_success:
            said = _dig(reply, "error", "message") or reply.get("error") or response.reason_phrase
            raise NoReply(f"HTTP {response.status_code}: {said}")
        if _dig(reply, "choices", 0, "finish_reason") == "length":
            raise NoReply("its reply was cut off at the server's length limit")
        return _dig(reply, "choices", 0, "message", "content")

    def _run(self, prompt: str, timeout: float, stop: threading.Event) -> Json:
        member, command = self.member, list(self.member.command)
        if member.is_claude:
            command[1:] = [*_CLAUDE, *(["--model", member.model] if member.model else [])]
        command[0] = os.path.expanduser(command[0])  # noqa: PTH111 (Path would drop a leading ./)
        hidden = {
            name for name in os.environ if is_secret_name(name) or name.startswith(self.withheld)
        }
        env = {name: os.environ[name] for name in os.environ.keys() - (hidden - {member.key_env})}
        try:
            with tempfile.TemporaryDirectory(prefix="hitl-arena-") as empty:
                done = programs.run(command, timeout, feed=prompt, cwd=empty, env=env, stop=stop)
        except OSError as error:
            raise NoReply(f"{command[0]} could not be run: {error.strerror}") from None
        if done.status is None:
            raise NoReply(LATE)
        reply = http.loads(done.output) if member.is_claude else {"result": done.output}
        # When it is logged out, claude still says "success" in `subtype`.
        if done.status or reply.get("is_error"):
            raise NoReply(f"exit {done.status}: {done.errors.strip() or reply.get('result') or ''}")
        return reply.get("result")


def _dig(data: Json, *path: str | int) -> Json:
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data
