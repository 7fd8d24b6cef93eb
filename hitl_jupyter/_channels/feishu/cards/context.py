"""Draws context blocks, sharing the card's room among them."""

from collections.abc import Mapping, Sequence

from ...._core.model import Block
from .elements import Element, box, folded, line, note, plain, row
from .view import Detail, Pen

# More than this goes behind "Show more", so that the buttons stay in sight.
_GLANCE_BYTES, _GLANCE_LINES = 700, 12
_GRID_COLUMNS, _GRID_ROWS, _GRID_CELL = 4, 7, 24


def draw(context: Sequence[Block], pen: Pen, figures: Mapping[str, str]) -> list[Element]:
    if context and pen.detail >= Detail.NO_CONTEXT:
        return [note(pen.say("no_context"))]
    blocks = context[: pen.room.blocks]
    texts = list(map(_text, blocks))
    elements = []
    for block, text, share in zip(blocks, texts, _shares(texts, pen.room.context), strict=True):
        title = [note(pen.clean(block.title))] if block.title else []
        if block.kind == "image":
            key = figures.get(block.text) if pen.detail == Detail.FULL else None
            alt = plain(pen.say("figure"))
            picture = {"tag": "img", "img_key": key, "alt": alt, "scale_type": "fit_horizontal"}
            elements += [*title, picture if key else note(pen.say("no_figure"))]
        elif block.alert:
            elements.append(box([*title, line(pen.clean(text, share), colour="red")], "red-50"))
        elif pen.room.grids and _suits_a_grid(block):
            elements.append(box([*title, *_grid(block, pen)]))
        elif text.strip():
            elements += _passage(
                title, text, share, "notation" if block.kind != "text" else "normal", pen
            )
    if len(blocks) < len(context):
        elements.append(note(pen.say("no_context")))
    return elements


def _text(block: Block) -> str:
    if block.kind == "image":
        return ""
    joint = ": " if block.kind == "fields" else " | "
    return "\n".join(filter(None, [*map(joint.join, block.rows), block.text.strip("\n")]))


def _shares(texts: list[str], room: int) -> list[int]:
    """Short blocks stay whole, and the long ones split what is left."""
    sizes = [len(text.encode(errors="replace")) for text in texts]
    shares = [0] * len(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=sizes.__getitem__)):
        shares[index] = room // (len(texts) - done)
        room -= min(shares[index], sizes[index])
    return shares


def _passage(title: list[Element], text: str, share: int, size: str, pen: Pen) -> list[Element]:
    whole = pen.clean(text, share, "\n")
    lines = whole.count("\n") + 1
    glance = min(_GLANCE_BYTES, len(whole.encode()) * _GLANCE_LINES // lines)
    if len(whole.encode()) <= 1.5 * glance:
        return [box([*title, line(whole, size)])]
    preview = box([*title, line(pen.clean(text, glance, "\n"), size)])
    return [preview, folded(pen.say("show_more"), [line(whole, size)])]


def _suits_a_grid(block: Block) -> bool:
    if block.kind != "table" or not 0 < len(block.rows) <= _GRID_ROWS:
        return False
    narrow = all(0 < len(cells) <= _GRID_COLUMNS for cells in block.rows)
    return narrow and all(len(cell) <= _GRID_CELL for cells in block.rows for cell in cells)


def _grid(block: Block, pen: Pen) -> list[Element]:
    rows = [
        row([note(pen.clean(cell) or " ", "default" if number else "grey") for cell in cells])
        for number, cells in enumerate(block.rows)
    ]
    return [*rows, note(pen.clean(block.text))] if block.text else rows
