"""Figures and images, as blocks."""

import base64
import io
import os
import sys
from pathlib import Path
from typing import Any

from ..._core.model import Block

_IMAGE_BYTES = 10_000_000
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif")
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


def is_picture(item: Any) -> bool:
    return hasattr(getattr(item, "figure", item), "savefig") or hasattr(item, "_repr_png_")


def image_block(item: Any, title: str) -> Block | None:
    """None if the item is no image."""
    if (data := _bytes_of(item)) is None:
        return None
    mime = next((m for signature, m in _SIGNATURES.items() if data.startswith(signature)), None)
    if mime is None:
        raise ValueError("it is not a PNG, JPEG or GIF image")
    if len(data) > _IMAGE_BYTES:
        raise ValueError("the image is over 10 MB")
    return Block("image", title, base64.b64encode(data).decode(), mime=mime)


def _bytes_of(item: Any) -> bytes | None:
    if isinstance(item, os.PathLike):
        path = Path(item)
        return path.read_bytes() if path.suffix.lower() in SUFFIXES else None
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
