"""Decides whether a reply is a valid answer to a question."""

from dataclasses import replace

from . import replies
from .model import Answer, Question, Reply, State
from .redaction import MARK
from .words import say


class NotAnAnswer(Exception):
    """The reply settles nothing. The message is a hint for whoever made it."""


class NeedsOwner(Exception):
    """Only the process that asked can read this reply, since it alone has the type."""


def answer_in(state: State, reply: Reply) -> Answer:
    """The answer that a reply holds, with its text not yet redacted."""
    return read(state, reply)[0]


def read(state: State, reply: Reply) -> tuple[Answer, Reply]:
    """The answer, and the reply with any reason that its text gave moved to `reasoning`."""
    question, language = state.question, state.question.language
    if question.secret and reply.channel not in ("dialog", "terminal"):
        raise NotAnAnswer(say(language, "secret_local"))
    if question.named_only and not reply.named:
        raise NotAnAnswer(say(language, "hint_name_it", id=question.id))
    if is_too_long(reply):
        raise NotAnAnswer(say(language, "hint_long", most=f"{replies.LONGEST:,}"))
    text, reading = (reply.text or "").strip(), None
    is_in_words = reply.action != "default" and reply.picks is None and text and not reply.literal
    if is_in_words and not question.secret:
        reading = replies.read(question, text, saw_menu=_saw_menu(question, reply))
    answer = _answer(state, reply, text, reading)
    # A bare "2" may have been typed for the question before this one.
    if not reply.named and any(question.choices[index].is_final for index in answer.picks):
        raise NotAnAnswer(say(language, "hint_name_it", id=question.id))
    if reading is None:
        return answer, reply
    # No reader can be sure that the words around a yes leave it a yes. `--reason` says they do.
    qualified = reply.channel != "cli" and replies.qualifies(reply.reasoning or "")
    if _gives_leave(question, answer) and (qualified or not reading.is_plain):
        raise NotAnAnswer(f"{say(language, 'hint_plain')} {hint(question, reply)}")
    reasoning = "\n".join(filter(None, [reading.reason, reply.reasoning]))
    return answer, replace(reply, reasoning=reasoning or None)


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
        return say(language, "hint_input", type=question.type)
    if question.private and reply.channel not in ("dialog", "terminal", "cli"):
        return say(language, "hint_private")
    listed, saw_menu = [], _saw_menu(question, reply)
    for index, mark in enumerate(replies.menu(question)[:8]):
        label = question.choices[index].label
        counts = saw_menu and replies.match(question, mark) == (index,)
        listed.append(f"{mark} ({label})" if counts else label)
    options = ", ".join(listed + ["…"] * (len(question.choices) > 8))
    return say(language, "hint_several" if question.multiple else "hint_one", options=options)


def _saw_menu(question: Question, reply: Reply) -> bool:
    """A private question's menu stays at the keyboard, and a confirmation's card has no marks."""
    if reply.channel in ("terminal", "cli"):
        return reply.saw_menu
    unmarked = question.kind == "confirm" and reply.channel != "inbox"
    return reply.saw_menu and not (question.private or unmarked)


def _gives_leave(question: Question, answer: Answer) -> bool:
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
    """An option's name is that option, wherever it is typed, or it would skip its safeguards."""
    ticked = reply.picks or ()
    if named := replies.by_name(question, text):
        if len(named) > 1 or not (reply.literal or ticked):  # else it would have been read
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
        raise NotAnAnswer(
            say(question.language, "hint_parse", text=said, type=question.type, why=why)
        ) from None
    if not question.multiple:
        return Answer(value, text, (), text)
    chosen = question.pick(*picks)
    label = f"{chosen.label}, {text}" if picks else text
    return Answer([*chosen.value, value], label, picks, text)
