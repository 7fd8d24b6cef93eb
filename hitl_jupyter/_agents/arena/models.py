"""One prompt to one model, and its words back."""

import json
import os
import tempfile
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..._channels.http import client_for
from ..._channels.proxies import advice
from ..._config.arena_settings import Member
from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._core.redaction import Redactor, is_secret_name
from .. import programs

_MAX_REPLY = 1_000_000
# An empty --allowedTools would leave it its tools.
_CLAUDE = (
    *("-p", "--output-format", "json", "--tools", "", "--strict-mcp-config", "--safe-mode"),
    *("--no-session-persistence", "--max-turns", "1"),
)
_OURS = ("HITL_", "FEISHU_", "TELEGRAM_")
LATE = "no reply in time"


class NoReply(Exception):
    """Why a model gave nothing to read."""


@dataclass(frozen=True)
class Model:
    member: Member
    given_key: str | None = field(default=None, repr=False)

    @property
    def identity(self) -> object:
        return self.member.model or self.member.command

    def ask(self, prompt: str, timeout: float, stop: threading.Event) -> str:
        variable = self.member.key_env
        key = os.environ.get(variable, "").strip() if variable else self.given_key
        if variable and not key:
            raise NoReply(f"{variable} is not set")
        redact = Redactor([key or ""])  # the variable's name may not give it away as a secret
        try:
            if self.member.url:
                return redact(_post(self.member, key, prompt, timeout, stop))
            return redact(_run(self.member, prompt, timeout, stop))
        except NoReply as error:
            raise NoReply(" ".join(redact(str(error)).split())[:300]) from None


def _post(
    member: Member, key: str | None, prompt: str, timeout: float, stop: threading.Event
) -> str:
    import httpx

    url, end, body = f"{member.url}/chat/completions", time.monotonic() + timeout, b""
    if key and not (key.isascii() and key.isprintable()):
        raise NoReply("its key has characters that no key has")
    try:
        with (
            client_for(url, timeout) as client,
            client.stream(
                "POST",
                url,
                json={"model": member.model, "messages": [{"role": "user", "content": prompt}]},
                headers={"Authorization": f"Bearer {key}"} if key else {},
            ) as response,
        ):
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MAX_REPLY:
                    raise NoReply("its reply is over 1 MB")
                if stop.is_set() or time.monotonic() > end:
                    raise NoReply(LATE)
    except httpx.TimeoutException:
        raise NoReply(LATE) from None
    except (ChannelError, NoReply) as error:
        raise NoReply(str(error)) from None
    except Exception as error:  # httpx lets a SOCKS library's own errors through
        cause = f"{urlsplit(url).netloc} could not be reached: {error}"
        raise NoReply(f"{cause}. {advice(url)}") from None
    if response.status_code == 407:
        raise NoReply(f"HTTP 407: the proxy wants a password. {advice(url)}")
    reply = _json(body)
    if not response.is_success:
        said = _dig(reply, "error", "message") or _dig(reply, "error") or response.reason_phrase
        raise NoReply(f"HTTP {response.status_code}: {said}")
    if _dig(reply, "choices", 0, "finish_reason") == "length":
        raise NoReply("its reply was cut off at the server's length limit")
    return _words(_dig(reply, "choices", 0, "message", "content"))


def _run(member: Member, prompt: str, timeout: float, stop: threading.Event) -> str:
    command = list(member.command)
    if member.is_claude:
        command[1:] = [*_CLAUDE, *(["--model", member.model] if member.model else [])]
    command[0] = os.path.expanduser(command[0])  # noqa: PTH111 (Path would drop a leading ./)
    environment = {
        name: value
        for name, value in os.environ.items()
        if name == member.key_env or not (is_secret_name(name) or name.startswith(_OURS))
    }
    try:
        with tempfile.TemporaryDirectory(prefix="hitl-arena-") as empty:
            done = programs.run(
                command, timeout, feed=prompt, cwd=empty, env=environment, stop=stop
            )
    except OSError as error:
        raise NoReply(f"{command[0]} could not be run: {error.strerror}") from None
    if done.status is None:
        raise NoReply(LATE)
    reply = _json(done.output) if member.is_claude else {"result": done.output}
    # When it is logged out, claude still says "success" in `subtype`.
    if done.status or _dig(reply, "is_error"):
        raise NoReply(f"exit {done.status}: {done.errors.strip() or _dig(reply, 'result') or ''}")
    return _words(_dig(reply, "result"))


def _json(text: str | bytes) -> Json:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _dig(data: Json, *path: str | int) -> Json:
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def _words(content: Json) -> str:
    if not isinstance(content, str) or not content.strip():
        raise NoReply("its reply had no text")
    return content.strip()
