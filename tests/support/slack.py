"""A stand-in for Slack's Web API and Socket Mode, with the limits that Slack documents.

Blocks are checked by the official SDK's own models. Slack's rate limits are not kept, but a test
can have any method refused with a 429.
"""

import contextlib
import copy
import html
import itertools
import json
import logging
import re
import socket
import threading
import time

from support.stand_ins import StandIn
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

BOT_TOKEN, APP_TOKEN = "xoxb-" + "stand-in-" * 2 + "1", "xapp-1-" + "stand-in-" * 2 + "2"
BOT, USER, STRANGER, CHANNEL = "UBOT", "U1001", "U1002", "C1003"
_CONNECTIONS, _BLOCKS, _UPDATED_TEXT = 10, 50, 4000


class Refusal(Exception):
    """Its arguments are the status and Slack's error code."""


def shown(message):
    return message["blocks"][0]["elements"][0]["elements"][0]["text"]


def buttons(message):
    rows = (block["elements"] for block in message["blocks"] if block["type"] == "actions")
    return {button["text"]["text"]: button for row in rows for button in row}


def inputs(message):
    return {b["label"]["text"].split()[0]: b for b in message["blocks"] if b["type"] == "input"}


def _as_stored(text):
    """Slack escapes what is typed, and makes markup of mentions and of anything like a host."""
    text = re.sub(r"\b\w+\.(?:pt|org)\b", r"<http://\g<0>|\g<0>>", html.escape(text, quote=False))
    return re.sub(r"@(U[A-Z0-9]+)", r"<@\1>", text).replace("@here", "<!here>")


def _check(blocks):
    from slack_sdk.errors import SlackObjectFormationError
    from slack_sdk.models.blocks import Block

    try:
        for block in Block.parse_all(copy.deepcopy(blocks)):
            block.to_dict()
    except (SlackObjectFormationError, AttributeError):  # an unknown block is parsed as None
        raise Refusal(200, "invalid_blocks") from None
    names = [
        [each["action_id"] for each in b["elements"]] for b in blocks if b["type"] == "actions"
    ]
    if len(blocks) > _BLOCKS or any(len(row) != len(set(row)) for row in names):
        raise Refusal(200, "invalid_blocks")
    return blocks


