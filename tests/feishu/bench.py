"""Channels on a simulated clock, with the real lifecycle behind them and no desk thread."""

import contextlib
import itertools
import math
import threading
from concurrent.futures import Future
from dataclasses import replace

from support.waiting import until

from hitl_jupyter._channels.chat.channel import ChatChannel
from hitl_jupyter._core import lifecycle
from hitl_jupyter._core.model import Choice, Outcome, Question, Reply, State
from hitl_jupyter._core.protocols import ChannelError
from hitl_jupyter._core.redaction import Redactor
from hitl_jupyter._transports.feishu.api import Credentials
from hitl_jupyter._transports.feishu.audience import Audience
from hitl_jupyter._transports.feishu.channel import Feishu
from hitl_jupyter._transports.webhook.transport import Webhook

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "YPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
CONFIRM = {
    "kind": "confirm",
    "options": [Choice(True, "Approve"), Choice(False, "Deny")],
    "default": None,
    "reversible": False,
    "named_only": True,
}


def question(id, now, text="Optimiser?", options=("adam", "sgd", "lion"), default=0, **terms):
    choices = tuple(o if isinstance(o, Choice) else Choice(o, o) for o in options)
    terms = {"wait": 900.0, "fallback": "block" if default is None else "provisional"} | terms
    asked = Question(id, "night", text, text, now, choices=choices, **terms)
    return replace(asked, default=asked.pick(default) if isinstance(default, int) else default)


class Clock:
    def __init__(self):
        self.time = 1_780_000_000.0

    def __call__(self):
        return self.time


class Bench:
    def __init__(self, sim, clock, folder):
        self.sim, self.clock, self._folder = sim, clock, folder
        self.hosts = []
        self._names = (f"hst{number:02}" for number in itertools.count(1))

    def host(self, target=None, allowed=(), timeout=10, beside=None, **credentials):
        """One process, on a machine of its own unless it is `beside` another."""
        sim, name = self.sim, next(self._names)
        app = {"app_id": sim.app.app_id, "secret": sim.app.secret} | credentials
        target = target or sim.user
        audience = Audience(target, "chat_id" if target == sim.group else "open_id", tuple(allowed))
        redact = Redactor([sim.app.secret])
        folder = beside.channel.chat.folder if beside else self._folder / name
        channel = Feishu(Credentials(sim.url, **app), audience, folder, redact, timeout)
        return self._add(name, ChatChannel(channel))

    def custom_bot(self, url=None, secret=None, timeout=10):
        url, secret = url or self.sim.webhook_url, secret or self.sim.webhook_secret
        return self._add(next(self._names), Webhook(url, secret, "remote", Redactor(), timeout))

    def press(self, card, label, **more):
        self.clock.time += 0.01
        push = self.sim.press(card, label, **more)
        self.settle()
        return push

    @contextlib.contextmanager
    def avoiding(self, host):
        """The service's random choice of a connection falls on any but this host's."""
        hub = self.sim._service.hub
        everyone = hub.of
        hub.of = lambda app: [c for c in everyone(app) if c is not host.connection]
        try:
            yield
        finally:
            del hub.of

    def press_elsewhere(self, owner, card, label, **more):
        with self.avoiding(owner):
            return self.press(card, label, **more)

    def say(self, text, **more):
        self.clock.time += 0.01
        message = self.sim.say(text, **more)
        self.settle()
        self.clock.time += 0.01
        return message

    def replies_to(self, message):
        found = (m for m in self.sim.messages() if m.parent_id == message.message_id)
        return [m.text for m in found if not m.from_user]

    def settle(self):
        """Let every host finish what it can do without time passing."""
        until(lambda: not any(t.name == "hitl-feishu-push" for t in threading.enumerate()))
        while sum(host.work() for host in self.hosts):
            pass

    def advance(self, seconds):
        end = self.clock.time + seconds
        while self.clock.time < end:
            self.settle()
            self.clock.time = min([end, *(host.due for host in self.hosts)])
        self.settle()

    def calls(self, endpoint):
        return [call for call in self.sim.calls if call.endpoint == endpoint]

    def close(self, host):
        self.hosts.remove(host)
        host.channel.close()

    def _add(self, name, channel):
        self.hosts.append(Host(self, name, channel))
        return self.hosts[-1]


