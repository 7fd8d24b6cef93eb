"""A tool's result that asks for a person.

The tool says what to ask. It has no say in what silence means: that always blocks.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._api import Duration, checks_keywords, start
from .._core import times
from .._core.errors import UsageError, one_of
from .._core.model import RISKS, Block
from .._option import Option
from .._request import Request
from . import danger
from .danger import Danger
from .fields import Fields, as_list

INPUT_TYPES = ("text", "choice", "multi_choice", "confirmation")


@checks_keywords
def resolve(
    result: Mapping[str, Any] | str, *, timeout: Duration | None = None, key: str | None = None
) -> Any:
    """Put a tool's request to a person: a dict, or its JSON.

        if hitl.resolve({"needsConfirmation": True, "confirmationMessage": "Delete the bucket?"}):
            ...

    `needsConfirmation` gives a bool. `needsUserInput` gives the text, the chosen option or a list
    of them. Silence raises `Unanswered`. `timeout` takes the place of the result's `timeoutMs`.
    """
    fields = Fields(given := _mapping(result))
    flags = ("needsConfirmation", "needsUserInput")
    confirms, asks = (danger.flag(fields.text(name) or "false", name) for name in flags)
    if confirms == asks:
        # Were a plain result handed back, `if resolve(result):` would take it for approval.
        raise UsageError("The result must set exactly one of needsConfirmation and needsUserInput.")
    headers, texts, buttons = _card(fields.get("cardData"))
    names = ["confirmationMessage"] if confirms else []
    text = fields.text(*names, "inputPrompt", "question", "message")
    text = text or next(iter(headers + texts), "") or fields.text("output")
    if not text:
        wanted = "confirmationMessage" if confirms else "inputPrompt or question"
        raise UsageError(f"The result does not say what to ask. Give it {wanted}.")
    options = [] if confirms else as_list(fields.get("inputOptions", "options")) or buttons
    one_of("risk", fields.text("riskLevel") or "high", RISKS)
    stated = danger.read("The result", given)
    request = request_for(
        text,
        "confirmation" if confirms else fields.text("inputType"),
        options,
        stated,
        timeout=_timeout(fields.get("timeoutMs")) if timeout is None else timeout,
        key=key,
    )
    output = fields.get("output")
    context = [
        stated.after(""),
        *(words for words in dict.fromkeys(headers + texts) if words != text),
        fields.get("context"),
        Block("code", text=output) if isinstance(output, str) else output,
    ]
    return start(request, context[:-1] if fields.text("output") == text else context).result()


def request_for(
    text: str, input_type: str | None, options: list[Any], stated: Danger, **terms: Any
) -> Request:
    """The question that an agent's words describe. They can only add to its danger."""
    usual = "choice" if options else "text"
    kind = one_of("inputType", (input_type or usual).replace("-", "_"), INPUT_TYPES)
    if kind == "confirmation":
        return Request(text, confirmation=True, risk=stated.risk or "high", **terms)
    if kind != "text" and not options:
        raise UsageError(f"inputType {kind!r} needs options to choose from.")
    return Request(
        text,
        [_option(item, stated) for item in options] or None,
        multiple=kind == "multi_choice",
        other=kind == "text",
        risk=stated.risk,
        reversible=False if stated.reversible is False else None,
        **terms,
    )


def _mapping(result: object) -> Mapping[Any, Any]:
    if isinstance(result, str | bytes):
        try:
            result = json.loads(result)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"The result is not valid JSON: {error}.") from None
    if not isinstance(result, Mapping):
        raise UsageError(f"resolve() takes a tool's dict, not a {type(result).__name__}.")
    return result


def _timeout(milliseconds: object) -> float | None:
    try:
        return times.seconds(f"{milliseconds or 0}ms") or None
    except UsageError:
        raise UsageError(f"timeoutMs must be a number, not {milliseconds!r}.") from None


def _card(card: object) -> tuple[list[str], list[str], list[Any]]:
    """Its headers, its texts and its buttons."""
    blocks = as_list(Fields(card).get("blocks")) if isinstance(card, Mapping) else []
    headers, texts, buttons = list[str](), list[str](), list[Any]()
    for block in (Fields(item) for item in blocks if isinstance(item, Mapping)):
        buttons += as_list(block.get("buttons"))
        if words := block.text("text"):
            (headers if block.text("type") == "header" else texts).append(words)
    return headers, texts, buttons


def _option(item: Any, whole: Danger) -> Option:
    given = item if isinstance(item, Mapping) else {"value": item}
    fields = Fields(given)
    label = fields.text("label", "text", "title", "value", "action", "id")
    if not label:
        raise UsageError(f"The option {item!r} has no text.")
    value, consequence = (
        fields.get("value", "action", "id"),
        fields.text("consequence", "description"),
    )
    # A card's red button says that the risk is high, and no more.
    styled = {"risk": "high"} if fields.text("style") == "danger" else {}
    plain = {name: field for name, field in given.items() if name != "style"}
    own = danger.read(f"Option {label}", plain, styled, text=f"{label}. {consequence}")
    own = replace(own, reversible=False if own.reversible is False else None).under(whole, label)
    return Option(
        label if value is None else value,
        label,
        consequence=own.after(consequence) or None,
        risk=own.risk,
        reversible=own.reversible,
    )
