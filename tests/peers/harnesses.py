"""Installs and runs the real OpenClaw and Hermes, with all their traffic kept on loopback."""

import json
import os
import platform
import secrets
import socket
import subprocess
import sys

from support.processes import ROOT
from support.stand_ins import StandIn
from support.telegram import TOKEN

OPENCLAW, NODE, HERMES = "2026.9.6", "26.10.0", "0.19.0"
_PEERS = ROOT / ".venv-peers"


def _once(folder, version, *commands):
    done = folder / f".installed-{version}"
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for command in commands:
            subprocess.run([str(word) for word in command], check=True, stdin=subprocess.DEVNULL)
        done.touch()


def install_openclaw():
    """Its command. It needs a newer Node than most machines have, so npm supplies that too."""
    folder = _PEERS / "openclaw"
    machine = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    runtime = f"node-{sys.platform}-{machine}"
    node, package = (folder / "node_modules" / name for name in (f"{runtime}/bin/node", "openclaw"))
    npm = ("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts")
    _once(
        folder,
        f"{OPENCLAW}-{NODE}",
        [*npm, f"openclaw@{OPENCLAW}", f"{runtime}@{NODE}"],
        [node, package / "scripts" / "postinstall-bundled-plugins.mjs"],
    )
    return [str(node), str(package / "openclaw.mjs")]


def install_hermes():
    """Its bin folder. It needs Python 3.11 to 3.13."""
    folder = _PEERS / "hermes"
    _once(
        folder,
        HERMES,
        [sys.executable, "-m", "venv", folder],
        [folder / "bin" / "pip", "install", "--quiet", f"hermes-agent[mcp]=={HERMES}"],
    )
    return folder / "bin"


def isolated(home, command, **variables):
    """A command that sees none of this user's settings or keys."""
    home.mkdir(exist_ok=True)
    variables |= {"HOME": home, "TMPDIR": home, "PATH": os.defpath, "LANG": "C.UTF-8"}
    return ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *command]


def openclaw_command(home, telegram, model):
    """By default it would look for updates and a model catalogue, and announce itself by mDNS."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    provider = {
        "baseUrl": f"{model.url}/v1",
        "apiKey": "none",
        "api": "openai-completions",
        "models": [{"id": "echo", "name": "echo"}],
    }
    config = {
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "port": port,
            "auth": {"mode": "token", "token": secrets.token_hex(16)},
            "controlUi": {"enabled": False},
        },
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "discovery": {"mdns": {"mode": "off"}},
        "plugins": {"allow": ["telegram"], "slots": {"memory": "none"}},
        "tools": {"deny": ["*"]},
        "models": {"catalogRefresh": {"enabled": False}, "providers": {"local": provider}},
        "agents": {"defaults": {"model": {"primary": "local/echo"}, "heartbeat": {"every": "0m"}}},
        "channels": {
            "telegram": {
                "botToken": TOKEN,
                "apiRoot": telegram.url,
                "dmPolicy": "open",
                "allowFrom": ["*"],
            }
        },
    }
    (home / ".openclaw").mkdir(parents=True)
    (home / ".openclaw" / "openclaw.json").write_text(json.dumps(config))
    switches = ("OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_NO_RESPAWN")
    return isolated(home, install_openclaw(), **dict.fromkeys((*switches, "DO_NOT_TRACK"), 1))


class Model(StandIn):
    """The harness's own model, which hears every reply too."""

    def respond(self, path, parameters):
        choice = {"index": 0, "delta": {"role": "assistant", "content": "Noted."}}
        chunks = [
            {"choices": [choice]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        ]
        return 200, "".join(f"data: {line}\n\n" for line in [*map(json.dumps, chunks), "[DONE]"])


class Signal(StandIn):
    """signal-cli's daemon: the one platform whose address `hermes send` lets us set."""

    def __init__(self):
        self.sent = []
        super().__init__()

    def respond(self, path, parameters):
        self.sent.append(parameters["params"])
        return 200, {"jsonrpc": "2.0", "id": parameters["id"], "result": {"timestamp": 1}}


class Hermes:
    """Its gateway is not run. A person's messages are stored through its own SessionDB."""

    PERSON = "+15550100002"

    def __init__(self, home, signal):
        self._bin, self._home = install_hermes(), home
        self._variables = {
            "HERMES_HOME": home / "hermes",
            "HERMES_DISABLE_LAZY_INSTALLS": 1,
            "SIGNAL_HTTP_URL": signal.url,
            "SIGNAL_ACCOUNT": "+15550100001",
        }
        self.command = self._command("hermes")
        origin = {"platform": "signal", "chat_id": self.PERSON, "chat_type": "dm"}
        index = {f"agent:main:signal:dm:{self.PERSON}": {"session_id": "s1", "origin": origin}}
        (home / "hermes" / "sessions").mkdir(parents=True)
        (home / "hermes" / "sessions" / "sessions.json").write_text(json.dumps(index))

    def say(self, *texts):
        code = (
            "import sys, hermes_state; db = hermes_state.SessionDB()\n"
            "db.get_session('s1') or db.create_session('s1', 'signal')\n"
            "for text in sys.argv[1:]: db.append_message('s1', 'user', text)"
        )
        subprocess.run([*self._command("python"), "-c", code, *texts], check=True)

    def _command(self, name):
        return isolated(self._home, [str(self._bin / name)], **self._variables)