class Host:
    """A channel's sink, and its caller."""

    def __init__(self, bench, name, channel):
        self.bench, self.channel, self.name = bench, channel, name
        self.states, self.log, self.errors, self.trouble = {}, [], [], {}
        self.heard = []
        self.served, self.commanded = frozenset(), []
        self.connection = None  # the simulator's end of its socket
        self._lock = threading.RLock()
        self._unshown = {}  # by id, when to show it
        self._next_poll, self._final = math.inf, []
        channel.start(self)

    def ask(self, text="Optimiser?", parse=str, **terms):
        self.bench.clock.time += 0.01
        asked = question(f"{self.name}-{len(self.states) + 1}", self.now(), text, **terms)
        remote = (self.channel.name,)
        state = State(asked, lifecycle.deadline_of(asked), remote=remote, escalated="away")
        self.states[asked.id] = replace(state, parse=parse)
        self._unshown[asked.id] = 0.0
        self._settle_and_note_connection()
        return Asked(self, asked.id)

    def _settle_and_note_connection(self):
        connections = self.bench.sim._service.hub.connections
        before = list(connections)
        self.bench.settle()
        listener = getattr(getattr(self.channel, "chat", None), "_listener", None)
        if listener:
            # On a busy machine the connection can come late, and then causes a read.
            until(listener.tried.is_set)
            self.bench.settle()
        self.connection = next((c for c in connections if c not in before), self.connection)

    def notify(self, notice):
        self.channel.notify(notice)
        self.wake()
        self.bench.settle()

    @property
    def due(self):
        deadlines = [s.deadline for s in self.states.values() if s.is_open and s.deadline]
        return min([self._next_poll, *self._unshown.values(), *deadlines])

    def work(self):
        """Do one thing that is due, and say whether there was any."""
        for name, state in list(self.states.items()):
            if state.is_open and state.deadline and state.deadline <= self.now():
                self.step(name, lifecycle.Tick())
        for name, due in list(self._unshown.items()):
            if due <= self.now():
                self._show(name)
                return True
        if self._next_poll > self.now() and not self._final:
            return False
        final, self._final, self._next_poll = self._final, [], math.inf
        pause = self.channel.poll(final=bool(final))
        self._next_poll = min(self._next_poll, math.inf if pause is None else self.now() + pause)
        for name in final:
            self.step(name, lifecycle.Drained(self.channel.name))
        return True

    def _show(self, name):
        del self._unshown[name]
        try:
            self.channel.show(self.states[name])
        except ChannelError as error:
            self.errors.append(error)
            if error.retry:
                self._unshown[name] = self.now() + max(60, error.after)
        self.wake()

    def step(self, name, event):
        with self._lock:
            before, outcome = self.states[name], None
            self.states[name], effects = lifecycle.step(before, event, self.now())
            if self.states[name] is not before:
                self._unshown[name] = 0.0
            for effect in effects:
                match effect:
                    case lifecycle.Claim(decision, reply):
                        outcome = self.step(name, lifecycle.Claimed(decision, reply, True))
                    case lifecycle.Record(event=kind, data=data):
                        self.log.append((kind, data))
                    case lifecycle.Respond():
                        outcome = effect.outcome
                    case lifecycle.Drain():
                        self._final.append(name)
            return outcome

    def logged(self, kind):
        return [data for event, data in self.log if event == kind]

    def hear(self, reply):
        response = Future()
        self.heard.append(reply)
        if reply.question_id in self.states:
            response.set_result(self.step(reply.question_id, lifecycle.Heard(reply)))
        else:
            response.set_result(Outcome("unknown", "No open question has that id."))
        return response

    def serve(self, *names):
        self.served = frozenset(names)
        self.wake()
        self._settle_and_note_connection()

    def commands(self):
        return self.served

    def commands_since(self):
        return None

    def command(self, command):
        response = Future()
        self.commanded.append(command)
        response.set_result(Outcome("accepted", f"Did {command.name}"))
        return response

    def report(self, question_id, channel, error):
        self.trouble[question_id] = error

    def wake(self):
        self._next_poll = 0.0

    def now(self):
        return self.bench.clock.time


class Asked:
    def __init__(self, host, id):
        self.host, self.id = host, id

    @property
    def state(self):
        return self.host.states[self.id]

    @property
    def value(self):
        return self.state.decision.answer.value

    @property
    def cards(self):
        title = f"· {self.id}"
        cards = self.host.bench.sim.cards()
        return [c for c in cards if c.card["header"]["title"]["content"].endswith(title)]

    @property
    def card(self):
        (card,) = self.cards
        return card

    @property
    def colour(self):
        return self.card.card["header"]["template"]

    def answer_in_dialog(self, *picks):
        self.host.bench.clock.time += 0.01
        self.host.hear(Reply(self.id, "dialog", picks=picks))
        self.host.bench.settle()
