"""A form's fields, each filled in with its value or with what was last typed there."""

from ...._core import forms
from ...._core.model import FormField
from .. import taps
from .elements import Element, button, line, note, plain, short
from .view import View

_LONGEST = 1000


def draw(view: View) -> list[Element]:
    if view.private:
        return [line(view.words.say("hint_form"))]
    fields = view.question.fields
    # A field takes three elements or more, and those that can be edited matter most.
    ranked = sorted(range(len(fields)), key=lambda index: fields[index].type is None)
    shown = sorted(ranked[: view.words.budget.listed // 2])
    elements = [piece for index in shown for piece in _field(view, fields[index], index)]
    if left_out := len(fields) - len(shown):
        elements.append(note(view.words.say("more_fields", count=left_out)))
    value, role = view.value(text="[]"), {"name": "send_form", "form_action_type": "submit"}
    has_inputs = any("name" in each for each in elements)
    return (
        [*elements, button(view.words.say("submit"), value, "primary", **role)]
        if has_inputs
        else elements
    )


def as_words(view: View) -> list[Element]:
    fields = () if view.private else view.question.fields[: view.words.budget.listed]
    return [*(_fixed(view, field) for field in fields), line(view.words.say("hint_form"))]


def _field(view: View, field: FormField, index: int) -> list[Element]:
    words, name, given = view.words, f"{taps.FIELD}{index}", forms.text_of(field.value)
    menu, typed = forms.menu(field), view.draft.get(name, given)

    def is_intact(text: object) -> bool:
        """Text that would be changed on its way out must not come back as the person's."""
        return isinstance(text, str) and words.clean(text, 4 * _LONGEST) == text

    if field.type is None or not all(map(is_intact, [given, *menu])):
        return [_fixed(view, field)]
    title = words.clean(field.name)
    if 0 < len(menu) <= words.budget.buttons:
        now = typed if typed in menu else given or "None"
        options = [{"text": plain(short(each) or "“ ”"), "value": each} for each in menu]
        picker: Element = {
            "tag": "select_static",
            "name": name,
            "width": "fill",
            "options": options,
        }
        picker |= {"initial_index": menu.index(now) + 1} if now in menu else {}
        return [line(title), {**picker, "placeholder": plain(short(title))}]
    allowed = short(words.clean(forms.describe(field, words.language)))
    box = {"tag": "input", "name": name, "width": "fill", "label": plain(f"{title} ({allowed})")}
    box["default_value"] = typed[:_LONGEST] if is_intact(typed) else given
    return [box | {"placeholder": plain("None")} if field.optional else box]


def _fixed(view: View, field: FormField) -> Element:
    value = "None" if field.value is None else forms.text_of(field.value)
    return note(
        view.words.clean(f"{field.name}={value} ({forms.describe(field, view.words.language)})")
    )
