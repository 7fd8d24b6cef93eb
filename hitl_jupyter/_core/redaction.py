"""Keeps secrets out of everything that is shown, sent or stored."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .model import Json

MARK = "[redacted]"

_SECRET_NAME = (
    r"(?i)(?:^|[_\-. ])(?:secrets?|token|password|passwd|passphrase|pass|credentials?|authorization"
    r"|(?:api|access|private|secret|auth|signing|license)[_\-. ]?key|webhook(?:_url)?)(?:$|[_\-. ])"
    r"|(?:password|secret|token)$|[A-Za-z0-9]_KEY$"
)
# Secret-looking names that say where a secret is, or that belong to a tokenizer.
_HARMLESS_NAME = (
    r"(?i)[_\-. ](?:path|file|dir|ids?|count|len|length|limit|type|name|accuracy|loss|rate)$"
    r"|^(?:pad|eos|bos|unk|sep|cls|mask|stop|next|last|first|per)_token$"
    r"|^(?:sort|cache|primary|foreign|group|label|text|metric|partition|run|join)_key$"
)
# Group 1, where there is one, is kept: it says what was there.
_FORMATS = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
    r"(?<![A-Za-z0-9])(?:sk-(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,}"
    r"|[sr]k_(?:live|test)_\w{16,}|hf_[A-Za-z0-9]{20,}"
    r"|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|pypi-[\w-]{30,}|npm_[A-Za-z0-9]{30,}"
    r"|[tu]-(?=[\w.]{0,40}[A-Za-z0-9]{20})[A-Za-z0-9_.]{32,}"
    r"|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})",
    r"(?<!\d)\d{8,10}:[\w-]{35}",
    r"(/bot/v2/hook/|hooks\.slack\.com/services/)[\w/-]{8,}",
    r"(://[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)",
    r"(?i)(--(?:[a-z-]{0,20}-)?(?:password|passwd|token|secret|api-key) +)(?![-$\[])\S{6,}",
    r"""(?i)((?:token|_key)['"]?[=:] ?['"])(?=[\w.-]{0,200}\d)[A-Za-z0-9][\w.-]{15,}""",
    r"(?i)(\b(?:bearer|authorization: *basic) +)(?=[\w.~+/=-]*[\d=])[\w.~+/=-]{12,}",
    r"""(?i)((?:secret|password|passwd|api[_-]?key|(?:access|secret)[_-]?key"""
    r"""|(?:access|auth|api|bot|hf)[_-]?token)["']?[ \t]*[=:][ \t]*["']?)"""
    r"""(?!\[redacted)[^\s"',;&(){}\[\]$]{6,}(?![^\s"',;&)}\]])""",
    r"(?i)([?&]token=)[^\s&\"']{8,}",
)


@functools.cache
def _patterns() -> list[re.Pattern[str]]:
    return list(map(re.compile, _FORMATS))


@functools.lru_cache(maxsize=1024)  # the same variables come up for every question
def is_secret_name(name: str) -> bool:
    return bool(re.search(_SECRET_NAME, name)) and not re.search(_HARMLESS_NAME, name)


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    """The values of secret-looking variables. A short one would match ordinary text."""
    values = (environment[name].strip() for name in environment if is_secret_name(name))
    return [value for value in values if len(value) >= 6]


class Redactor:
    """Masks known formats and the given values."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values = sorted(set(filter(None, values)), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, MARK)
        for pattern in _patterns():
            text = pattern.sub(rf"\g<1>{MARK}" if pattern.groups else MARK, text)
        # A lone surrogate, as in an undecodable file name, could be neither stored nor sent.
        return text.encode("utf-8", "backslashreplace").decode()

    def data(self, value: Json) -> Json:
        if isinstance(value, str):
            return self(value)
        if isinstance(value, list):
            return [self.data(item) for item in value]
        if isinstance(value, dict):
            return {self(name): self.field(name, item) for name, item in value.items()}
        return value

    def field(self, name: str, value: Json) -> Json:
        """A named value: the name alone can show that it is a secret."""
        return MARK if isinstance(value, str) and is_secret_name(name) else self.data(value)
