"""The means to answer: buttons, a form, or a menu to type from."""

from collections.abc import Iterator, Sequence

from ...._core import judge, present
from .. import taps
from . import form
from .elements import Element, button, folded, line, note, plain, row, short
from .view import View

_LABEL = 80  # leaves a button room for the star and the option's mark
_GLANCE, _BRIEF = 32, 6
_MARKS_ACROSS = 4
_MENU_IN_SIGHT = 12
_LONGEST_TEXT = 1000
_FIELDS = ("input", "select_static", "multi_select_static", "checker")


def to_answer(view: View) -> list[Element]:
    """The other offers come last, so that the options stay in place from one item to the next."""
    question = view.question
    labels = {name: present.extra(question, name, outside=True) for name in question.extras}
    extras = [button(view.words.clean(label), view.value(name)) for name, label in labels.items()]
    return [*_means(view), row(extras)] if extras else _means(view)


def _means(view: View) -> list[Element]:
    question = view.question
    if question.fields:
        # Beside Submit, a button for no changes would only lose what was typed.
        fields, keep = form.draw(view), button(view.words.say("keep_it"), view.value("default"))
        corrected = _default_of_its_own(view) if question.correction_of else []
        return [*corrected, *fields, *([] if any("name" in each for each in fields) else [keep])]
    if question.kind == "confirm":
        more = (_option(view, index) for index in range(2, len(question.choices)))
        return [_confirmation(view), *(piece for pieces in more for piece in pieces)]
    if question.multiple:
        return [*_default_of_its_own(view), *_several(view), *_by_name(view)]
    means = [*_one_of(view, view.offered), *_by_name(view), *_text_form(view)]
    return [*_default_of_its_own(view), *means]


def to_review(view: View) -> list[Element]:
    """Buttons to keep the choice, or to change it to any option that is not final."""
    question, decision = view.question, view.state.decision
    assert decision is not None and decision.answer is not None
    keep = view.words.say("keep", label=short(view.answer(decision.answer), _LABEL))
    if question.series:
        return [button(view.words.say("confirm"), view.value("default"), "primary")]
    if view.private:
        keep = view.words.say("keep_it")
    elif decision.answer.picks and not question.multiple:
        keep = view.marked(decision.answer.picks[0], keep)
    elements = [button(keep, view.value("default"), "primary")]
    if question.multiple or question.fields:
        return [*elements, *(form.draw(view) if question.fields else _several(view))]
    # On a private card, a gap among the marks would give the default away.
    others = [index for index in view.offered if view.private or index not in decision.answer.picks]
    return [*elements, *_one_of(view, others), *_text_form(view)]


def as_menu(view: View) -> list[Element]:
    """The options in words, for a card without buttons."""
    question = view.question
    if question.kind == "confirm":
        return [line(view.words.say("hint_confirm"))]
    if question.fields:
        return form.as_words(view)
    if question.kind == "input":
        return [line(view.words.say("hint_input", type=view.words.clean(judge.expected(question))))]
    if view.lacks_options:
        return _by_name(view)
    if view.private:
        return [line(view.words.say("hint_private"))]
    shown = _first(view, range(len(question.choices)))
    entries = [_entry(view, index, "\n     ") for index in shown]
    elements = [line("\n".join(entries[:_MENU_IN_SIGHT]))]
    if rest := entries[_MENU_IN_SIGHT:]:
        elements.append(folded(view.words.say("show_more"), [line("\n".join(rest))]))
    return [*elements, *_left_out(view, len(question.choices) - len(shown))]


def in_form(view: View, elements: list[Element]) -> list[Element]:
    """Feishu tells what a form holds only when it is submitted, and a redraw would lose that.

    So the buttons that lead to a redraw are in the form too, and submit it without meaning its
    fields. The form starts as late as it can, since Enter may press a form's first button.
    """
    if not any(each["tag"] in _FIELDS for each in elements):
        return elements
    is_input = [each["tag"] in _FIELDS or _arms(view, each) for each in elements]
    start = is_input.index(True)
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


def _confirmation(view: View) -> Element:
    is_risky = view.question.risk in ("high", "critical")
    kinds = ["primary_filled" if view.is_recommended(index) else "default" for index in (0, 1)]
    if not view.is_recommended(0):
        kinds[0] = "danger" if is_risky else "primary"
    return row([button(view.label(i), view.value(picks=[i]), kinds[i]) for i in (0, 1)])


def _default_of_its_own(view: View) -> list[Element]:
    """A default that is none of the options, such as that of a typed value."""
    default, question = view.question.free_default, view.question
    is_empty_choice = default and question.multiple and not default.value
    if default is None or view.private or is_empty_choice:
        return []
    label = view.words.say("use", label=short(view.answer(default), _LABEL))
    return [button(f"★ {label}", view.value("default"), "primary_filled")]


def _one_of(view: View, indices: Sequence[int]) -> list[Element]:
    if len(indices) > view.words.budget.buttons:
        starred = [piece for i in indices if view.is_recommended(i) for piece in _option(view, i)]
        picker = _picker(view, indices, "select_static", "choose")
        listed = [option["value"] for option in picker["options"]]
        if (chosen := view.draft.get(taps.SELECT)) in listed:
            picker["initial_index"] = listed.index(chosen) + 1
        submit = _submit(view, "pick_one", "submit", fields=[taps.SELECT])
        return [*starred, picker, submit, *_left_out(view, len(indices) - len(listed))]
    if view.private and view.question.kind != "confirm":
        marks = [button(view.label(index), view.value(picks=[index])) for index in indices]
        return [row(marks[at : at + _MARKS_ACROSS]) for at in range(0, len(marks), _MARKS_ACROSS)]
    options = [_option(view, index) for index in indices]
    is_brief = all(len(view.label(i)) <= _BRIEF and not _remarks(view, i) for i in indices)
    if view.question.series and is_brief:  # so that the item and its buttons share one screen
        return [row([each[0] for each in options[at : at + 3]]) for at in range(0, len(options), 3)]
    return [piece for pieces in options for piece in pieces]


