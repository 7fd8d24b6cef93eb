"""What people do in the chat: tap cards, and send, edit and recall messages."""

from collections import Counter
from collections.abc import Sequence

from . import card_read, wire
from .card_check import check_replacement
from .errors import ApiError
from .hub import Hub
from .model import CARD_CALLBACK, DAY, MESSAGE_EVENT, RECALL_EVENT, App, Chat, Json, Message, Push
from .tenant import Tenant

TOAST_TYPES = ("info", "success", "error", "warning")

# Where a field outside a form reports its value.
_VALUE_KEYS = {"input": "input_value", "select_static": "option", "checker": "checked"}


class People:
    """Used only on the server's thread. What a phone would not let one do raises ValueError."""

    def __init__(self, tenant: Tenant, hub: Hub) -> None:
        self._tenant = tenant
        self._hub = hub
        self._in_flight: Counter[str] = Counter()

    def is_tapping(self, message: Message) -> bool:
        return self._in_flight[message.message_id] > 0

    async def tap(
        self, message: Message, shown: Json, element: Json, user: str, entered: Json
    ) -> Push:
        """Taps an element of `shown`, the version of the card that was on screen.

        `entered` holds a form's values by name, or a lone field's under "value".
        """
        if message.recalled or element.get("disabled"):
            raise ValueError("That cannot be tapped: it is disabled, or the card was recalled.")
        tenant = self._tenant
        form = card_read.form_around(shown, element)
        action = _action(element, form, entered)
        with tenant.changing():
            app = tenant.apps.get(message.sender, tenant.app)
            event = wire.tap_event(tenant, app, message, user, action)
        push = Push(message.sender, message.message_id, event)
        lifetime = (14 if card_read.is_v2(message.card) else 30) * DAY
        if tenant.clock() - message.created > lifetime:
            push.error = 230031
        elif form and not all(item.get("name") for item in _form_items(form)):
            push.error = 200530
        return await self.send_tap(push)

    async def send_tap(self, push: Push) -> Push:
        tenant, message = self._tenant, self._tenant.messages[push.message_id]
        app = tenant.apps.get(push.app_id)
        if app is None or CARD_CALLBACK not in app.callbacks:
            push.error = 200340
        response = {}
        if not push.error:
            self._in_flight[message.message_id] += 1
            try:
                response = await self._hub.deliver(push, self._hub.settings.tap_frame_type)
            finally:
                self._in_flight[message.message_id] -= 1
        with tenant.changing():
            push.error = push.error or self._apply(response, push, message)
            tenant.pushes.append(push)
        return push

    async def say(
        self,
        content: Json,
        user: str,
        chat: Chat,
        quote: Message | None,
        thread: bool = False,
        mentions: Sequence[str] = (),
        kind: str = "text",
    ) -> Message:
        tenant = self._tenant
        if chat.kind == "p2p" and not chat.apps[0].hears_direct_messages:
            raise ValueError(f"This chat has no input box: the app does not get {MESSAGE_EVENT}.")
        with tenant.changing():
            message = tenant.post(chat, user, kind, content, quote, thread)
            message.mentions = list(mentions)
            pushes = [
                Push(app.app_id, message.message_id, wire.message_event(tenant, app, message))
                for app in chat.apps
                if _hears(app, chat, message)
            ]
        for push in pushes:
            await self._hub.deliver_event(push)
        return message

    async def recall(self, message: Message) -> None:
        tenant = self._tenant
        with tenant.changing():
            message.recalled = True
            pushes = [
                Push(app.app_id, message.message_id, wire.recall_event(tenant, app, message))
                for app in tenant.chats[message.chat_id].apps
                if RECALL_EVENT in app.events and "im:message:readonly" in app.scopes
            ]
        for push in pushes:
            await self._hub.deliver_event(push)

    def _apply(self, response: Json, push: Push, message: Message) -> int | None:
        """Shows the response's toast and card, or returns the error that the phone shows."""
        toast, card = response.get("toast") or {}, response.get("card") or {}
        if not (isinstance(toast, dict) and isinstance(card, dict)):
            return 200672
        if toast.get("type", "info") not in TOAST_TYPES:
            return 200672
        if card:
            if card.get("type") != "raw" or not isinstance(card.get("data"), dict):
                return 200672
            try:
                check_replacement(message.card, card["data"], self._tenant.images)
            except ApiError:
                downgrade = card_read.is_v2(message.card) and not card_read.is_v2(card["data"])
                return 200830 if downgrade else 200673
            self._tenant.update(message, card["data"])
        if toast:
            push.toast, push.toast_type = str(toast.get("content", "")), toast.get("type", "info")
        return None


def _hears(app: App, chat: Chat, message: Message) -> bool:
    if chat.kind == "p2p":
        return app.hears_direct_messages
    named = app.open_id in message.mentions and "im:message.group_at_msg:readonly" in app.scopes
    return MESSAGE_EVENT in app.events and (named or "im:message.group_msg" in app.scopes)


def _action(element: Json, form: Json | None, entered: Json) -> Json:
    action: Json = {"tag": element["tag"]}
    if "name" in element:
        action["name"] = element["name"]
    callbacks = [each for each in element.get("behaviors", []) if each.get("type") == "callback"]
    source = callbacks[0] if callbacks else element  # Card 1.0 has `value` on the element
    if "value" in source:
        action["value"] = source["value"]
    if form and "submit" in (element.get("form_action_type"), element.get("action_type")):
        action["form_value"] = _form_values(form, entered)
    elif not callbacks and "value" not in element:
        raise ValueError("That has no callback, so a tap on it tells the app nothing.")
    elif element["tag"] in _VALUE_KEYS:
        action[_VALUE_KEYS[element["tag"]]] = entered.get("value")
    return action


def _form_items(form: Json) -> list[Json]:
    return [n for n in card_read.nodes(form) if n["tag"] in (*card_read.FIELD_TAGS, "button")]


def _form_values(form: Json, entered: Json) -> Json:
    fields = {item.get("name", ""): item for item in _form_items(form) if item["tag"] != "button"}
    if unknown := entered.keys() - fields.keys():
        raise ValueError(f"The form has the fields {list(fields)}, not {sorted(unknown)}.")
    values = {}
    for name, field in fields.items():
        value = entered.get(name, card_read.initial_value(field))
        if field.get("required", field["tag"] == "multi_select_static") and not value:
            raise ValueError(f"The field {name!r} is required.")
        if field["tag"] == "input" and len(str(value)) > field.get("max_length", 1000):
            raise ValueError(f"The text is too long for the field {name!r}.")
        if value is None:
            continue
        if "options" in field:
            offered = [option["value"] for option in field["options"]]
            if any(each not in offered for each in (value if isinstance(value, list) else [value])):
                raise ValueError(f"The field {name!r} offers {offered}, not {value!r}.")
        values[name] = value
    return values
