"""Sending, replying to, patching, listing and buzzing messages."""

from ..card_check import check_card, check_replacement, is_shared
from ..errors import ApiError, bad_card
from ..model import DAY, App, Chat, Json, Message
from ..wire import item, json_object
from .base import Endpoint, endpoint, success

SEND = "im:message:send_as_bot"
READ = "im:message:readonly"

# Of the whole request, escapes included.
MAX_BYTES = {"text": 150 * 1024, "post": 30 * 1024, "interactive": 30 * 1024, "image": 30 * 1024}
UUID_LIFETIME = 3600
MAX_UNREAD_BUZZES = 200


class _MessageEndpoint(Endpoint):
    def chat(self, app: App, chat_id: str) -> Chat:
        chat = self.tenant.chats.get(chat_id)
        if chat is None:
            raise ApiError(230001, "no such chat")
        if app not in chat.apps:
            raise ApiError(230002)
        return chat

    def readable_chat(self, app: App, chat_id: str) -> Chat:
        chat = self.chat(app, chat_id)
        if chat.kind == "group" and "im:message.group_msg" not in app.scopes:
            raise ApiError(230027, "need scope: im:message.group_msg")
        return chat

    def message(self, message_id: str, allow_recalled: bool = False) -> Message:
        message = self.tenant.messages.get(message_id)
        if message is None:
            raise ApiError(230001, "no such message")
        if message.recalled and not allow_recalled:
            raise ApiError(230011)
        return message

    def content(self, msg_type: str) -> Json:
        text = self.json_body().get("content")
        if not isinstance(text, str):
            raise ApiError(9499, "content must be a string of JSON")
        if len(self.request.body) > MAX_BYTES[msg_type]:
            raise ApiError(230025)
        content = json_object(text)
        if content is None:
            raise ApiError(230001, "content is not a JSON object")
        return content

    def create(self, app: App, chat: Chat, parent: Message | None = None) -> Json:
        tenant, body = self.tenant, self.json_body()
        msg_type, uuid = str(body.get("msg_type")), body.get("uuid") or ""
        if msg_type not in MAX_BYTES:
            raise ApiError(230001, f"msg_type must be one of {list(MAX_BYTES)}")
        if not isinstance(uuid, str) or len(uuid) > 50:
            raise ApiError(99992402, "uuid must be a string of at most 50 characters")
        content = self.content(msg_type)
        if msg_type == "interactive":
            check_card(content, tenant.images)
        elif not self._is_valid(msg_type, content):
            raise ApiError(230001, f"invalid content for {msg_type}")
        message = tenant.uuids.get((app.app_id, uuid))
        if message is None or tenant.clock() - message.created >= UUID_LIFETIME:
            tenant.limits.admit_message(chat.chat_id)
            in_thread = body.get("reply_in_thread") is True
            message = tenant.post(chat, app.app_id, msg_type, content, parent, in_thread)
            if uuid:
                tenant.uuids[app.app_id, uuid] = message
        return success(item(tenant, message))

    def items(self, messages: list[Message]) -> list[Json]:
        whole_card = self.query("card_msg_content_type") == "user_card_content"
        return [item(self.tenant, message, whole_card) for message in messages]

    def _is_valid(self, msg_type: str, content: Json) -> bool:
        if msg_type == "text":
            return isinstance(content.get("text"), str) and content["text"] != ""
        if msg_type == "image":
            return str(content.get("image_key")) in self.tenant.images
        posts = content.values()  # one for each locale
        return bool(posts) and all(isinstance(post, dict) and "content" in post for post in posts)


