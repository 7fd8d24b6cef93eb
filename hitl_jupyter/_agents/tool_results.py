"""A tool's result that asks for a person.

The tool says what to ask, but it cannot give a default: with no answer, the question blocks.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._asking.arguments import make_request
from .._asking.option import Option
from .._asking.request import Request
from .._asking.terms import Duration
from .._core import times
from .._core.errors import UsageError, one_of
from .._core.model import RISKS, Block
from . import danger
from .danger import Danger
from .fields import Fields, as_list

INPUT_TYPES = ("text", "choice", "multi_choice", "confirmation")


def read(result: object, timeout: Duration | None, key: str | None) -> tuple[Request, list[object]]:
    """The question that a result asks, and its context."""
    fields = Fields(given := _mapping(result))
    flags = ("needsConfirmation", "needsUserInput")
    confirms, asks = (danger.flag(fields.text(name) or "false", name) for name in flags)
    if confirms == asks:
        # A result that asks nothing is not returned: `if resolve(result):` would see an approval.
        raise UsageError("The result must set exactly one of needsConfirmation and needsUserInput.")
    card_texts, buttons = _card(fields.get("cardData"))
    names = ["confirmationMessage"] if confirms else []
    text = fields.text(*names, "inputPrompt", "question", "message")
    text = text or next(iter(card_texts), "") or fields.text("output")
    if not text:
        wanted = "confirmationMessage" if confirms else "inputPrompt or question"
        raise UsageError(f"The result does not say what to ask. Give it {wanted}.")
    options = [] if confirms else as_list(fields.get("inputOptions", "options")) or buttons
    one_of("risk", fields.text("riskLevel") or "high", RISKS)
    stated = danger.read("The result", given)
    input_type = "confirmation" if confirms else fields.text("inputType")
    timeout = _timeout(fields.get("timeoutMs")) if timeout is None else timeout
    request = request_for(text, input_type, options, stated, timeout=timeout, key=key)
    rest_of_card = (words for words in dict.fromkeys(card_texts) if words != text)
    context = [stated.appended_to(""), *rest_of_card, fields.get("context")]
    if fields.text("output") != text:
        output = fields.get("output")
        context.append(Block("code", text=output) if isinstance(output, str) else output)
    return request, context


def request_for(
    text: str, input_type: str | None, options: list[Any], stated: Danger, **terms: Any
) -> Request:
    """The question that an agent describes. It can mark things irreversible, never reversible."""
    usual = "choice" if options else "text"
    kind = one_of("inputType", (input_type or usual).replace("-", "_"), INPUT_TYPES)
    if kind == "confirmation":
        return make_request(text, confirmation=True, risk=stated.risk or "high", **terms)
    if kind != "text" and not options:
        raise UsageError(f"inputType {kind!r} needs options to choose from.")
    return make_request(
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


def _card(card: object) -> tuple[list[str], list[Any]]:
    """Its texts, headers first, and its buttons."""
    given = as_list(Fields(card).get("blocks")) if isinstance(card, Mapping) else []
    blocks = [Fields(item) for item in given if isinstance(item, Mapping)]
    buttons = [button for block in blocks for button in as_list(block.get("buttons"))]
    blocks.sort(key=lambda block: block.text("type") != "header")
    return [text for block in blocks if (text := block.text("text"))], buttons


def _option(item: Any, whole: Danger) -> Option[Any]:
    given = item if isinstance(item, Mapping) else {"value": item}
    fields = Fields(given)
    label = fields.text("label", "text", "title", "value", "action", "id")
    if not label:
        raise UsageError(f"The option {item!r} has no text.")
    value = fields.get("value", "action", "id")
    consequence = fields.text("consequence", "description")
    # A card's red button means a high risk, but not that the action is irreversible.
    styled = {"risk": "high"} if fields.text("style") == "danger" else {}
    plain = {name: field for name, field in given.items() if name != "style"}
    own = danger.read(f"Option {label}", plain, styled, text=f"{label}. {consequence}")
    own = replace(own, reversible=False if own.reversible is False else None).within(whole, label)
    value, effect = label if value is None else value, own.appended_to(consequence) or None
    return Option(value, label, consequence=effect, risk=own.risk, reversible=own.reversible)
