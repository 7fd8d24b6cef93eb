"""Each transport with its far end, behind one interface: what arrived, and a way to reply."""

import json
import os
import re
import sys
from types import SimpleNamespace

from support import slack, telegram
from support import stand_in_programs as programs
from support.stand_ins import StandIn
from support.waiting import until

from hitl_jupyter.testing import Rig


class FeishuApp(Rig):
    name = "feishu"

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

    def tap(self, containing, label, user=None):
        return self.sim.press(self.sim.wait_card(containing), label, user).toast

    def fail(self):
        self.sim.fail("*", 503, times=None)

    def heal(self):
        self.sim.heal()


class Webhook(FeishuApp):
    name, hears, knows_sender, has_quotes = "webhook", False, False, False
    tap = None

    def env(self):
        return self.sim.webhook_env()


class Telegram(Rig):
    name = "telegram"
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

    def say_as_stranger(self, text):
        self.server.say(text, telegram.STRANGER, telegram.GROUP)

    def tap(self, containing, label, user=None):
        return self.server.press(self.server.sent(containing)[0], label, int(user or self.user))

    def fail(self):
        self.server.faults["*"] = 502, "Bad Gateway"

    def heal(self):
        self.server.faults.clear()


class Slack(Rig):
    name, user, stranger = "slack", slack.USER, slack.STRANGER

    def __init__(self, request):
        self.server = request.getfixturevalue("workspace")

    def env(self):
        return self.server.env(slack.CHANNEL) | {"SLACK_ALLOWED_USERS": self.user}

    def arrived(self):
        return [" ".join([slack.shown(m), *slack.buttons(m)]) for m in self.server.sent()]

    def say(self, text, quoting=None, user=slack.USER, **more):
        thread = quoting and self.server.sent(quoting)[0]
        # With a space before it, the client sends "/stop" as a message.
        return self.server.say(re.sub("^/", " /", text), user, slack.CHANNEL, thread, **more)

    def speak(self, quoting):
        self.say("", quoting, subtype="file_share", files=[{"mimetype": "audio/mp4"}])

    def edit(self, message, text):
        self.server.edit(message, text)

    def intrude(self, question_id):
        self.say_as_stranger(f"{question_id} lion")

    def say_as_stranger(self, text):
        self.say(text, user=self.stranger)

    def tap(self, containing, label, user=None):
        """Returns the response that only the one who tapped sees, if there is one."""
        message = self.server.sent(containing)[0]
        before, count = message["blocks"], len(self.server.whispers)
        self.server.press(message, label, user or self.user)
        until(lambda: self.server.whispers[count:] or message["blocks"] != before)
        return " ".join(self.server.whispers[count : count + 1])

    def fail(self):
        self.server.faults["*"] = 503, "service_unavailable"

    def heal(self):
        self.server.faults.clear()


class Recipient(StandIn):
    """Takes what Apprise posts for a json:// or an ntfy:// URL."""

    def __init__(self):
        self.posts, self.is_down = [], False
        super().__init__()

    def respond(self, path, parameters):
        if self.is_down or "broken" in path:
            return 503, {}
        self.posts.append(parameters)
        return 200, {}


class Apprise(Rig):
    name, hears, knows_sender, has_quotes = "apprise", False, False, False

    def __init__(self, request):
        self.server = Recipient()
        request.addfinalizer(self.server.__exit__)
        self.url = self.server.url.replace("http://", "json://") + "/hook/k3y-0f-the-lab"

    def env(self):
        return {"HITL_APPRISE_URLS": self.url}

    def arrived(self):
        return [post["message"] for post in self.server.posts]

    def fail(self):
        self.server.is_down = True

    def heal(self):
        self.server.is_down = False


class LarkCli(Rig):
    name = "larksuite"
    user, stranger = programs.USER, programs.STRANGER
    program, target = "lark-cli", programs.USER

    def __init__(self, request):
        self.chat = programs.Chat(request.getfixturevalue("tmp_path") / "chat")
        # Their pace spares a quota and a gateway that the stand-ins do not have.
        for pace in ("_transports.larksuite.transport.LarkCli", "_channels.chat.base.Chat"):
            request.getfixturevalue("monkeypatch").setattr(
                f"hitl_jupyter.{pace}.pause", lambda *arguments: 0.1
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

    def say_as_stranger(self, text):
        self.chat.add(text, self.stranger)

    def fail(self):
        self.chat.down.touch()

    def heal(self):
        self.chat.down.unlink()


class OpenClaw(LarkCli):
    name = program = "openclaw"


class Hermes(LarkCli):
    name = program = "hermes"
    knows_sender, user, target = False, "", f"feishu:{programs.CHAT}"


class Stdio(Rig):
    """This process's standard input becomes a pipe, and its output this object."""

    name, hears, knows_sender, has_quotes, user = "stdio", True, False, False, ""

    def __init__(self, request):
        self._lines, self._is_broken = [], False
        # In its module alone, since pytest puts its own stream back when the test starts.
        streams = SimpleNamespace(stdout=self, modules=sys.modules)
        request.getfixturevalue("monkeypatch").setattr(
            "hitl_jupyter._transports.stdio.transport.sys", streams
        )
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


ALL = [FeishuApp, Webhook, Telegram, Slack, Apprise, LarkCli, OpenClaw, Hermes, Stdio]
