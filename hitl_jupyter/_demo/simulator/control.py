"""The simulator as a test or the demo drives it, from any thread."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from . import card_read
from .api.base import ENDPOINTS
from .errors import error_for
from .hub import Refusal
from .model import CARD_CALLBACK, RECALL_EVENT, App, Call, Fault, Json, Message, Push, mention_keys
from .server import HOST, Server
from .service import Service
from .wire import json_object

T = TypeVar("T")


class Simulator:
    """Feishu on loopback, with one app, two users, a group and a custom bot.

    `seed` fixes the ids and which connection gets each push. `clock` times tokens, limits,
    retries and messages; the 3 s for an ack and all waits here are real time.
    """

    def __init__(
        self, port: int = 0, seed: int = 0, clock: Callable[[], float] = time.time
    ) -> None:
        self.port = port
        self._service = Service(seed, clock)
        self._tenant = tenant = self._service.tenant
        self._server: Server | None = None
        self.app = tenant.app
        self.user = tenant.user
        self.stranger = tenant.stranger
        self.group = tenant.group.chat_id
        self.webhook = tenant.webhook
        self.limits = tenant.limits
        self.sockets = self._service.hub.settings

    # Running

    def start(self) -> "Simulator":
        if self._server is None:
            self._server = Server(self._service, self.port)
            self.port = self._server.port
        return self

    def stop(self) -> None:
        if self._server is not None:
            server, self._server = self._server, None
            server.stop()

    def restart(self) -> None:
        """Cuts every connection, and comes back on the same port with the same state."""
        self.stop()
        self.start()

    def __enter__(self) -> "Simulator":
        return self.start()

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    @property
    def _running(self) -> Server:
        if self._server is None:
            raise RuntimeError("The simulator is not running: call start() first.")
        return self._server

    # Addresses

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    @property
    def lark_url(self) -> str:
        return f"{self.url}/lark"

    @property
    def phone_url(self) -> str:
        return f"{self.url}/phone/"

    @property
    def webhook_url(self) -> str:
        return f"{self.url}/open-apis/bot/v2/hook/{self.webhook.token}"

    @property
    def webhook_secret(self) -> str:
        return self.webhook.secret

    def env(self) -> dict[str, str]:
        return {
            "FEISHU_DOMAIN": self.url,
            "FEISHU_APP_ID": self.app.app_id,
            "FEISHU_APP_SECRET": self.app.secret,
            "FEISHU_TARGET": self.user,
        }

    def webhook_env(self) -> dict[str, str]:
        return {
            "FEISHU_WEBHOOK_URL": self.webhook_url,
            "FEISHU_WEBHOOK_SECRET": self.webhook.secret,
        }

    # Looking

    def messages(self) -> list[Message]:
        with self._tenant.changed:
            return list(self._tenant.messages.values())

    def cards(self) -> list[Message]:
        return [message for message in self.messages() if message.is_card]

    def image(self, key: str) -> bytes:
        return self._tenant.images[key][1]

    @property
    def calls(self) -> list[Call]:
        return list(self._tenant.calls)

    @property
    def pushes(self) -> list[Push]:
        """Every finished attempt to deliver a tap or an event."""
        return list(self._tenant.pushes)

    @property
    def connections(self) -> int:
        return len(self._service.hub.connections)

    def wait_for(self, predicate: Callable[[], T | None], timeout: float = 30) -> T:
        """Returns the predicate's first truthy value, or raises TimeoutError."""
        tenant, deadline = self._tenant, time.monotonic() + timeout
        while True:
            seen = tenant.revision
            if value := predicate():
                return value
            if time.monotonic() >= deadline:
                refused = [call for call in self.calls if call.code][-3:]
                raise TimeoutError(
                    f"Still waiting after {timeout} s. Connections: {self.connections}. "
                    f"Last messages: {self.messages()[-3:]}. Last refusals: {refused}."
                )
            with tenant.changed:
                if tenant.revision == seen:
                    # A short wait, since the predicate may watch something outside the simulator.
                    tenant.changed.wait(0.05)

    def wait_card(self, containing: str = "", timeout: float = 30) -> Message:
        """The newest card whose text contains this."""
        return self.wait_for(lambda: [c for c in self.cards() if containing in c.text], timeout)[-1]

    # Acting as a person

    def add_user(self, name: str = "Colleague") -> str:
        """Returns the open id of a new member of the group."""
        with self._tenant.changing():
            return self._tenant.add_user(name)

    def add_bot(self, name: str = "Another bot") -> App:
        """Returns a new app, whose bot is in the group and may write there."""
        with self._tenant.changing():
            app = self._tenant.add_app(name)
            app.scopes.add("im:message:send_as_bot")
            self._tenant.group.apps.append(app)
            return app

    def invite(self, app: App) -> None:
        """Adds an app's bot to the group."""
        with self._tenant.changing():
            self._tenant.group.apps.append(app)

    def press(
        self,
        card: Message,
        label: str,
        user: str | None = None,
        form: Json | None = None,
        *,
        wait: float = 5,
        version: int = -1,
    ) -> Push:
        """Taps a button, accepts its pop-up if it has one, and returns once the app has answered.

        Waits up to `wait` seconds for the app to connect. An earlier `version` of the card
        gives a stale tap, as from a phone that has not caught up.
        """
        shown = card.versions[version]
        button = card_read.find_button(shown, label)
        app = self._tenant.apps.get(card.sender)
        if app and CARD_CALLBACK in app.callbacks:
            with suppress(TimeoutError):
                self.wait_for(lambda: self._service.hub.of(app.app_id), wait)
        tap = self._service.people.tap(card, shown, button, user or self.user, form or {})
        return self._running.run(tap)

    def say(
        self,
        text: str,
        user: str | None = None,
        quote: Message | None = None,
        chat: str | None = None,
        *,
        thread: bool = False,
        mention: bool | Sequence[str] = False,
        kind: str = "text",
    ) -> Message:
        """Types a message: in `chat`, else beside `quote`, else to the newest app's bot.

        It starts by mentioning those open ids, or with True the chat's first bot. For any other
        `kind` than "text", such as "image" or "audio", `text` is the content's JSON, if any.
        """
        tenant, user = self._tenant, user or self.user
        chat = chat or (quote.chat_id if quote else None)
        with tenant.changing():
            newest = list(tenant.apps.values())[-1]
            where = tenant.chats[chat] if chat else tenant.direct_chat(newest, user)
        named = [where.apps[0].open_id] if mention is True else list(mention or ())
        content = _typed(text, named) if kind == "text" else json_object(text) or {}
        saying = self._service.people.say(content, user, where, quote, thread, named, kind)
        return self._running.run(saying)

    def edit(self, message: Message, text: str, mention: Sequence[str] = ()) -> None:
        """Changes a person's text. No event tells of it."""
        with self._tenant.changing():
            message.mentions = list(mention)
            self._tenant.update(message, _typed(text, mention))

    def redeliver(self, earlier: Push | Message) -> Push:
        """Delivers a tap, or the event of a typed message, again with the same ids."""
        if isinstance(earlier, Message):
            pushes = (p for p in self.pushes if p.message_id == earlier.message_id)
            earlier = [push for push in pushes if push.event_type != RECALL_EVENT][-1]
        push = Push(earlier.app_id, earlier.message_id, earlier.payload)
        if push.event_type == CARD_CALLBACK:
            return self._running.run(self._service.people.send_tap(push))
        return self._running.run(self._service.hub.deliver_event(push))

    def recall(self, message: Message) -> None:
        self._running.run(self._service.people.recall(message))

    def approve_scan(
        self, link: str | None = None, user: str | None = None, brand: str = "feishu"
    ) -> App:
        """Approves the link that a client showed.

        With no link, waits for a scan and grants the default template: addons are only in the link.
        """
        scans, link = self._service.scans, link or self._pending_link()
        with self._tenant.changing():
            return scans.approve(scans.read(link), user or self.user, brand)

    def deny_scan(self, link: str | None = None) -> None:
        link = link or self._pending_link()
        with self._tenant.changing():
            self._service.scans.read(link).scan.denied = True

    def _pending_link(self) -> str:
        scan = self.wait_for(self._service.scans.pending)[-1]
        return f"{self.url}/scan?user_code={scan.user_code}"

    # Faults

    def fail(self, endpoint: str, code: int, times: int | None = 1, words: str = "") -> None:
        """Refuses the next `times` calls, or with None all of them until `heal`.

        `code` is an API code, a sub-code of 230099, or 500 to 504 for a gateway's error page.
        `words` replace a sub-code's usual ones.
        """
        if 500 <= code <= 504:
            self._order(Fault(endpoint, times, gateway_status=code))
        else:
            self._order(Fault(endpoint, times, error=error_for(code, words)))

    def hang(self, endpoint: str = "*", times: int | None = None, *, after: bool = False) -> None:
        """Leaves calls unanswered until `heal`. With `after`, they take effect first."""
        self._order(Fault(endpoint, times, hang="after" if after else "before"))

    def expire_tokens(self) -> None:
        with self._tenant.changing():
            self._tenant.tokens.expire_all()

    def exhaust_quota(self) -> None:
        self.limits.exhausted = True

    def drop_sockets(self) -> None:
        self._running.run(self._service.hub.drop_all())

    def refuse_sockets(self, reason: Refusal = "proxy") -> None:
        """Refuses new handshakes until `heal`. Open connections stay."""
        self._service.hub.refusal = reason

    def unconfigure_callbacks(self) -> None:
        """Every tap ends in 200340, as when the console's Callbacks tab was skipped."""
        with self._tenant.changing():
            self.app.callbacks.clear()

    def remove_scopes(self, *scopes: str) -> None:
        with self._tenant.changing():
            for scope in scopes:
                self.app.scopes.remove(scope)

    def heal(self) -> None:
        """Ends failures, hangs, socket refusals and `exhaust_quota`. The app's settings stay."""
        with self._tenant.changing():
            self._tenant.faults.clear()
            self.limits.exhausted = False
            self._service.hub.refusal = None
        if self._server is not None:
            self._server.run(self._service.release())

    def _order(self, fault: Fault) -> None:
        if fault.endpoint not in (*ENDPOINTS, "*"):
            raise ValueError(f"No endpoint {fault.endpoint!r}: use '*' or one of {(*ENDPOINTS,)}.")
        with self._tenant.changing():
            self._tenant.faults.append(fault)


def _typed(text: str, mentions: Sequence[str]) -> Json:
    return {"text": " ".join([*mention_keys(mentions), text])}
