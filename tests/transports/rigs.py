"""Each transport with its far end, behind one interface: what arrived, and a way to reply."""

import json
import os
import sys
from types import SimpleNamespace

from support import stand_in_programs as programs
from support import telegram


class FeishuApp:
    name, hears, knows_sender, has_quotes = "feishu", True, True, True

    def __init__(self, request):
        self.sim = request.getfixturevalue("sim")
        self.user, self.stranger = self.sim.user, self.sim.stranger

    def env(self):
        return self.sim.env()

    def arrived(self):
        return [m.text for m in self.sim.messages() if not m.sender.startswith("ou_")]

    def say(self, text, quoting=None):
        return self.sim.say(text, quote=quoting and self.sim.wait_card(quoting))

    def speak(self, quoting):
        self.sim.say("", quote=self.sim.wait_card(quoting), kind="audio")

    def intrude(self, question_id):
        self.sim.press(self.sim.wait_card(question_id), "lion", self.stranger)

    def fail(self):
        self.sim.fail("*", 503, times=None)

    def heal(self):
        self.sim.heal()


class Webhook(FeishuApp):
    name, hears, knows_sender, has_quotes = "webhook", False, False, False

    def env(self):
        return self.sim.webhook_env()


class Telegram:
    name, hears, knows_sender, has_quotes = "telegram", True, True, True
    user, stranger = str(telegram.USER), str(telegram.STRANGER)

    def __init__(self, request):
        self.server = request.getfixturevalue("bot")

    def env(self):
        return self.server.env(telegram.GROUP) | {"TELEGRAM_ALLOWED_USERS": self.user}

    def arrived(self):
        return [" ".join([m["text"], *self.server.buttons(m)]) for m in self.server.sent()]

    def say(self, text, quoting=None):
        quote = quoting and self.server.sent(quoting)[0]
        return self.server.say(text, chat=telegram.GROUP, quote=quote)

    def speak(self, quoting):
        self.server.say(None, quote=self.server.sent(quoting)[0], voice={"file_id": "f"})

    def edit(self, message, text):
        self.server.edit(message, text)

    def intrude(self, question_id):
        self.server.say(f"{question_id} lion", telegram.STRANGER, telegram.GROUP)

    def fail(self):
        self.server.faults["*"] = 502, "Bad Gateway"

    def heal(self):
        self.server.faults.clear()


class LarkCli:
    name, hears, knows_sender, has_quotes = "larksuite", True, True, True
    user, stranger = programs.USER, programs.STRANGER
    program, target = "lark-cli", programs.USER

    def __init__(self, request):
        self.chat = programs.Chat(request.getfixturevalue("tmp_path") / "chat")
        # Their pace spares a quota and a gateway that the stand-ins do not have.
        for pace in ("lark_cli.LarkCli._pause", "chat.channel.Chat._pause"):
            request.getfixturevalue("monkeypatch").setattr(
                f"hitl_jupyter._channels.{pace}", lambda *arguments: 0.1
            )

    def env(self):
        variable = f"HITL_{self.program.upper().replace('-', '_')}_COMMAND"
        command = self.chat.command(self.program)
        return {"HITL_TRANSPORT": self.name, "FEISHU_TARGET": self.target, variable: command}

    def arrived(self):
        return [row["text"] for row in self.chat.sent()]

    def say(self, text, quoting=None, **more):
        quote = quoting and self.chat.sent(quoting)[0]["id"]
        return self.chat.add(text, self.user or "someone", **{"quote": quote} | more)

    def speak(self, quoting):
        self.say("[Voice: 2s]", quoting, kind="audio")

    def edit(self, message, text):
        self.say(text, edit=message)

    def intrude(self, question_id):
        self.chat.add(f"{question_id} lion", self.stranger)

    def fail(self):
        self.chat.down.touch()

    def heal(self):
        self.chat.down.unlink()


class OpenClaw(LarkCli):
    name = program = "openclaw"


class Hermes(LarkCli):
    name = program = "hermes"
    knows_sender, user, target = False, "", f"feishu:{programs.CHAT}"


class Stdio:
    """This process's standard input becomes a pipe, and its output this object."""

    name, hears, knows_sender, has_quotes, user = "stdio", True, False, False, ""

    def __init__(self, request):
        self._lines, self._is_broken = [], False
        # In its module alone, since pytest puts its own stream back when the test starts.
        streams = SimpleNamespace(stdout=self, modules=sys.modules)
        request.getfixturevalue("monkeypatch").setattr("hitl_jupyter._channels.stdio.sys", streams)
        original, (near, self._far) = os.dup(0), os.pipe()
        os.dup2(near, 0)
        request.addfinalizer(
            lambda: [os.dup2(original, 0), *map(os.close, (original, near, self._far))]
        )

    def env(self):
        return {"HITL_TRANSPORT": "stdio"}

    def write(self, text):
        if self._is_broken:
            raise BrokenPipeError
        self._lines.append(text)

    def flush(self):
        """Nothing is held back."""

    def arrived(self):
        return [json.dumps(json.loads(line), ensure_ascii=False) for line in self._lines]

    def say(self, text):
        os.write(self._far, f"{text}\n".encode())

    def fail(self):
        self._is_broken = True


ALL = [FeishuApp, Webhook, Telegram, LarkCli, OpenClaw, Hermes, Stdio]
