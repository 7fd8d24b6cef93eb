"""Stand-ins for lark-cli, OpenClaw and Hermes, which share a chat kept in a folder.

Run as: stand_in_programs.py PROGRAM FOLDER ARGUMENTS…
"""

import argparse
import json
import shlex
import sys
import time
from datetime import datetime
from pathlib import Path

USER, STRANGER, CHAT = "ou_user", "ou_stranger", "oc_direct"
BOT, NAMES = "ou_bot", {"ou_bot": "Lab bot", "ou_stranger": "Ann Lee"}


class Chat:
    """A file named `down` in the folder is an outage, and one named `group` makes it a group."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self.down, self._file = self.folder / "down", self.folder / "chat.jsonl"
        self._file.touch()

    def command(self, program):
        return shlex.join([sys.executable, "-IS", __file__, program, str(self.folder)])

    def rows(self):
        lines = self._file.read_text().split("\n")[:-1]
        return [{"id": number, **json.loads(line)} for number, line in enumerate(lines, 1)]

    def sent(self, containing=""):
        return [row for row in self.rows() if not row["sender"] and containing in row["text"]]

    def add(self, text, sender=None, **more):
        """A row may `quote` or `edit` an earlier one, have `mentions`, or be of another `kind`."""
        row = {"text": text, "sender": sender, "at": time.time(), **more}
        with self._file.open("a") as file:
            file.write(json.dumps(row) + "\n")
        return [each["id"] for each in self.rows() if each["at"] == row["at"]][-1]


def _with_names(row):
    return " ".join([*(f"@{NAMES[who]}" for who in row.get("mentions", ())), row["text"]])


def _flags(words, *names):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--json", action="store_true")
    for name in names:
        parser.add_argument(f"--{name}")
    return parser.parse_args(words)


def _finish(status, result):
    print(json.dumps(result, indent=2))
    sys.exit(status)


def _serve(tools):
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            call = request["params"]
            result = {"protocolVersion": call.get("protocolVersion"), "capabilities": {}}
            if request["method"] == "tools/call":
                result = tools(call["name"], **call["arguments"])
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


def lark_cli(chat, words):
    if chat.down.exists():
        _finish(4, {"ok": False, "error": {"type": "network", "message": "connection refused"}})
    if words[:2] == ["im", "+messages-send"]:
        flags = _flags(words[2:], "as", "user-id", "chat-id", "text", "idempotency-key")
        earlier = [row["id"] for row in chat.rows() if row.get("once") == flags.idempotency_key]
        number = earlier[0] if earlier else chat.add(flags.text, once=flags.idempotency_key)
        _finish(0, {"ok": True, "data": {"message_id": f"om_{number}", "chat_id": CHAT}})
    if words[0] == "api":
        assert words[1:] == ["GET", "/open-apis/bot/v3/info", "--as", "bot"]
        _finish(0, {"code": 0, "bot": {"open_id": BOT, "app_name": NAMES[BOT]}})
    assert words[:2] == ["im", "+chat-messages-list"]
    flags = _flags(words[2:], "as", "chat-id", "start", "sort")
    assert (flags.chat_id, flags.sort) == (CHAT, "asc")
    rows = [r for r in chat.rows() if r["at"] >= datetime.fromisoformat(flags.start).timestamp()]
    edits = {row["edit"]: row["text"] for row in rows if "edit" in row}
    rows = [row for row in rows if "edit" not in row]
    messages = [
        {
            "message_id": f"om_{row['id']}",
            "msg_type": row.get("kind", "text"),
            "content": edits.get(row["id"], _with_names(row)),
            "updated": row["id"] in edits,
            "mentions": [{"id": who, "name": NAMES[who]} for who in row.get("mentions", ())],
            "sender": {
                "id": row["sender"] or "cli_app",
                "sender_type": "user" if row["sender"] else "app",
            },
            "create_time": time.strftime("%Y-%m-%d %H:%M", time.localtime(row["at"])),
            "deleted": row.get("deleted", False),
            **({"reply_to": f"om_{row['quote']}"} if row.get("quote") else {}),
        }
        for row in rows[:50]
    ]
    _finish(0, {"ok": True, "data": {"messages": messages, "has_more": len(rows) > 50}})


def openclaw(chat, words):
    if chat.down.exists():
        _finish(1, {"ok": False, "error": {"type": "cli_error", "message": "gateway closed"}})
    if words[:2] == ["message", "send"]:
        flags = _flags(words[2:], "channel", "target", "message")
        print("[plugins] a log line")
        _finish(0, {"action": "send", "messageId": str(chat.add(flags.message))})
    assert words[:2] == ["mcp", "serve"]
    missed = len(chat.rows())  # events are live only
    is_group = (chat.folder / "group").exists()

    def tools(name, after_cursor=0, limit=20):
        events = [
            {
                "cursor": cursor,
                "type": "message",
                "conversation": {
                    "channel": "feishu",
                    "to": f"chat:{CHAT}" if is_group else f"user:{USER}",
                },
                "messageId": f"m{row['id']}",
                "role": "user" if row["sender"] else "assistant",
                "text": "[User sent media without caption]" if "kind" in row else _with_names(row),
                "raw": {
                    "message": {
                        "timestamp": row["at"] * 1000,
                        "__openclaw": {
                            "senderId": row["sender"],
                            "transport": {"replyToId": row.get("quote")},
                        },
                    }
                },
            }
            for cursor, row in enumerate(chat.rows()[missed:], 1)
        ][after_cursor:][:limit]
        page = {"events": events, "next_cursor": after_cursor + len(events)}
        data = page if name == "events_poll" else {"conversations": []}
        return {"content": [{"type": "text", "text": name}], "structuredContent": data}

    _serve(tools)


def hermes(chat, words):
    if words[0] == "send":
        assert _flags(words[1:], "to", "file").to == f"feishu:{CHAT}"
        if chat.down.exists():
            _finish(1, {"error": "Feishu send failed"})
        _finish(0, {"success": True, "message_id": str(chat.add(sys.stdin.read()))})
    assert words == ["mcp", "serve"]

    def content(row):
        text = "[The user sent a voice message: /a.ogg]" if "kind" in row else row["text"]
        if row.get("mentions"):
            text = f"[Mentioned: {NAMES[STRANGER]} (open_id={STRANGER})]\n\n{_with_names(row)}"
        if not (quote := first(row).get("quote")):
            return text
        return f'[Replying to: "{chat.rows()[quote - 1]["text"][:500]}"]\n\n{text}'

    def first(row):
        """An edit is stored as a new row, with the time at which the message was first sent."""
        return chat.rows()[row["edit"] - 1] if "edit" in row else row

    def tools(name, session_key=None, platform=None, limit=50):
        kind = "group" if (chat.folder / "group").exists() else "dm"
        messages = [
            {
                "id": str(row["id"]),
                "role": "user" if row["sender"] else "assistant",
                "content": content(row)[:2000],
                "timestamp": first(row)["at"],
            }
            for row in chat.rows()[-limit:]
        ]
        data = {
            "conversations_list": {"conversations": [{"session_key": "key", "chat_type": kind}]},
            "conversation_get": {"chat_id": CHAT, "chat_type": kind, "thread_id": None},
            "messages_read": {"messages": messages},
        }[name]
        return {"content": [{"type": "text", "text": json.dumps(data)}], "isError": False}

    _serve(tools)


if __name__ == "__main__":
    programs = {"lark-cli": lark_cli, "openclaw": openclaw, "hermes": hermes}
    programs[sys.argv[1]](Chat(sys.argv[2]), sys.argv[3:])
