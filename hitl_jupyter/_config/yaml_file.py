"""Reads a settings file, keeping each value's line for messages.

Scalars are taken as written, so that YAML cannot turn `off` into false or `1:30` into 90.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from .._core.errors import UsageError, suggest
from .._core.redaction import Redactor, is_secret_name
from .._core.text import decode
from .settings import Table
from .variables import Values

# What `transport: NAME` and `target: ID` are short for.
SHORT_KEYS = {"transport": "transport.tier", "target": "target.id"}


def read(path: Path, table: Table, warn: Callable[[str], None]) -> Values:
    try:
        root = yaml.compose(decode(path.read_bytes()), yaml.SafeLoader)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        # Not str(error), which quotes the line: that may hold a secret.
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        place = f"{path}:{mark.line + 1}" if mark else path
        raise UsageError(f"{place}: this is not valid YAML: {problem}.") from None
    values: Values = {}
    if root is not None and not _is_blank(root):
        if not isinstance(root, yaml.MappingNode):
            line = root.start_mark.line + 1
            raise UsageError(f"{path}:{line}: expected settings, written as 'name: value'.")
        for key, node, line in _leaves(root, "", table):
            place = f"{path}:{line}"
            if found := _setting(table, key, node, place, warn):
                if found[0] in values:
                    warn(f"{place}: {key} is set twice, and this one counts.")
                values[found[0]] = found[1], place
    return values


def spelling(name: yaml.Node) -> str:
    """A key as the table spells it."""
    return str(name.value).strip().lower().replace("-", "_")


def _leaves(mapping: yaml.Node, prefix: str, table: Table) -> Iterator[tuple[str, yaml.Node, int]]:
    for name, node in mapping.value:
        key = prefix + spelling(name)
        if key in table.sections and isinstance(node, yaml.MappingNode):
            yield from _leaves(node, f"{key}.", table)
        elif not (_is_blank(node) and (key in table.sections or key in table.by_key)):
            yield SHORT_KEYS.get(key, key), node, name.start_mark.line + 1


def _is_blank(node: yaml.Node) -> bool:
    return bool(node.tag == "tag:yaml.org,2002:null" or not node.value)


def _plain(node: yaml.Node, words: list[str], place: str, depth: int = 6) -> object:
    """The node as lists, dicts and strings. Each string is also added to `words`."""
    if isinstance(node, yaml.ScalarNode):
        words.append(node.value)
        return node.value
    if not depth or len(words) > 10_000:  # an alias can refer to itself
        raise UsageError(f"{place}: this is nested too deeply, or too large, to be a setting.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, words, place, depth - 1) for item in node.value]
    return {str(name.value): _plain(item, words, place, depth - 1) for name, item in node.value}


def _setting(
    table: Table, key: str, node: yaml.Node, place: str, warn: Callable[[str], None]
) -> tuple[str, object] | None:
    """The setting's name and its value, or None if the line is ignored."""
    words: list[str] = []
    written, keys = _plain(node, words, place), table.by_key
    name = keys.get(key) or keys.get(f"{key}_sec")
    if (name is None and is_secret_name(key)) or any(Redactor()(word) != word for word in words):
        warn(
            f"{place}: {key} is a secret, and was ignored. Move it to the environment or to "
            "~/.config/hitl/credentials.env, and replace it if this file was ever shared."
        )
        return None
    if key in table.sections:
        example = next(known for known in keys if known.startswith(f"{key}."))
        raise UsageError(f"{place}: {key} holds other settings, such as {example}.")
    if name is None:
        last = key.rpartition(".")[2]
        moved = [known for known in keys if last in (known.rpartition(".")[2], keys[known])]
        advice = f"Did you mean {moved[0]!r}?" if moved else suggest(key, [*keys, *table.sections])
        warn(f"{place}: unknown setting {key!r} was ignored. {advice}")
        return None
    if written not in (words, *words) and not table.specs[name].is_nested:
        raise UsageError(f"{place}: {key} takes a plain value, not further settings.")
    try:
        return name, table.specs[name].read(written, key)
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None
