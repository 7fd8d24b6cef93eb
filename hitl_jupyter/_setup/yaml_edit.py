"""Sets one value in a settings file's text, and leaves the rest as its author wrote it.

It edits the text at the positions that the parser gives. Loading and dumping the file, even with
ruamel.yaml's round trip, would drop some comments, move others, and respell values that we read as
written: the phone number +15551234567 on an allowlist would lose its plus.
"""

import json
import re
from collections.abc import Iterator

import yaml

from .._config.yaml_file import SHORT_KEYS, spelling

Value = str | tuple[str, ...]


class Uneditable(Exception):
    """The change would also change something else, as through an alias."""


def with_value(text: str, key: str, value: Value) -> str:
    """`key` is "section.name". Lines end in a bare newline."""
    if text and not text.endswith("\n"):
        text += "\n"
    try:
        edited = _edit(text, key, _render(value))
        if _values(edited) == _values(text) | {key: value}:
            return edited
    except yaml.YAMLError:
        pass
    raise Uneditable


def _edit(text: str, key: str, written: str) -> str:
    section, _, name = key.partition(".")
    root = yaml.compose(text, yaml.SafeLoader)
    entries = {path: (label, node) for path, label, node in _entries(root)}
    if found := [entries[path] for path in entries if _is_leaf(path, entries[path][1], key)]:
        return _replace(text, *max(found, key=lambda pair: pair[0].start_mark.index), written)
    if section not in entries:
        return f"{text}{section}:\n  {name}: {written}\n"
    label, node = entries[section]
    is_block = isinstance(node, yaml.MappingNode) and not node.flow_style
    if not (is_block or node.start_mark.index == node.end_mark.index):
        return f"{text}{key}: {written}\n"  # the reader takes a dotted name too
    indent = node.start_mark.column if is_block else label.start_mark.column + 2
    last = _last_leaf(node) if is_block else label
    at = text.index("\n", last.end_mark.index - 1) + 1
    return f"{text[:at]}{' ' * indent}{name}: {written}\n{text[at:]}"


def _replace(text: str, label: yaml.Node, node: yaml.Node, written: str) -> str:
    start, end = node.start_mark.index, _last_leaf(node).end_mark.index
    if node.start_mark.line == label.start_mark.line and "\n" not in text[start:end]:
        return f"{text[:start]}{' ' if start == end else ''}{written}{text[end:]}"
    # A value of several lines may have comments among them, so all of it becomes a comment.
    start, end = text.index(":", label.end_mark.index) + 1, text.index("\n", end - 1)
    first, *rest = text[start:end].split("\n")
    lines = [re.sub(r"^(\s*)(?=[^\s#])", r"\1# ", line) for line in [first, *rest]]
    return f"{text[:start]} {written}" + "\n".join(lines) + text[end:]


def _is_leaf(path: str, node: yaml.Node, key: str) -> bool:
    has_scalar = isinstance(node, yaml.ScalarNode) and bool(node.value)
    is_short = has_scalar and SHORT_KEYS.get(path) == key
    return path == key or is_short


def _last_leaf(node: yaml.Node) -> yaml.Node:
    """Where a block really ends. Its own end mark lies after the comments that follow it."""
    for _ in range(10):  # an alias can refer to itself
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return node


def _entries(root: yaml.Node | None, at: str = "") -> Iterator[tuple[str, yaml.Node, yaml.Node]]:
    for label, node in root.value if isinstance(root, yaml.MappingNode) else ():
        path = at + spelling(label)
        yield path, label, node
        if not at:
            yield from _entries(node, f"{path}.")


def _values(text: str) -> dict[str, object]:
    values: dict[str, object] = {}
    for path, _, node in _entries(yaml.compose(text, yaml.SafeLoader)):
        if isinstance(node, yaml.SequenceNode):
            items = (item.value if isinstance(item, yaml.ScalarNode) else "" for item in node.value)
            values[path] = tuple(items)
        elif isinstance(node, yaml.ScalarNode) and node.value:
            values[SHORT_KEYS.get(path, path)] = node.value
    return values


def _render(value: Value) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_render, value))}]"
    is_plain = re.fullmatch(r"[A-Za-z][\w.-]*", value) and yaml.safe_load(value) == value
    return value if is_plain else json.dumps(value, ensure_ascii=False)