class Messages(_MessageEndpoint):
    @endpoint("send")
    def post(self) -> Json:
        app = self.admit(SEND)
        return self.create(app, self._recipient(app))

    def _recipient(self, app: App) -> Chat:
        id_type, target = self.query("receive_id_type"), str(self.json_body().get("receive_id"))
        if id_type not in ("open_id", "union_id", "user_id", "email", "chat_id"):
            raise ApiError(99992402, "invalid receive_id_type")
        if id_type == "chat_id" and target in self.tenant.chats:
            return self.chat(app, target)
        if id_type == "open_id" and target in self.tenant.users:
            return self.tenant.direct_chat(app, target)
        raise ApiError(99992361 if id_type == "open_id" and target.startswith("ou_") else 230034)

    @endpoint("list")
    def get(self) -> Json:
        app = self.admit(READ)
        size, order = self._number("page_size", 20), self.query("sort_type", "ByCreateTimeAsc")
        if not 1 <= size <= 50 or order not in ("ByCreateTimeAsc", "ByCreateTimeDesc"):
            raise ApiError(99992402, "invalid page_size or sort_type")
        found = self._contained(app)
        if order == "ByCreateTimeDesc":
            found.reverse()
        if token := self.query("page_token"):
            tokens = [_page_token(message) for message in found]
            if token not in tokens:
                raise ApiError(230001, "invalid page_token")
            found = found[tokens.index(token) + 1 :]
        page: Json = {"items": self.items(found[:size]), "has_more": len(found) > size}
        if page["has_more"]:
            page["page_token"] = _page_token(found[size - 1])
        return success(page)

    def _contained(self, app: App) -> list[Message]:
        kind, container = self.query("container_id_type"), self.query("container_id")
        messages = self.tenant.messages.values()
        if kind == "thread":
            thread = [m for m in messages if container and m.thread_id == container]
            self.readable_chat(app, thread[0].chat_id if thread else "")
            return thread
        if kind != "chat":
            raise ApiError(99992402, "invalid container_id_type")
        self.readable_chat(app, container)
        start, end = self._number("start_time", 0), self._number("end_time", 2**62)
        in_chat = (each for each in messages if each.chat_id == container and not each.in_thread)
        return [message for message in in_chat if start <= int(message.created) <= end]

    def _number(self, name: str, default: int) -> int:
        text = self.query(name, str(default))
        if not text.isdecimal():
            raise ApiError(99992402, f"{name} must be a whole number")
        return int(text)


def _page_token(last: Message) -> str:
    return last.message_id.removeprefix("om_")


class OneMessage(_MessageEndpoint):
    @endpoint("get")
    def get(self, message_id: str) -> Json:
        app = self.admit(READ)
        message = self.message(message_id, allow_recalled=True)
        self.readable_chat(app, message.chat_id)
        return success({"items": self.items([message])})

    @endpoint("patch")
    def patch(self, message_id: str) -> Json:
        app, message = self.admit(SEND), self.message(message_id)
        if message.sender != app.app_id:
            raise ApiError(230027, "only the sender may update a message")
        if not message.is_card:
            raise ApiError(230001, "this message is not a card")
        if self.tenant.clock() - message.created > 14 * DAY:
            raise ApiError(230031)
        card = self.content("interactive")
        check_replacement(message.card, card, self.tenant.images)
        if not (is_shared(message.card) and is_shared(card)):
            raise ApiError(230001, "config.update_multi must be true, before and after")
        if self.service.people.is_tapping(message):
            raise bad_card(11310, words="card action is lock")
        self.tenant.limits.admit_message(message_id)
        self.tenant.update(message, card)
        return success({})


class Reply(_MessageEndpoint):
    @endpoint("reply")
    def post(self, message_id: str) -> Json:
        app, parent = self.admit(SEND), self.message(message_id)
        return self.create(app, self.chat(app, parent.chat_id), parent)


class Buzz(_MessageEndpoint):
    @endpoint("urgent")
    def patch(self, message_id: str, way: str) -> Json:
        app = self.admit("im:message.urgent" if way == "app" else f"im:message.urgent:{way}")
        message, users = self.message(message_id), self.json_body().get("user_id_list")
        if self.query("user_id_type") != "open_id" or not isinstance(users, list) or not users:
            raise ApiError(99992402, "user_id_type=open_id and user_id_list are required")
        if message.sender != app.app_id:
            raise ApiError(230012)
        members = self.tenant.chats[message.chat_id].users
        reached = [user for user in users if str(user) in members]
        if not reached:
            raise ApiError(230001, "none of the users is in the chat")
        for user in reached:
            unread = sum(each.buzzed.count(user) for each in self.tenant.messages.values())
            if unread >= MAX_UNREAD_BUZZES:
                raise ApiError(230023)
        message.buzzed += reached
        return success({"invalid_user_id_list": [user for user in users if user not in reached]})
