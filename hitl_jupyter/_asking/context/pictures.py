"""For `show=` and `preview=`, where an array is a picture, and a small one is scaled up."""

import contextlib
import dataclasses
import importlib
import io
import os
from collections.abc import Mapping
from typing import Any

from ..._core.model import Block
from ..._core.secret_names import is_secret_field
from .excerpt import CELL, as_fields
from .images import SUFFIXES, image_block
from .tables import is_frame

_LEAST, _MOST = 224, 1280  # pixels along the longer side
_CHANNELS = (1, 3, 4)
_SUFFIXES = (*SUFFIXES, ".bmp", ".tif", ".tiff", ".webp")


def as_shown(item: Any, title: str = "", depth: int = 2) -> Any:
    """The item as context, with its pictures drawn and its long texts whole."""
    if (image := _image(item)) is not None:
        return _block(image, title)
    if is_frame(item) and len(item.shape) == 1 and hasattr(item, "to_dict"):  # a table's row
        item = item.to_dict()
    if depth and isinstance(fields := as_fields(item), Mapping) and not isinstance(item, Block):
        return {name: _field(str(name), value) for name, value in fields.items()}
    if depth and type(item) in (list, tuple) and len(item) <= 30:
        return [as_shown(part, title, depth - 1) for part in item]
    return item


def _field(name: str, value: Any) -> Any:
    if isinstance(value, str) and len(value) > CELL and not is_secret_field(name, value):
        return Block("text", name, value)
    return as_shown(value, name, 0)


def _image(item: Any) -> Any:
    """As a PIL image, if it is one, or a file of one, or an array shaped like one."""
    if hasattr(item, "getpalette"):
        if item.mode[0] not in "IF":
            return item
        item = importlib.import_module("numpy").asarray(item)  # Pillow would clip it at 255
    if isinstance(item, os.PathLike) and os.fsdecode(item).lower().endswith(_SUFFIXES):
        try:
            with _pil().open(item) as image:
                return _image(image.copy())
        except ImportError:
            return None  # it is shown at its own size
    shape = tuple(item.shape) if hasattr(item, "dtype") and not is_frame(item) else ()
    if len(shape) == 3 and shape[2] not in _CHANNELS and shape[0] in _CHANNELS:
        sides: tuple[int, ...] = shape[1:]
    else:
        sides = shape[:2] if len(shape) == 2 or (len(shape) == 3 and shape[2] in _CHANNELS) else ()
    if not sides or min(sides) < 4:
        return None
    numpy = importlib.import_module("numpy")
    pixels = item.detach().cpu().float().numpy() if hasattr(item, "detach") else numpy.asarray(item)
    if pixels.dtype.hasobject:  # as from a data frame's row
        with contextlib.suppress(TypeError, ValueError):
            pixels = pixels.astype(float)
    if pixels.dtype.kind not in "buif":
        return None
    pixels = pixels if shape[:2] == sides else pixels.transpose(1, 2, 0)
    if pixels.dtype != numpy.uint8:
        pixels = numpy.nan_to_num(pixels.astype(float), posinf=0, neginf=0)
        low, high = pixels.min(), pixels.max()
        low, high = (0, 1) if low >= 0 and high <= 1 else (low, high)
        pixels = ((pixels - low) / (high - low or 1) * 255).round().astype(numpy.uint8)
    return _pil().fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)


def _block(image: Any, title: str) -> Block:
    pil, longer = _pil(), max(image.size)
    image = importlib.import_module("PIL.ImageOps").exif_transpose(image)
    if image.mode not in ("L", "RGB", "RGBA"):
        image = image.convert("RGBA")
    if longer < _LEAST:  # by a whole factor, so that each pixel stays a sharp square
        factor = -(-_LEAST // longer)
        image = image.resize((image.width * factor, image.height * factor), pil.NEAREST)
    image.thumbnail((_MOST, _MOST))
    is_photo, data = longer > 2 * _LEAST and image.mode == "RGB", io.BytesIO()
    image.save(data, "JPEG" if is_photo else "PNG", quality=92, compress_level=1)
    block = image_block(data.getvalue(), "")
    assert block is not None
    return dataclasses.replace(block, title=title)


def _pil() -> Any:
    try:
        return importlib.import_module("PIL.Image")
    except ImportError:
        raise ImportError("drawing an array needs Pillow: pip install pillow") from None
