"""Takes a snapshot of context. It keeps no reference, so tensors and frames are free to go."""

import base64
import dataclasses
import io
import itertools
import os
import pprint
import sys
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._core.errors import UsageError
from ._core.model import Block
from ._core.redaction import MARK, Redactor, is_secret_name

_TEXT, _CELL, _ROWS, _COLUMNS, _FIELDS, _BLOCKS = 20_000, 300, 20, 12, 50, 30
_IMAGE_BYTES, _MOST_BYTES, _MOST_BLOCKS = 10_000_000, 30_000_000, 200
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


def snapshot(context: object, redact: Redactor) -> tuple[Block, ...]:
    if context is None:
        return ()
    blocks = tuple(_Snapshot(redact).blocks(context, ""))
    if len(blocks) > _MOST_BLOCKS or sum(len(block.text) for block in blocks) > _MOST_BYTES * 4 / 3:
        raise UsageError(
            f"The context is over the limit of {_MOST_BLOCKS} parts or {_MOST_BYTES // 10**6} MB. "
            "Give a summary, or fewer figures."
        )
    return blocks


class _Snapshot:
    def __init__(self, redact: Redactor) -> None:
        self._redact = redact

    def blocks(self, item: Any, title: str) -> list[Block]:
        try:
            return self._blocks(item, title)
        except Exception as error:  # a question is worth more than its illustration
            note = f"(This {type(item).__name__} could not be shown: {error})"
            return [Block("text", title, self._text(note))]

    def _blocks(self, item: Any, title: str) -> list[Block]:
        if isinstance(item, Block):
            rows = tuple(tuple(map(self._redact, row)) for row in item.rows)
            text = item.text if item.kind == "image" else self._text(item.text)
            return [dataclasses.replace(item, title=self._redact(item.title), text=text, rows=rows)]
        if isinstance(item, str):
            return [Block("text", title, self._text(item))] if item.strip() else []
        if isinstance(item, BaseException):
            lines = traceback.format_exception(item, limit=-8)
            return [Block("code", title, self._text("".join(lines).rstrip()))]
        if isinstance(item, list | tuple) and not _is_data(item):
            kept = [part for part in item if part is not None]
            more = [f"… and {len(kept) - _BLOCKS} more"] if len(kept) > _BLOCKS else []
            return [b for part in [*kept[:_BLOCKS], *more] for b in self.blocks(part, title)]
        item = _as_fields(item)
        if isinstance(item, Mapping):
            return self._fields(item, title)
        if _is_table(item):
            return [self._table(item, title)]
        if (image := _image(item)) is not None:
            return [_image_block(image, title)]
        return [Block("code", title, self._text(pprint.pformat(self._masked(item), compact=True)))]

    def _fields(self, mapping: Mapping[Any, Any], title: str) -> list[Block]:
        rows, large = [], []
        for name, value in itertools.islice(mapping.items(), _FIELDS):
            if _is_table(value) or _is_picture(value) or isinstance(value, BaseException):
                large += self.blocks(value, self._cell(name))
            else:
                rows.append((self._cell(name), self._cell(value, name)))
        if len(mapping) > _FIELDS:
            rows.append(("…", f"and {len(mapping) - _FIELDS} more"))
        return [Block("fields", title, rows=tuple(rows)), *large] if rows else large

    def _table(self, frame: Any, title: str) -> Block:
        frame = frame.to_frame() if hasattr(frame, "to_frame") and len(frame.shape) == 1 else frame
        names, head = list(frame.columns)[:_COLUMNS], frame.head(_ROWS)
        body: Iterable[Any]
        if hasattr(head, "itertuples"):  # pandas, whose index is worth a column
            names, body = [head.index.name or "", *names], head.itertuples(name=None)
        else:
            body = head.iter_rows()
        rows = [tuple(map(self._cell, row, names)) for row in body]
        height, width = frame.shape
        note = f"{height} rows × {width} columns" if height > _ROWS or width > _COLUMNS else ""
        return Block("table", title, note, (tuple(map(self._cell, names)), *rows))

    def _masked(self, value: Any, name: object = "", depth: int = 6) -> Any:
        """A copy without the strings that their names give away as secrets."""
        if isinstance(value, str):  # now, since its repr would escape what is looked for
            return MARK if is_secret_name(str(name)) else self._redact(value)
        value = _as_fields(value)
        if depth and isinstance(value, Mapping):
            return {key: self._masked(item, key, depth - 1) for key, item in value.items()}
        if depth and type(value) in (list, tuple):
            # In a command's arguments, a flag names the word after it.
            flags = (
                w if isinstance(w, str) and w[:2] == "--" and "=" not in w else name for w in value
            )
            pairs = zip(value[:1000], itertools.chain([name], flags), strict=False)
            items = [self._masked(item, flag, depth - 1) for item, flag in pairs]
            return type(value)(items + [...] * (len(value) > 1000))
        return value

    def _cell(self, value: object, name: object = "") -> str:
        text = str(self._masked(value, name))
        if isinstance(value, float):
            text = f"{value:,.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
        text = self._redact(text)
        return text if len(text) <= _CELL else text[: _CELL - 1] + "…"

    def _text(self, text: str) -> str:
        # Redacted before it is cut, or half a secret could get past the patterns.
        unread = max(0, len(text) - 4 * _TEXT)  # no secret is so long that this part could matter
        text = self._redact(text[: 2 * _TEXT] + text[-2 * _TEXT :] if unread else text)
        if len(text) <= _TEXT:
            return text
        gap = f"\n[… {len(text) + unread - _TEXT} characters left out …]\n"
        return text[: _TEXT // 2] + gap + text[-_TEXT // 2 :]


def _as_fields(item: Any) -> Any:
    """Settings objects, such as argparse's, by field: a field's name can mark it as a secret."""
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    is_namespace = type(item).__name__ in ("Namespace", "SimpleNamespace")
    return vars(item) if is_namespace or hasattr(type(item), "model_dump") else item


def _is_data(items: list[Any] | tuple[Any, ...]) -> bool:
    """A list of losses is one thing to show, not many."""
    return bool(items) and all(hasattr(item, "__round__") and not _is_table(item) for item in items)


def _is_table(item: Any) -> bool:
    return type(item).__module__.partition(".")[0] in ("pandas", "polars") and hasattr(item, "head")


def _is_picture(item: Any) -> bool:
    return hasattr(getattr(item, "figure", item), "savefig") or hasattr(item, "_repr_png_")


def _image(item: Any) -> bytes | None:
    if isinstance(item, os.PathLike):
        path = Path(item)
        is_image = path.suffix.lower() in (".png", ".jpg", ".jpeg", ".gif")
        return path.read_bytes() if is_image else None
    if isinstance(item, bytes):
        return item if item.startswith(tuple(_SIGNATURES)) else None
    if hasattr(figure := getattr(item, "figure", item), "savefig"):
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=144, bbox_inches="tight")
        return buffer.getvalue()
    if _is_pixels(item):
        item = sys.modules["PIL.Image"].fromarray(item)
    for method in ("_repr_png_", "_repr_jpeg_"):
        data = getattr(item, method, lambda: None)()
        data = data[0] if isinstance(data, tuple) else data
        if data:
            return base64.b64decode(data) if isinstance(data, str) else bytes(data)
    return None


def _is_pixels(item: Any) -> bool:
    shape: Any = getattr(item, "shape", ())
    coloured = len(shape) == 3 and shape[2] in (3, 4) and str(getattr(item, "dtype", "")) == "uint8"
    return coloured and "PIL.Image" in sys.modules


def _image_block(data: bytes, title: str) -> Block:
    mime = next((m for signature, m in _SIGNATURES.items() if data.startswith(signature)), None)
    if mime is None:
        raise ValueError("it is not a PNG, JPEG or GIF image")
    if len(data) > _IMAGE_BYTES:
        raise ValueError("the image is over 10 MB")
    return Block("image", title, base64.b64encode(data).decode(), mime=mime)
