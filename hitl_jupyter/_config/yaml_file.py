"""Reads a settings file, keeping each value's line for messages.

Scalars are taken as written, so that YAML cannot turn `off` into false or `1:30` into 90.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from .._core.errors import UsageError, suggest
from .._core.redaction import Redactor, is_secret_name
from .._core.text import decode
from .settings import SPECS

_NAMES = {spec.yaml: name for name, spec in SPECS.items() if spec.yaml}
_SECTIONS = {key.rpartition(".")[0] for key in _NAMES} - {""}
# What `transport: feishu` and `target: ou_…` are short for.
_SHORT = {"transport": "transport.tier", "target": "target.id"}


@dataclass
class Content:
    values: dict[str, tuple[object, str]] = field(default_factory=dict)  # and "file:line"
    warnings: list[str] = field(default_factory=list)


def read(path: Path) -> Content:
    try:
        root = yaml.compose(decode(path.read_bytes()), yaml.SafeLoader)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        # Its own text quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        place = f"{path}:{mark.line + 1}" if mark else path
        raise UsageError(f"{place}: this is not valid YAML: {problem}.") from None
    content = Content()
    if root is not None and not _is_blank(root):
        if not isinstance(root, yaml.MappingNode):
            line = root.start_mark.line + 1
            raise UsageError(f"{path}:{line}: expected settings, written as 'name: value'.")
        for key, node, line in _leaves(root, ""):
            _take(content, key, node, f"{path}:{line}")
    return content


def _leaves(mapping: yaml.MappingNode, prefix: str) -> Iterator[tuple[str, yaml.Node, int]]:
    for name, node in mapping.value:
        key = prefix + str(name.value).strip().lower().replace("-", "_")
        if key in _SECTIONS and isinstance(node, yaml.MappingNode):
            yield from _leaves(node, f"{key}.")
        elif not (_is_blank(node) and (key in _SECTIONS or key in _NAMES)):
            yield _SHORT.get(key, key), node, name.start_mark.line + 1


def _is_blank(node: yaml.Node) -> bool:
    return bool(node.tag == "tag:yaml.org,2002:null" or not node.value)


def _plain(node: yaml.Node, words: list[str], place: str, depth: int = 6) -> object:
    """The node as lists, dicts and strings. Each string is also added to `words`."""
    if isinstance(node, yaml.ScalarNode):
        words.append(node.value)
        return node.value
    if not depth or len(words) > 10_000:  # an alias can hold itself
        raise UsageError(f"{place}: this is nested too deeply, or too large, to be a setting.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, words, place, depth - 1) for item in node.value]
    return {str(name.value): _plain(item, words, place, depth - 1) for name, item in node.value}


def _take(content: Content, key: str, node: yaml.Node, place: str) -> None:
    words: list[str] = []
    written = _plain(node, words, place)
    name = _NAMES.get(key) or _NAMES.get(f"{key}_sec")
    if (name is None and is_secret_name(key)) or any(Redactor()(word) != word for word in words):
        content.warnings.append(
            f"{place}: {key} is a secret, and was ignored. Move it to the environment or to "
            "~/.config/hitl/credentials.env, and replace it if this file was ever shared."
        )
    elif key in _SECTIONS:
        example = next(known for known in _NAMES if known.startswith(f"{key}."))
        raise UsageError(f"{place}: {key} holds other settings, such as {example}.")
    elif name is None:
        moved = [
            known
            for known in _NAMES
            if key.rpartition(".")[2] in (known.rpartition(".")[2], _NAMES[known])
        ]
        advice = f"Did you mean {moved[0]!r}?" if moved else suggest(key, [*_NAMES, *_SECTIONS])
        content.warnings.append(f"{place}: unknown setting {key!r} was ignored. {advice}")
    elif written not in (words, *words) and not SPECS[name].structured:
        raise UsageError(f"{place}: {key} takes a plain value, not further settings.")
    else:
        if name in content.values:
            content.warnings.append(f"{place}: {key} is set twice, and this one counts.")
        try:
            content.values[name] = SPECS[name].read(written, key), place
        except UsageError as error:
            raise UsageError(f"{place}: {error}") from None
