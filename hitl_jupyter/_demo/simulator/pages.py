"""What a browser sees: the phone, and the page behind a registration link."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

from tornado.web import HTTPError, RequestHandler, StaticFileHandler

from . import card_read
from .errors import PHONE_ERRORS
from .model import Chat, Json, Message, mention_keys
from .service import Handler
from .wire import json_object

POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"


class _Guarded(RequestHandler):
    """A tap here can approve real work, so no other site may read the page or act through it."""

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", f"{POLICY}; frame-ancestors 'none'")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-cache")

    def prepare(self) -> None:
        # Any other name for this address is DNS rebinding.
        if self.request.host_name not in ("127.0.0.1", "localhost", "[::1]"):
            raise HTTPError(403)
        origin = urlsplit(self.request.headers.get("Origin", "")).netloc
        if self.request.method == "POST" and origin != self.request.host:
            raise HTTPError(403)

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        if not isinstance(value, HTTPError):
            super().log_exception(typ, value, tb)


class Files(_Guarded, StaticFileHandler):
    def get_content_type(self) -> str:
        # Windows may register .js as text/plain, which browsers refuse for modules.
        is_module = self.path.endswith(".js")
        return "text/javascript" if is_module else super().get_content_type()

    @classmethod
    def get_content_version(cls, abspath: str) -> str:
        return ""  # tornado would cache the hash for ever, and hide edits


class State(_Guarded, Handler):
    """The user's chats. With `?after=REVISION`, waits for something newer first."""

    _gone = False

    async def get(self) -> None:
        tenant = self.tenant
        while self.get_query_argument("after", "") == str(tenant.revision) and not self._gone:
            await asyncio.sleep(0.05)
        with tenant.changed:
            chats = [self._chat(c) for c in tenant.chats.values() if tenant.user in c.users]
            self.write({"revision": tenant.revision, "chats": chats})

    def on_connection_close(self) -> None:
        self._gone = True

    def _chat(self, chat: Chat) -> Json:
        messages = self.tenant.messages.values()
        return {
            "id": chat.chat_id,
            "name": chat.name,
            "group": chat.kind == "group",
            "canType": chat.kind == "group" or chat.apps[0].hears_direct_messages,
            "messages": [self._message(m) for m in messages if m.chat_id == chat.chat_id],
        }

    def _message(self, message: Message) -> Json:
        tenant, text = self.tenant, message.text
        app, image = tenant.apps.get(message.sender), message.content.get("image_key")
        for key, who in mention_keys(message.mentions).items():
            text = text.replace(key, f"@{tenant.name_of(who)}")
        if message.from_user and message.msg_type != "text":
            text = text or f"[{message.msg_type}]"
        if message.is_card:
            summary = message.card.get("config", {}).get("summary")
            text = card_read.title(message.card) or text
            text = summary.get("content", text) if isinstance(summary, dict) else text
        return {
            "id": message.message_id,
            "version": len(message.versions),
            "sender": app.name if app else tenant.users.get(message.sender, "Custom bot"),
            "bot": not message.from_user,
            "mine": message.sender == tenant.user,
            "time": message.created,
            "text": "" if message.recalled else text,
            "card": message.card if message.is_card and not message.recalled else None,
            "image": image if image in tenant.images else None,
            "quotes": message.parent_id,
            "recalled": message.recalled,
            "buzzed": tenant.user in message.buzzed,
        }


class Image(_Guarded, Handler):
    def get(self, key: str) -> None:
        if key not in self.tenant.images:
            raise HTTPError(404)
        media_type, data = self.tenant.images[key]
        self.set_header("Content-Type", media_type)
        self.write(data)


class Action(_Guarded, Handler):
    """Taps and typed messages. Answers with the toast to show, if any."""

    async def post(self, action: str) -> None:
        body = json_object(self.request.body) or {}
        try:
            self.write(await (self._tap(body) if action == "tap" else self._say(body)))
        except ValueError as error:
            self.write({"type": "warning", "toast": str(error)})
        except (LookupError, TypeError):
            raise HTTPError(400) from None

    async def _tap(self, body: Json) -> Json:
        message = self.tenant.messages[body["message"]]
        shown = message.versions[body["version"] - 1]
        element = shown
        for step in body["path"]:
            element = element[step]
        if not any(node is element for node in card_read.nodes(shown)):
            raise HTTPError(400)
        entered = dict(body["entered"])
        push = await self.service.people.tap(message, shown, element, self.tenant.user, entered)
        if push.error:
            return {"type": "error", "toast": f"{PHONE_ERRORS[push.error]} ({push.error})"}
        return {"type": push.toast_type, "toast": push.toast}

    async def _say(self, body: Json) -> Json:
        tenant, text = self.tenant, body["text"]
        if not isinstance(text, str) or not text:
            raise HTTPError(400)
        chat = tenant.chats[body["chat"]]
        quote = tenant.messages[body["quotes"]] if body.get("quotes") else None
        await self.service.people.say({"text": text}, tenant.user, chat, quote)
        return {}


class ScanPage(_Guarded, Handler):
    def get(self) -> None:
        self._show(None)

    def post(self) -> None:
        with self.tenant.changing():
            self._show(self.get_body_argument("verdict"))

    def _show(self, verdict: str | None) -> None:
        scans, outcome = self.service.scans, ""
        try:
            asked = scans.read(self.request.uri or "")
        except ValueError as error:
            self.set_status(400)
            self.render("scan.html", asked=None, outcome=str(error))
            return
        if verdict == "approve":
            scans.approve(asked, self.tenant.user, self.get_body_argument("brand", "feishu"))
            outcome = "Approved. The set-up goes on by itself."
        elif verdict is not None:
            asked.scan.denied = True
            outcome = "Denied. No app was made."
        self.render("scan.html", asked=asked, outcome=outcome)
