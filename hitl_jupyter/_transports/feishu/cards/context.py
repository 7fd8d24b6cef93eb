"""Draws context blocks, sharing the card's room among them."""

from collections.abc import Mapping, Sequence

from ...._core.model import Block
from ...._core.present import block_text
from .elements import Element, box, columns, folded, line, note, plain, row
from .fit import CardText, Detail

# More than this goes behind "Show more", so that the buttons stay in sight.
_GLANCE_BYTES, _GLANCE_LINES = 700, 12
_ACROSS = 2  # previews
_GRID_COLUMNS, _GRID_ROWS, _GRID_CELL = 4, 7, 24


def draw(context: Sequence[Block], words: CardText, figures: Mapping[str, str]) -> list[Element]:
    if context and words.detail >= Detail.NO_CONTEXT:
        return [note(words.say("no_context"))]
    own = [block for block in context if block.option is None]
    previews = [block for block in context if block.option is not None]
    blocks = [*own[: words.budget.blocks], *previews[: words.budget.blocks]]
    texts = [block_text(block, image="") for block in blocks]
    elements: list[Element] = []
    beside: list[list[Element]] = []
    for block, text, share in zip(blocks, texts, _shares(texts, words.budget.context), strict=True):
        title = [note(words.clean(block.title))] if block.title else []
        if block.kind == "image":
            key = figures.get(block.text) if words.detail == Detail.FULL else None
            alt = plain(words.say("figure"))
            picture = {"tag": "img", "img_key": key, "alt": alt, "scale_type": "fit_horizontal"}
            shown = [*title, picture if key else note(words.clean(text) or words.say("no_figure"))]
            if block.option is None:
                elements += shown
            else:
                beside.append(shown)
        elif block.alert:
            elements.append(box([*title, line(words.clean(text, share), colour="red")], "red-50"))
        elif words.budget.grids and _suits_a_grid(block):
            elements.append(box([*title, *_grid(block, words)]))
        elif text.strip():
            size = "normal" if block.kind == "text" else "notation"
            elements += _passage(title, text, share, size, words)
    if len(beside) > _ACROSS:  # so that the last is as large as the others
        beside += [[note(" ")]] * (-len(beside) % _ACROSS)
    elements += [columns(beside[at : at + _ACROSS]) for at in range(0, len(beside), _ACROSS)]
    if len(blocks) < len(context):
        elements.append(note(words.say("no_context")))
    return elements


def _shares(texts: list[str], room: int) -> list[int]:
    """Short blocks stay whole, and the long ones split what is left."""
    sizes = [len(text.encode(errors="replace")) for text in texts]
    shares = [0] * len(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=sizes.__getitem__)):
        shares[index] = room // (len(texts) - done)
        room -= min(shares[index], sizes[index])
    return shares


def _passage(
    title: list[Element], text: str, share: int, size: str, words: CardText
) -> list[Element]:
    whole = words.clean(text, share, "\n")
    lines = whole.count("\n") + 1
    glance = min(_GLANCE_BYTES, len(whole.encode()) * _GLANCE_LINES // lines)
    if len(whole.encode()) <= 1.5 * glance:
        return [box([*title, line(whole, size)])]
    preview = box([*title, line(words.clean(text, glance, "\n"), size)])
    return [preview, folded(words.say("show_more"), [line(whole, size)])]


def _suits_a_grid(block: Block) -> bool:
    if block.kind != "table" or not 0 < len(block.rows) <= _GRID_ROWS:
        return False
    narrow = all(0 < len(cells) <= _GRID_COLUMNS for cells in block.rows)
    return narrow and all(len(cell) <= _GRID_CELL for cells in block.rows for cell in cells)


def _grid(block: Block, words: CardText) -> list[Element]:
    rows = [
        row([note(words.clean(cell) or " ", "default" if number else "grey") for cell in cells])
        for number, cells in enumerate(block.rows)
    ]
    return [*rows, note(words.clean(block.text))] if block.text else rows
