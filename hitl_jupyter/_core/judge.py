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
    question = state.question
    if question.secret and reply.channel not in ("dialog", "terminal"):
        raise NotAnAnswer(say(question.language, "secret_local"))
    if question.named_only and not reply.named:
        raise NotAnAnswer(say(question.language, "hint_name_it", id=question.id))
    if reply.action == "default":
        if question.default is None:
            raise NotAnAnswer(hint(question))
        return question.default
    picks, text = reply.picks, (reply.text or "").strip()
    if picks is None and text and not reply.literal:
        picks = replies.match(question, text)
        text = text if picks is None else ""
        if picks is None and question.multiple and question.other:
            picks, text = replies.split_off(question, text)
    elif text and question.takes_text and (named := replies.by_name(question, text)) is not None:
        picks, text = (*(picks or ()), named), ""
    if picks is not None and not all(0 <= index < len(question.choices) for index in picks):
        raise NotAnAnswer(hint(question))
    chosen = tuple(sorted(set(picks or ())))
    if text and question.takes_text and (question.multiple or not chosen):
        return _typed(state, text, chosen)
    if not text and picks is not None and (question.multiple or len(chosen) == 1):
        # A bare "2" may have been typed for the question before this one.
        if not reply.named and any(question.choices[index].is_final for index in chosen):
            raise NotAnAnswer(say(question.language, "hint_name_it", id=question.id))
        return question.pick(*chosen)
    raise NotAnAnswer(hint(question))


def redacted(state: State, answer: Answer) -> Answer:
    if answer.text is None:
        return answer
    if state.question.secret:
        return Answer(MARK, MARK, (), MARK)
    return replace(answer, label=state.redact(answer.label), text=state.redact(answer.text))


def hint(question: Question) -> str:
    language = question.language
    if question.kind == "confirm":
        return say(language, "hint_confirm")
    if question.kind == "input":
        return say(language, "hint_input", type=question.type)
    marks = replies.menu(question)
    # A private question's options stay in the dialog, and this hint may go to a chat.
    shown = [] if question.private else list(zip(marks, question.choices, strict=True))[:8]
    options = ", ".join(f"{mark} ({choice.label})" for mark, choice in shown)
    if len(shown) < len(marks):
        options = f"{options}, … {marks[-1]}" if shown else f"{marks[0]} … {marks[-1]}"
    return say(language, "hint_several" if question.multiple else "hint_one", options=options)


def _typed(state: State, text: str, picks: tuple[int, ...]) -> Answer:
    question = state.question
    if state.parse is None:
        raise NeedsOwner
    try:
        value = state.parse(text)
    except ValueError as error:
        message = say(question.language, "hint_parse", text=text, type=question.type, why=error)
        raise NotAnAnswer(state.redact(message)) from None
    if not question.multiple:
        return Answer(value, text, (), text)
    chosen = question.pick(*picks)
    label = f"{chosen.label}, {text}" if picks else text
    return Answer([*chosen.value, value], label, picks, text)
