"""Feishu tells what a form holds only when it is submitted, and a redraw would lose that.

So the buttons that lead to a redraw are in the form too, and submit it without meaning its fields.
"""

from collections.abc import Iterator, Sequence

from .elements import Element
from .view import View

_FIELDS = ("input", "select_static", "multi_select_static", "checker")


def in_form(view: View, elements: list[Element]) -> list[Element]:
    """The form starts as late as it can, in case a client gives Enter to its first button."""
    if not any(each["tag"] in _FIELDS for each in elements):
        return elements
    start = next(
        i for i, each in enumerate(elements) if each["tag"] in _FIELDS or _arms(view, each)
    )
    inside = elements[start:]
    for number, each in enumerate(_buttons(inside)):
        if "form_action_type" not in each:
            each |= {"name": f"button{number}", "form_action_type": "submit"}
            each["behaviors"][0]["value"]["fields"] = []
    form = {"tag": "form", "name": "answer", "vertical_spacing": "8px", "elements": inside}
    return [*elements[:start], form]


def _arms(view: View, element: Element) -> bool:
    picks = (each["behaviors"][0]["value"].get("picks") for each in _buttons([element]))
    return any(each and view.question.is_critical(view.question.pick(*each)) for each in picks)


def _buttons(elements: Sequence[Element]) -> Iterator[Element]:
    for element in elements:
        if element["tag"] == "button":
            yield element
        yield from _buttons(element.get("elements") or element.get("columns") or ())