class Slack(StandIn):
    def __init__(self):
        self.messages, self.files, self.calls, self.connections = [], [], [], []
        self.whispers = []  # the ephemeral messages
        self.faults = {}  # by method, or "*": the arguments of a Refusal
        self.first_refusal = None  # its time
        self.route = -1  # the connection that gets the next push, by its place in order of arrival
        self.on_handshake = lambda: None  # the client is connected by then, and gets no push yet
        self._acked, self._tickets, self._uploads = set(), set(), {}
        self._ids, self._last_time = itertools.count(1), 0
        mute = logging.Logger("stand-in", logging.CRITICAL + 1)
        self._sockets = serve(self._serve, "127.0.0.1", 0, logger=mute, close_timeout=0.1)
        threading.Thread(target=self._sockets.serve_forever, daemon=True).start()
        super().__init__()

    def __exit__(self, *exception):
        self.drop()
        self._sockets.shutdown()
        super().__exit__(*exception)

    def env(self, target=USER):
        tokens = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN}
        return {"SLACK_API_URL": f"{self.url}/api", "SLACK_CHANNEL": target, **tokens}

    def sent(self, containing=""):
        return [m for m in self.messages if m["user"] == BOT and containing in shown(m)]

    def say(self, text, user=USER, channel=None, thread=None, *, pushed=True, **more):
        assert not text.startswith("/"), "Slack's client keeps such a message for itself"
        channel = channel or (thread["channel"] if thread else f"D{user}")
        message = self._post(channel, user, _as_stored(text), thread and thread["ts"])
        message |= more
        if pushed:
            self.push_event(message)
        return message

    def edit(self, message, text, *, pushed=True):
        before = dict(message)
        message |= {"text": _as_stored(text), "edited": {"user": message["user"]}}
        if pushed:
            self._push_change(message, "message_changed", message=message, previous_message=before)

    def delete(self, message, *, pushed=True):
        self.messages.remove(message)
        if pushed:
            self._push_change(message, "message_deleted", previous_message=message)

    def press(self, message, label, user=USER, **entered):
        """`entered` is what the message's inputs hold, by the first word of each one's label."""
        values = {}
        for name, block in inputs(message).items():
            element, text = block["element"], entered.pop(name, None)
            if options := {each["text"]["text"]: each for each in element.get("options", ())}:
                state = {"selected_option": text and options[text]}
            else:
                state = {"value": text}
            values[block["block_id"]] = {element["action_id"]: {"type": element["type"], **state}}
        assert not entered
        (button,) = [each for text, each in buttons(message).items() if label in text]
        place = {"type": "message", "message_ts": message["ts"], "channel_id": message["channel"]}
        person = {"id": user, "username": user.lower(), "name": user.lower()}
        payload = {"type": "block_actions", "user": person, "container": place}
        payload |= {"actions": [button | {"action_ts": self._ts()}], "message": message}
        assert self._push("interactive", payload | {"state": {"values": values}})

    def push_event(self, event, retry=0):
        self._push("events_api", {"type": "event_callback", "event": event}, retry_attempt=retry)

    def ask_to_move(self):
        self.connections[-1].send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def drop(self):
        """Cuts every connection, with no closing frame."""
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.socket.shutdown(socket.SHUT_RDWR)

    def respond(self, path, parameters):
        if path.startswith("/upload/"):
            self._uploads[path.rpartition("/")[2]] = parameters["content"]
            return 200, "OK"
        method = path.removeprefix("/api/")
        self.calls.append((method, parameters))
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        try:
            if self.headers.get("Authorization") != f"Bearer {token}":
                raise Refusal(200, "invalid_auth")
            if fault := self.faults.get(method) or self.faults.get("*"):
                raise Refusal(*fault)
            if parameters.get("channel", CHANNEL) not in (CHANNEL, f"D{USER}", f"D{STRANGER}"):
                raise Refusal(200, "channel_not_found")
            return 200, {"ok": True, **getattr(self, "_" + method.replace(".", "_"))(**parameters)}
        except Refusal as refusal:
            status, code = refusal.args
            self.first_refusal = self.first_refusal or time.time()
            return status, {"ok": False, "error": code}, *[("Retry-After", "2")] * (status == 429)

    def _auth_test(self):
        return {"user_id": BOT, "user": "hitl", "team": "Lab"}

    def _apps_connections_open(self, **rest):
        self._tickets.add(ticket := f"t1cket{next(self._ids)}")
        return {"url": f"ws://127.0.0.1:{self._sockets.socket.getsockname()[1]}/?ticket={ticket}"}

    def _conversations_open(self, users):
        if users not in (USER, STRANGER):
            raise Refusal(200, "user_not_found")
        return {"channel": {"id": f"D{users}"}}

    def _conversations_history(self, channel, limit):
        return {"messages": [m for m in self.messages if m["channel"] == channel][-int(limit) :]}

    def _conversations_replies(self, channel, ts):
        if not (found := [m for m in self.messages if ts in (m["ts"], m.get("thread_ts"))]):
            raise Refusal(200, "thread_not_found")
        return {"messages": found}

    def _chat_postMessage(self, channel, text, blocks, thread_ts=None, **rest):
        more = {"blocks": _check(blocks), "bot_id": "B1"}
        message = self._post(channel, BOT, text, thread_ts, **more)
        self._push("events_api", {"type": "event_callback", "event": message}, wait=False)
        return {"ts": message["ts"], "channel": channel}

    def _chat_postEphemeral(self, channel, user, text, blocks, **rest):
        self.whispers.append(shown({"blocks": _check(blocks)}))
        return {"message_ts": self._ts()}

    def _chat_update(self, channel, ts, text, blocks, **rest):
        found = [m for m in self.sent() if (m["channel"], m["ts"]) == (channel, ts)]
        if not found or len(text) > _UPDATED_TEXT:
            raise Refusal(200, "msg_too_long" if found else "message_not_found")
        found[0] |= {"text": text, "blocks": _check(blocks)}
        return {"ts": ts, "channel": channel}

    def _files_getUploadURLExternal(self, filename, length):
        name = f"F{next(self._ids)}"
        return {"file_id": name, "upload_url": f"{self.url}/upload/{name}"}

    def _files_completeUploadExternal(self, files, channel_id):
        listed = json.loads(files)
        self.files += [(channel_id, each["title"], self._uploads[each["id"]]) for each in listed]
        return {"files": listed}

    def _ts(self):
        with self.changed:
            self._last_time = max(self._last_time + 1, time.time_ns() // 1000)
            return f"{self._last_time // 10**6}.{self._last_time % 10**6:06}"

    def _post(self, channel, user, text, thread, **more):
        message = {"type": "message", "channel": channel, "user": user, "text": text, **more}
        if thread:
            (parent,) = [m for m in self.messages if m["ts"] == thread]
            message |= {"thread_ts": thread, "parent_user_id": parent["user"]}
        self.messages.append(message := message | {"ts": self._ts()})
        return message

    def _push_change(self, to, subtype, **more):
        event = {"type": "message", "subtype": subtype, "channel": to["channel"], "ts": self._ts()}
        self.push_event(event | more)

    def _push(self, kind, payload, wait=True, **more):
        """Whether it was acknowledged. With no connection, it is lost."""
        with self.changed:
            if not self.connections:
                return False
            name, connection = f"e{next(self._ids)}", self.connections[self.route]
            envelope = {"envelope_id": name, "type": kind, "payload": payload, **more}
            with contextlib.suppress(ConnectionClosed):
                connection.send(json.dumps(envelope))
            self.changed.wait_for(
                lambda: name in self._acked or connection not in self.connections, 45 * wait
            )
            return name in self._acked

    def _serve(self, connection):
        ticket = connection.request.path.rpartition("=")[2]
        self.on_handshake()
        with self.changed:
            if ticket not in self._tickets or len(self.connections) >= _CONNECTIONS:
                return
            self._tickets.remove(ticket)
            self.connections.append(connection)
        with contextlib.suppress(ConnectionClosed):
            connection.send(json.dumps({"type": "hello"}))
            for raw in connection:
                with self.changed:
                    self._acked.add(json.loads(raw)["envelope_id"])
                    self.changed.notify_all()
        with self.changed:
            self.connections.remove(connection)
            self.changed.notify_all()
