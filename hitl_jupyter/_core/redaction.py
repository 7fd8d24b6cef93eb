"""Keeps secrets out of everything that is shown, sent or stored.

Any text may come here, so no pattern may read the same stretch of it again and again: each either
stops within a fixed length, or cannot run past the place where it would next begin.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from .secret_names import Naming, is_secret_field, naming
from .secret_names import is_secret_name as is_secret_name

if TYPE_CHECKING:
    from .model import Json

MARK = "[redacted]"

_PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)"
_KEY_FORMATS = (
    r"(?<![A-Za-z0-9])(?:sk-(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,}"
    r"|[sr]k_(?:live|test)_\w{16,}|hf_[A-Za-z0-9]{20,}"
    r"|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|x(?:ox[abeprs]|app)-[\w-]{10,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|pypi-[\w-]{30,}|npm_[A-Za-z0-9]{30,}"
    r"|[tu]-(?=[\w.]{0,40}[A-Za-z0-9]{20})[A-Za-z0-9_.]{32,}|wandb_v1_\w{20,}"
    r"|eyJ(?:(?![_-]eyJ)[\w-]){8,}\.eyJ[\w-]{8,}\.[\w-]{8,})"
)
_WORD = r"""(?:"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'`-][^\s"'`]*)"""
_RANDOM = r"(?=[\w-]{0,40}\d)[\w-]"
# Places where a secret stands, such as in a URL or a command. It is what follows group 1.
_PLACES = (
    r"(?<!\d)()\d{8,10}:[\w-]{35}",
    r"(/bot/v2/hook/|hooks\.slack\.com/services/)[\w/-]{8,}",
    r"""(://[^\s:/"]{0,200}:)(?!\d+[/?#])(?:(?!://)[^\s"])+(?=@(?!sha256))""",
    rf"(https?://){_RANDOM}{{24,}}(?=@)",
    r"(?<!\w)(\w{1,64}:)\S{1,100}(?=@(?:tcp|unix)\()",
    r"(?i)(\bcookie: *)(?=[\w-]{1,80}=)[^\n\"']+",
    r"(?i)(\bauthorization\W{1,4}(?:bearer|basic|token) +|\bbearer +(?=[\w.~+/-]*[\d=]))"
    r"[\w.~+/=-]{8,}",
    rf"(\b(?:wandb|swanlab|comet|vault) login +(?:(?:--host \S{{1,200}}|-[\w-]{{1,20}}) +){{0,4}}"
    rf"[\"']?)(?!-){_RANDOM}{{6,}}",
    r"""(?<![\w-])(key["']? ?[=:] ?["']?)(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{32,}""",
    rf"(\b(?:login|sshpass)(?: [^\n|;&]{{0,100}}?)? -p +){_WORD}",
    rf"(\b(?:mysql|mariadb)\w{{0,5}}(?: [^\n|;&]{{0,100}}?)? -p){_WORD}",
    r"""(\bcurl(?: [^\n|;&]{0,200}?)? (?:-u|--user) +["']?[^\s:]{1,100}:)[^\s"']+""",
)

# The end of a name that may be a secret's, and what joins it to a value.
_NAMED = (
    r"(?P<end>(?i:pass(?:word|wd|phrase)|secret|api_?key)(?:_[A-Za-z0-9_]{1,20}|s|\d)?"
    r"|(?i:token|keys?|credentials?|pass|pwd)(?:_?\d)?|密码|密钥|口令)"
    r"(?:(?:\\?[\"']\]?)?(?:: ?str)?(?P<sign>[ \t]{0,40}(?:=>|:?=|[:：](?!:)))[ \t]{0,40}"
    r"|(?P<pair>[\"'], ?(?=[\"']))|(?P<gap>(?: is)?[ \t]{1,200}|[是为] ?))"
)
_QUOTED = (
    r"""[bfr]?(?:\\"(?P<a>[^"\n]+?)\\"|"(?![\s),;])(?P<b>(?:\\.|[^"\\\n])+)\""""
    r"""|'(?![\s),;])(?P<c>(?:\\.|[^'\\\n])+)'|[“‘](?P<d>[^“‘”’\n]+)[”’])"""
    r"""|(?P<e>[\[(]{1,2}b?["'][^\n\[\]()]*[\])]{1,2})"""
)
# A password may hold any punctuation, so it ends only where another setting or a command begins.
_BARE = (
    r"""["']?(?P<bare>(?!=)(?:(?![,;&][\w.-]{1,40}=|,["']|&&|\|\||[;|][a-z]{1,20} [-/~.$])"""
    r"""[^\s"`\u3000-\u9fff\uff00-\uffef])+)"""
)
# Placeholders such as $TOKEN, and paths to a secret, are not secrets themselves.
_PLACEHOLDER = (
    r"\[redacted|[\[(]?\$[({]|\{[\w.\[\]]*(?:\}|$)|\{['\"]|<[^<>]*>$|%s$|\W{0,3}$|[*.•]+$"
    r"|\$(?:[A-Z][A-Z_]*\d?|[a-z_]*(?:token|key|password|secret))$"
    r"|(?:~|\.\.?)?(?:/[a-z_.][a-z0-9_.-]*){2,}$"
)
_CODE = (
    r"[A-Za-z_][A-Za-z0-9_.]*[(\[](?:\s|$|[^\n)\]]*[)\]](?![^\s,;:.()\[\]}'`\"]))"
    r"|<[A-Za-z ]+>|(?:(?:self|args|cfg|config|settings|tokenizer)\.[\w.]+"
    r"|[A-Za-z_.]+\.[A-Za-z_]*(?i:token|key|pass|secret)[A-Za-z_]*"
    r"|(?:[a-z]+|[A-Z_]+)_(?i:token|key|password|secret)"
    r"|(?i:none|null|true|false|str|string|missing|required|invalid|expired|return|continue))"
    r"(?![^\s,;.)\]}])"
)
_EXAMINED = 300  # characters of a value
_LONGEST_QUOTE = 5000

# They are compiled at the first question, which keeps `%load_ext` quick.
_compiled = functools.cache(re.compile)


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    """The values of secret-looking variables. A short one would match ordinary text."""
    values = (environment[name].strip() for name in environment if is_secret_name(name))
    return [value for value in values if len(value) >= 6]


class Redactor:
    """Masks the given values, known formats, and what a name or a command gives away."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values = sorted(set(filter(None, values)), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, MARK)
        text = _compiled(_PRIVATE_KEY).sub(MARK, text)
        text = _compiled(_KEY_FORMATS).sub(lambda key: key[0] if _is_words(key[0]) else MARK, text)
        for place in _PLACES:
            text = _compiled(place).sub(_mask_place, text)
        # A lone surrogate, as in an undecodable file name, could be neither stored nor sent.
        return _mask_named(text).encode("utf-8", "backslashreplace").decode()

    def data(self, value: Json) -> Json:
        if isinstance(value, str):
            return self(value)
        if isinstance(value, list):
            return [self.data(item) for item in value]
        if isinstance(value, dict):
            return {
                self(name): MARK if is_secret_field(name, item) else self.data(item)
                for name, item in value.items()
            }
        return value


def _is_words(key: str) -> bool:
    """Whether it only begins as a key does, like "sk-learn-logisticregression-baseline"."""
    if re.fullmatch(r"hf_(?:[A-Z][a-z]{2,}){3,}", key):
        return True
    if not re.match(r"(?:sk-(?!proj-|ant-)|pypi-|[tu]-)[A-Za-z0-9]+[-_.]", key):
        return False
    for run in re.findall(r"[A-Za-z0-9]{16,}", key):
        letters = re.sub(r"\d{1,4}", "", run, count=2)
        spelt = re.fullmatch(r"[A-Z]{0,5}[a-z]{2,}(?:[A-Z]{1,5}[a-z]{2,})*", letters)
        vowels = len(re.findall("(?i)[aeiou]", letters))
        if not (spelt and len(run) <= 40 and 0.26 < vowels / len(letters) < 0.6):
            return False
    return True


def _mask_place(found: re.Match[str]) -> str:
    secret = found[0].removeprefix(found[1]).strip("\"'")
    return found[0] if _compiled(_PLACEHOLDER).match(secret) else found[1] + MARK


def _mask_named(text: str) -> str:
    parts, done = [], 0
    for named in _compiled(_NAMED).finditer(text):
        if named.start() >= done and (span := _secret_after(named)):
            parts += [text[done : span[0]], MARK]
            done = span[1]
    return "".join([*parts, text[done:]])


def _secret_after(named: re.Match[str]) -> tuple[int, int] | None:
    """Where the value after this name is, if it is a secret."""
    text, start = named.string, named.end()
    before = text[max(0, named.start() - 60) : named.start()]
    # The name's start and the word before it, as in "API key" and "next token", read backwards.
    stem = _compiled(r"(?a)^[\w.-]*(?: [A-Za-z]+)?").findall(before[::-1])[0][::-1]
    name = stem.rpartition(" ")[2] + named["end"]
    level = naming(stem + named["end"]) if name.isalpha() else naming(name)
    if level is Naming.HARMLESS or name == "PASS":
        return None
    quoted = _compiled(_QUOTED).match(text, start, start + _LONGEST_QUOTE)
    if (found := quoted or _compiled(_BARE).match(text, start, start + _EXAMINED)) is None:
        return None
    group = found.lastgroup or 0
    value = found[group] if quoted else found[group].rstrip(",;')]}\\")
    is_code = _compiled(_CODE).match(text, start, start + _EXAMINED)
    if (value == name and not quoted) or is_code or _compiled(_PLACEHOLDER).match(value):
        return None
    # A flag's value is the next word, and a Series is printed with its values in a column.
    is_row = len(named["gap"] or "") > 2 and before.removesuffix(stem)[-1:] in "\n"
    is_set = named["sign"] or name.startswith("--") or (is_row and named["gap"].isspace())
    if not _looks_secret(value, name, level, bool(is_set), bool(quoted) or "=" in named[0]):
        return None
    if not quoted and (whole := _compiled(_BARE).match(text, start)):
        value = whole["bare"].rstrip(",;')]}\\")
    return found.start(group), found.start(group) + len(value)


def _looks_secret(value: str, name: str, level: Naming, is_set: bool, is_literal: bool) -> bool:
    """The weaker the evidence from its name, the more key-like the value itself must be."""
    mixed = bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))
    if value.startswith("--"):
        return False
    if level is Naming.SURE:
        plain_word = value.rstrip(".?!").isalpha() and len(value) < 6
        return (is_literal or not plain_word) if is_set else mixed and len(value) >= 6
    if re.match(r"[▁Ġ#<\[]|[-+]?\d{1,7}(?:[.,]\d+)*(?:e-?\d+)?[A-Za-z%/]{0,4}$", value):
        return False  # a piece of a word, or a measurement
    if not is_set or name.endswith("key"):
        return mixed and len(value) >= 16 and not re.search(r"[ /]", value)
    return len(value) >= (6 if mixed else 8)