def _option(view: View, index: int) -> list[Element]:
    choice, label, words = view.question.choices[index], view.label(index), view.words
    is_risky = choice.reversible is False or choice.risk in ("high", "critical")
    is_starred = view.state.is_open and view.is_recommended(index)
    kind = "danger" if is_risky else "primary_filled" if is_starred else "default"
    text, remarks = short(label, _LABEL), _remarks(view, index)
    if not view.state.is_open and view.question.kind != "confirm":
        text = words.say("use", label=text)
    text = view.marked(index, text)
    if is_starred:
        text, remarks = f"★ {text}", " · ".join(filter(None, [words.say("recommended"), remarks]))
    # A phone's button shows one short line, so a long label is given whole below it.
    below = "\n".join(filter(None, [label if len(label) > _GLANCE else "", remarks]))
    pieces = [button(text, view.value(picks=[index]), kind)]
    if below:
        pieces.append({**note(below, "red" if is_risky else "grey"), "margin": "-4px 0 4px 0"})
    return pieces


def _several(view: View) -> list[Element]:
    indices, left_out = view.offered, 0

    def is_ticked(index: int) -> bool:
        if isinstance(selected := view.draft.get(taps.SELECT), list):
            return str(index) in selected
        return view.draft.get(f"{taps.CHECK}{index}", view.is_recommended(index)) is True

    if len(indices) > view.words.budget.buttons:
        picker = _picker(view, indices, "multi_select_static", "choose_any")
        listed = [int(option["value"]) for option in picker["options"]]
        ticked = [str(index) for index in listed if is_ticked(index)]
        # Unlike other fields it is required by default, and "none" could not be sent.
        fields = [{**picker, "selected_values": ticked, "required": False}]
        left_out = len(indices) - len(listed)
    else:
        fields = []
        for index in indices:
            name, text = f"{taps.CHECK}{index}", plain(_entry(view, index, "\n"))
            fields.append(
                {"tag": "checker", "name": name, "checked": is_ticked(index), "text": text}
            )
    fields += [_text_field(view)] if view.question.takes_text else []
    submit = _submit(view, "pick_several", "submit", picks=[])
    return [*fields, submit, *_left_out(view, left_out)] if fields else []


def _text_form(view: View) -> list[Element]:
    if not view.question.takes_text:
        return []
    return [_text_field(view), _submit(view, "send_text", "send", fields=[taps.TEXT])]


def _text_field(view: View) -> Element:
    question = view.question
    hint = view.words.say("your_answer" if question.kind == "input" else "other")
    if question.type not in (None, "str") and not view.private:
        hint += f" ({view.words.clean(judge.expected(question))})"
    field = {"tag": "input", "name": taps.TEXT, "placeholder": plain(short(hint)), "width": "fill"}
    typed = str(view.draft.get(taps.TEXT) or "")[:_LONGEST_TEXT]
    # Text that would be changed on its way out must not be sent back as the person's.
    is_intact = typed and view.words.clean(typed, 4 * _LONGEST_TEXT) == typed
    return {**field, "default_value": typed} if is_intact else field


def _picker(view: View, indices: Sequence[int], tag: str, prompt: str) -> Element:
    def entry(index: int) -> str:
        if view.private:
            return view.marks[index]
        badges = present.option_badges(view.question, view.question.choices[index])
        return " · ".join([_starred(view, index, 60), *badges])

    return {
        "tag": tag,
        "name": taps.SELECT,
        "width": "fill",
        "placeholder": plain(view.words.say(prompt)),
        "options": [{"text": plain(entry(i)), "value": str(i)} for i in _first(view, indices)],
    }


def _first(view: View, indices: Sequence[int]) -> list[int]:
    """As many as there is room for, with the recommended ones among them."""
    ranked = sorted(indices, key=lambda index: not view.is_recommended(index))
    return sorted(ranked[: view.words.budget.listed])


def _left_out(view: View, count: int) -> list[Element]:
    return [note(view.words.say("more_options", count=count))] if count else []


def _by_name(view: View) -> list[Element]:
    is_needed = view.lacks_options and view.question.choices
    return [line(view.words.say("by_name"))] if is_needed else []


def _entry(view: View, index: int, joint: str) -> str:
    return joint.join(filter(None, [_starred(view, index), _remarks(view, index)]))


def _starred(view: View, index: int, limit: int = 1000) -> str:
    label = view.marked(index, short(view.label(index), limit))
    return view.words.say("starred", label=label) if view.is_recommended(index) else label


def _remarks(view: View, index: int) -> str:
    choice = view.question.choices[index]
    if view.private:
        return ""
    consequence = view.words.clean(choice.consequence or "")
    return " · ".join(filter(None, [consequence, *present.option_badges(view.question, choice)]))


def _submit(view: View, name: str, word: str, **value: object) -> Element:
    label, carried = view.words.say(word), view.value("answer", **value)
    return button(label, carried, "primary", name=name, form_action_type="submit")
