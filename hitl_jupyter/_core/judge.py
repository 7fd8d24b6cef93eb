"""Decides whether a reply is a valid answer to a question."""

from dataclasses import replace

from . import forms, replies
from .bounds import Bounds
from .model import Answer, Json, Question, Reply, State
from .redaction import MARK
from .text import clip
from .words import say


class NotAnAnswer(Exception):
    """The reply settles nothing. The message is a hint for whoever made it."""


class NeedsOwner(Exception):
    """Only the process that asked can read this reply, since it alone has the type."""


def read(state: State, reply: Reply) -> tuple[Answer, Reply]:
    """The unredacted answer, and the reply with any reason in its text moved to `reasoning`."""
    question, language = state.question, state.question.language
    if question.secret and reply.channel not in ("dialog", "terminal"):
        raise NotAnAnswer(say(language, "secret_local"))
    if question.named_only and not reply.named:
        raise NotAnAnswer(say(language, "hint_name_it", id=question.id))
    if is_too_long(reply):
        raise NotAnAnswer(say(language, "hint_long", most=f"{replies.LONGEST:,}"))
    if reply.action not in ("answer", "default"):
        return _extra(question, reply), reply
    if question.ends_series and reply.action != "default":
        raise NotAnAnswer(say(language, "hint_series"))
    text, reading = (reply.text or "").strip(), None
    if question.fields and text and reply.action == "answer":
        return _filled_in(state, text, reply), reply
    is_in_words = reply.action != "default" and reply.picks is None and text and not reply.literal
    if is_in_words and not question.secret:
        reading = replies.read(question, text, saw_menu=_saw_menu(question, reply))
    answer = _answer(state, reply, text, reading)
    # A bare "2" may have been typed for the question before this one.
    if not reply.named and any(question.choices[index].is_final for index in answer.picks):
        raise NotAnAnswer(say(language, "hint_name_it", id=question.id))
    if reading is None:
        return answer, reply
    # Words around a yes might limit it, so they get a hint. `--reason` marks them as harmless.
    qualified = reply.channel != "cli" and replies.qualifies(reply.reasoning or "")
    if _is_approval(question, answer) and (qualified or not reading.is_plain):
        raise NotAnAnswer(f"{say(language, 'hint_plain')} {hint(question, reply)}")
    reasoning = "\n".join(filter(None, [reading.reason, reply.reasoning]))
    return answer, replace(reply, reasoning=reasoning or None)


def typed(state: State, text: str) -> Answer:
    """Text that is known to be a value, such as an earlier answer's. It may be a form's changes."""
    if state.question.fields:
        return _filled_in(state, text, Reply(state.question.id, "cli"))
    return _typed(state, text, ())


def bounds_of(question: Question) -> Bounds | None:
    has_range = (question.min, question.max) != (None, None)
    return Bounds(str(question.type), question.min, question.max) if has_range else None


def expected(question: Question) -> str:
    """What typed text must be."""
    bounds = bounds_of(question)
    return bounds.describe(question.language) if bounds else question.type or "str"


def is_too_long(reply: Reply) -> bool:
    return max(len(reply.text or ""), len(reply.reasoning or "")) > replies.LONGEST


def redacted(state: State, answer: Answer) -> Answer:
    if answer.text is None:
        return answer
    if state.question.secret:
        return Answer(MARK, MARK, (), MARK)
    return replace(answer, label=state.redact(answer.label), text=state.redact(answer.text))


def hint(question: Question, reply: Reply) -> str:
    language = question.language
    if question.kind == "confirm":
        return say(language, "hint_confirm")
    if question.kind == "input":
        return say(
            language, "hint_form" if question.fields else "hint_input", type=expected(question)
        )
    if question.private and reply.channel not in ("dialog", "terminal", "cli"):
        return say(language, "hint_private")
    listed, saw_menu, marks = [], _saw_menu(question, reply), replies.menu(question)[:8]
    for index, picks in enumerate(replies.match_each(question, marks)):
        label = question.choices[index].label
        listed.append(f"{marks[index]} ({label})" if saw_menu and picks == (index,) else label)
    options = ", ".join(listed + ["…"] * (len(question.choices) > 8))
    return say(language, "hint_several" if question.multiple else "hint_one", options=options)


