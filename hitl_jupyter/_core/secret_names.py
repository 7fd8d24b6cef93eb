"""Tells from a name, and from the look of its value, whether that value is a secret."""

import enum
import functools
import numbers
import re


class Naming(enum.IntEnum):
    """How surely a name marks a secret."""

    HARMLESS = 0
    MAYBE = 1  # as "token", which is also a piece of a word
    SURE = 2


# These three read a name as lower-case words with _ between them.
_SURE = (
    r"(?:password|passwd|passphrase|secret|credential|authorization|webhook(?:_url)?|apprise_url"
    r"|(?:api|access|private|secret|auth|signing|license|account)_?key"
    r"|(?<![a-z])(?:access|auth|api|bearer|bot|hf|hub|refresh)_?token)s?(?![a-z])|密码|密钥|口令"
)
_MAYBE = r"token$|(?<![a-z])(?:pass|pwd|cookie)$|(?<![a-z])token_(?:value|prod|dev)$"
# Names that only locate or describe a secret, or belong to a tokenizer or a training step.
_HARMLESS = (
    r"_(?:path|file|dir|env|ids?|count|len|length|limit|type|name|accuracy|loss|rate)$"
    r"|(?<![a-z])(?:pad|eos|bos|unk|sep|cls|mask|stop|next|last|first|per|start|end|image|special"
    r"|max|num|predicted|unexpected|unknown)_token$"
    r"|(?<![a-z])(?:forward|backward|first|second|single|per|low|high)_pass$"
    r"|^(?:sort|cache|primary|foreign|group|label|text|metric|partition|run|join)_key$"
)
_SHORTEST = 6


def naming(name: str) -> Naming:
    return _naming(name[-100:])


@functools.lru_cache(maxsize=1024)  # the same variables come up for every question
def _naming(name: str) -> Naming:
    words = "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[一-鿿]+", name)).lower()
    if re.search(_HARMLESS, words) or re.search(r"(?i)pass[@^]", name):
        return Naming.HARMLESS
    if re.search(rf"(?:{_SURE})$", words):
        return Naming.SURE
    variable = re.search(r"(?i:[a-z0-9]_key$)|(?<![A-Z])(?:TOKEN|PASS)_", name)
    return Naming(bool(variable or re.search(f"{_SURE}|{_MAYBE}", words)))


def is_secret_name(name: str) -> bool:
    return name != "PWD" and naming(name) is not Naming.HARMLESS


def is_secret_field(name: str, value: object) -> bool:
    """Whether its name gives this value away as a secret, whatever kind of thing it is."""
    if value is None or isinstance(value, bool) or not is_secret_name(name):
        return False
    if naming(name) is Naming.SURE:
        return not isinstance(value, str) or bool(value)
    if isinstance(value, numbers.Integral):
        return int(value) >= 10**8  # too large to be a token's id in a vocabulary
    if isinstance(value, list | tuple):
        return any(is_secret_field(name, item) for item in value[:20] if isinstance(item, str))
    return isinstance(value, str | bytes | bytearray) and len(value) >= _SHORTEST
