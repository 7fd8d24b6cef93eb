"""A stand-in for Telegram's Bot API, with its documented limits and its 409 and 429."""

import itertools
import time

from support.stand_ins import StandIn

TOKEN = "123456789:" + "stand-in_" * 3 + "00000000"
BOT = {"id": 123456789, "is_bot": True, "first_name": "Bot", "username": "stand_in_bot"}
USER, STRANGER, GROUP, TOPIC = 1001, 1002, -1003, 45
ANONYMOUS = {"id": 1087968824, "is_bot": True, "username": "GroupAnonymousBot"}


class Refusal(Exception):
    """Its arguments are the status, the description and any parameters."""


def _length(text):
    return len(text.encode("utf-16-le")) // 2


def _person(number):
    return {"id": number, "is_bot": False, "first_name": f"User {number}"}


class Telegram(StandIn):
    def __init__(self):
        self.messages, self.photos, self.toasts, self.calls = [], [], {}, []
        self.faults = {}  # by method, or "*": the arguments of a Refusal
        self.webhook, self.conflicts, self.polling = "", 0, 0
        self._updates, self._poller, self._ids = [], None, itertools.count(1)
        self._kinds = None  # of update; the last list that a poll gave holds
        super().__init__()

    def env(self, chat=USER):
        return {
            "TELEGRAM_API_URL": self.url,
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "TELEGRAM_CHAT_ID": str(chat),
        }

    def sent(self, containing=""):
        return [m for m in self.messages if m["from"] is BOT and containing in m["text"]]

    @staticmethod
    def buttons(message):
        rows = message.get("reply_markup", {}).get("inline_keyboard", [])
        return {button["text"]: button["callback_data"] for row in rows for button in row}

    def say(self, text, user=USER, chat=None, quote=None, *, topic=None, anonymous=False, **more):
        """`more` are further fields, such as `voice` or `forward_origin`."""
        with self.changed:
            chat = chat or (quote["chat"]["id"] if quote else user)
            message = self._post(chat, ANONYMOUS if anonymous else _person(user), text, topic)
            if text is None:
                del message["text"]
            message |= {"sender_chat": message["chat"]} if anonymous else {}
            message |= ({"reply_to_message": dict(quote)} if quote else {}) | more
            self._push(message=dict(message))
        return message

    def edit(self, message, text):
        with self.changed:
            message |= {"text": text, "edit_date": int(time.time())}
            self._push(edited_message=dict(message))

    def delete(self, message):
        """No update tells of it, and one that is waiting is still given."""
        with self.changed:
            self.messages.remove(message)

    def set_webhook(self, url):
        with self.changed:
            self.webhook = url
            self.changed.notify_all()

    def press(self, message, label, user=USER):
        """Returns the toast."""
        with self.changed:
            (data,) = [data for text, data in self.buttons(message).items() if label in text]
            query = {"id": str(next(self._ids)), "from": _person(user), "data": data}
            self._push(callback_query={**query, "message": dict(message)})
            assert self.changed.wait_for(lambda: query["id"] in self.toasts, 45)
            return self.toasts[query["id"]]

    def respond(self, path, parameters):
        _, bot, method = path.split("/", 2)
        self.calls.append((method, parameters))
        try:
            if bot != f"bot{TOKEN}":
                raise Refusal(401, "Unauthorized")
            if fault := self.faults.get(method) or self.faults.get("*"):
                raise Refusal(*fault)
            if method in ("deleteWebhook", "setMyCommands", "deleteMyCommands", "sendChatAction"):
                return 200, {"ok": True, "result": True}
            if not hasattr(self, f"_{method}"):
                raise Refusal(404, "Not Found")
            return 200, {"ok": True, "result": getattr(self, f"_{method}")(**parameters)}
        except Refusal as refusal:
            status, description, *more = refusal.args
            body = {"ok": False, "error_code": status, "description": description}
            return status, body | ({"parameters": more[0]} if more else {})

    def _getMe(self):
        return BOT

    def _getWebhookInfo(self):
        return {"url": self.webhook}

    def _getChat(self, chat_id):
        if int(chat_id) not in (USER, STRANGER, GROUP):
            raise Refusal(400, "Bad Request: chat not found")
        return {"id": int(chat_id), "type": "supergroup" if int(chat_id) < 0 else "private"}

    def _getUpdates(self, offset=0, timeout=0, allowed_updates=None, **rest):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self._kinds = self._kinds if allowed_updates is None else allowed_updates
        self._updates = [each for each in self._updates if each["update_id"] >= int(offset)]
        self._poller = me = object()
        self.polling += 1
        self.changed.notify_all()
        self.changed.wait_for(
            lambda: self._updates or self._poller is not me or self.closed or self.webhook,
            min(int(timeout), 50),
        )
        self.polling -= 1
        if self.webhook:
            raise Refusal(409, "Conflict: terminated by setWebhook request")
        if self._poller is not me:
            self.conflicts += 1
            raise Refusal(409, "Conflict: terminated by other getUpdates request")
        return self._updates[:100]

    def _sendMessage(self, chat_id, text, **rest):
        content = self._checked(text, rest)
        message = self._post(chat_id, BOT, text, rest.get("message_thread_id"))
        message |= content
        return message

    def _editMessageText(self, chat_id, message_id, text, **rest):
        content = self._checked(text, rest)
        message = self._editable(message_id)
        if message == message | content:
            raise Refusal(400, "Bad Request: message is not modified")
        message |= content
        return message

    def _editMessageReplyMarkup(self, chat_id, message_id, **rest):
        text = self._editable(message_id)["text"]
        return self._editMessageText(chat_id, message_id, text, **rest)

    def _editable(self, message_id):
        message = next((m for m in self.messages if m["message_id"] == message_id), None)
        if message is None:
            raise Refusal(400, "Bad Request: message to edit not found")
        if message["from"] is not BOT:
            raise Refusal(400, "Bad Request: message can't be edited")
        return message

    def _sendPhoto(self, chat_id, photo, **rest):
        self.photos.append(photo)
        return {"message_id": next(self._ids), "chat": self._getChat(chat_id)}

    def _answerCallbackQuery(self, callback_query_id, text="", **rest):
        if _length(text) > 200:
            raise Refusal(400, "Bad Request: MESSAGE_TOO_LONG")
        self.toasts[callback_query_id] = text
        return True

    def _checked(self, text, rest):
        content = {"text": text, "reply_markup": rest.get("reply_markup", {})}
        data = self.buttons(content).values()
        if not 0 < _length(text) <= 4096:
            raise Refusal(400, "Bad Request: message is too long")
        if len(data) > 100 or not all(0 < len(each.encode()) <= 64 for each in data):
            raise Refusal(400, "Bad Request: BUTTON_DATA_INVALID")
        return content

    def _post(self, chat, sender, text, topic=None):
        message = {"message_id": next(self._ids), "date": int(time.time()), "text": text}
        if topic is not None:
            if (int(chat), int(topic)) != (GROUP, TOPIC):
                raise Refusal(400, "Bad Request: message thread not found")
            first = {"message_id": TOPIC, "from": _person(STRANGER), "forum_topic_created": {}}
            message |= {"message_thread_id": TOPIC, "is_topic_message": True}
            message |= {"reply_to_message": first}
        self.messages.append(message | {"chat": self._getChat(chat), "from": sender})
        return self.messages[-1]

    def _push(self, **update):
        if not self._kinds or update.keys() <= set(self._kinds):
            self._updates.append({"update_id": next(self._ids), **update})
        self.changed.notify_all()
