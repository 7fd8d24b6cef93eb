"""A stand-in for as much of a Matrix homeserver as the manual's example of a chat uses."""

import time

from support.stand_ins import StandIn

BOT = "@bot:test"


class Homeserver(StandIn):
    token = "syt-stand-in-0001"

    def __init__(self):
        self.events, self.is_down = [], False
        super().__init__()

    def from_bot(self, containing=""):
        return [e for e in self.events if e["sender"] == BOT and containing in e["content"]["body"]]

    def add(self, sender, text, quote=None):
        content = {"msgtype": "m.text", "body": text}
        if quote:
            content["m.relates_to"] = {"m.in_reply_to": {"event_id": quote["event_id"]}}
        with self.changed:
            event = {"event_id": f"${len(self.events)}", "sender": sender, "content": content}
            self.events.append(event | {"origin_server_ts": int(time.time() * 1000)})
        return event

    def respond(self, path, parameters):
        if self.is_down:
            return 503, {}
        if self.headers.get("Authorization") != f"Bearer {self.token}":
            return 401, {"errcode": "M_UNKNOWN_TOKEN"}
        if path.endswith("/whoami"):
            return 200, {"user_id": BOT}
        if path.endswith("/messages"):
            return 200, {"chunk": self.events[::-1][: int(parameters["limit"])]}
        return 200, {"event_id": self.add(BOT, parameters["body"])["event_id"]}