def _saw_menu(question: Question, reply: Reply) -> bool:
    """Whether marks such as "2" count. A private question's or a confirmation's card has none."""
    if reply.channel in ("terminal", "cli"):
        return reply.saw_menu
    unmarked = question.kind == "confirm" and reply.channel != "inbox"
    return reply.saw_menu and not (question.private or unmarked)


def _is_approval(question: Question, answer: Answer) -> bool:
    choices = [question.choices[index] for index in answer.picks]
    says_yes = any(choice.value is True or replies.sense(choice.label) for choice in choices)
    return says_yes or question.is_final(answer)


def _answer(state: State, reply: Reply, text: str, reading: replies.Reading | None) -> Answer:
    question, picks = state.question, reply.picks
    if reply.action == "default" or (reading and reading.is_default):
        if question.default is None:
            raise NotAnAnswer(hint(question, reply))
        return question.default
    if reading is not None:
        picks, text = reading.picks, reading.value or ""
    elif text and question.other:
        picks, text = _among_free_text(question, reply, text)
    if picks is not None and not all(0 <= index < len(question.choices) for index in picks):
        raise NotAnAnswer(hint(question, reply))
    chosen = tuple(sorted(set(picks or ())))
    if text and question.takes_text and (question.multiple or not chosen):
        return _typed(state, text, chosen)
    if not text and picks is not None and (question.multiple or len(chosen) == 1):
        return question.pick(*chosen)
    raise NotAnAnswer(hint(question, reply))


def _among_free_text(
    question: Question, reply: Reply, text: str
) -> tuple[tuple[int, ...] | None, str]:
    """Free text that names an option picks it. Otherwise it would skip the option's checks."""
    ticked = reply.picks or ()
    if named := replies.by_name(question, text):
        if len(named) > 1 or not (reply.literal or ticked):  # a typed reply would have matched
            raise NotAnAnswer(hint(question, reply))
        return (*ticked, *named), ""
    if not question.multiple:
        return reply.picks, text
    saw_menu = not reply.literal and _saw_menu(question, reply)
    picks, rest = replies.split_off(question, text, saw_menu=saw_menu)
    return (*ticked, *picks), rest


def _typed(state: State, text: str, picks: tuple[int, ...]) -> Answer:
    question = state.question
    if state.parse is None:
        raise NeedsOwner
    try:
        value = state.parse(text)
    except ValueError as error:
        # Redacted before it is cut, or half a secret could get past the patterns.
        said, why = (state.redact(each)[:200] for each in (text, str(error)))
        hint = say(question.language, "hint_parse", text=said, type=question.type, why=why)
        raise NotAnAnswer(hint) from None
    try:
        if bounds := bounds_of(question):
            bounds.check(value)
    except ValueError:
        words = {"text": state.redact(text)[:200], "allowed": expected(question)}
        raise NotAnAnswer(say(question.language, "hint_bounds", **words)) from None
    if not question.multiple:
        return Answer(value, text, (), text)
    chosen = question.pick(*picks)
    label = f"{chosen.label}, {text}" if picks else text
    return Answer([*chosen.value, value], label, picks, text)


def _filled_in(state: State, text: str, reply: Reply) -> Answer:
    question, language = state.question, state.question.language
    if state.parse is None:  # a claim made elsewhere would hold only the redacted text
        raise NeedsOwner
    try:
        changes = forms.read(question.fields, text, language)
        state.parse(words := forms.in_words(question.fields, changes))  # as the caller's types
    except ValueError as error:
        is_hidden = question.private and reply.channel not in ("dialog", "terminal", "cli")
        why = hint(question, reply) if is_hidden else clip(state.redact(str(error)), 800)
        raise NotAnAnswer(say(language, "form_refused", why=why)) from None

    def logged(value: Json) -> Json:
        if isinstance(value, list):
            return list(map(logged, value))
        return state.redact(value) if isinstance(value, str) else value

    values = {field.name: logged(changes.get(field.name, field.value)) for field in question.fields}
    return Answer(values, words or say(language, "as_given"), (), words)


def _extra(question: Question, reply: Reply) -> Answer:
    if reply.action == "same" and question.same:
        return question.same
    if reply.action == "skip" and question.is_item:
        return Answer(None, say(question.language, "skipped"))
    raise NotAnAnswer(say(question.language, "not_offered"))
