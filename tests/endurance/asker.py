"""One process of the fault run. It asks questions, and races to answer everyone else's.

usage: python -m endurance.asker FOLDER SEED
"""

import itertools
import logging
import os
import random
import signal
import sys
import threading
import time
from pathlib import Path

from endurance.disk import BadDisk
from endurance.ledger import Ledger, Tail

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._core.model import Outcome, Reply
from hitl_jupyter._core.redaction import Redactor
from hitl_jupyter._log import answering, layout

OPTIONS = ["keep", "halve", "double", "wipe"]
AT_ONCE = 3
WIPE = [*OPTIONS[:3], hitl.Option("wipe", reversible=False)]
# Name: arguments, and the values that stand for irreversible work.
KINDS = {
    "default": ({"options": OPTIONS, "default": "keep"}, []),
    "safe default": ({"options": WIPE, "default": "keep"}, ["wipe"]),
    "unsafe default": ({"options": WIPE, "default": "wipe"}, ["wipe"]),
    "irreversible": ({"options": OPTIONS, "default": "keep", "reversible": False}, OPTIONS),
    "confirm": ({"default": True, "reversible": False}, [True]),
    "no default": ({"options": OPTIONS}, []),
}


def words_for(kind):
    return ["yes", "no"] if kind == "confirm" else OPTIONS


class Asker:
    def __init__(self, folder, seed):
        self._folder, self._seed = folder, seed
        self.note = Ledger(folder / "ledger").note
        self._stopping = threading.Event()

    def run(self):
        folders = {"log": self._folder / "log", "spare": self._folder / "state"}
        disk = BadDisk(self._seed, folders, self._folder / "full", self.note)
        disk.install()
        logging.getLogger("hitl_jupyter").addHandler(_Errors(self.note))
        signal.signal(signal.SIGUSR1, lambda *_: disk.doom())
        askers = [self._start(self._ask, f"{self._seed}.{n}") for n in range(AT_ONCE)]
        rival = self._start(self._answer, self._seed)
        self.note("ready", pid=os.getpid())
        sys.stdin.read()  # also ends if the test is killed
        self._stopping.set()
        for thread in [*askers, rival]:
            thread.join()

    def _start(self, work, name):
        def guarded():
            try:
                work(name, random.Random(f"{work.__name__} {name}"))
            except Exception:
                logging.getLogger("hitl_jupyter").exception("raised into the user's code")

        (thread := threading.Thread(target=guarded)).start()
        return thread

    def _ask(self, name, rng):
        for number in itertools.count():
            if self._stopping.is_set():
                return
            kind = rng.choice(list(KINDS))
            # Most end too soon for a card. The long ones are for the phone to take part.
            timeout = rng.choices([0.0, 0.05, 0.15, 0.3, 1.5], [2, 6, 6, 3, 1])[0]
            text = f"Question {name}.{number}?"
            try:
                question = hitl.submit(text, timeout=timeout, **KINDS[kind][0])
            except hitl.HitlError as error:
                self.note("refused", text=text, why=str(error))
                self._stopping.wait(0.05)
                continue
            # The nearer a rival's answer is to the deadline, the closer the race.
            due = time.time() + timeout * rng.choice([0, 0.5, 0.9, 1, 1])
            self.note("asked", id=question.id, kind=kind, text=text, due=due, timeout=timeout)
            try:
                self.note("got", id=question.id, value=question.result())
            except (hitl.Unanswered, hitl.Cancelled) as error:
                self.note("raised", id=question.id, error=type(error).__name__, why=str(error))

    def _answer(self, name, rng):
        tail, waiting = Tail(self._folder / "ledger"), []
        tail.read()
        while not self._stopping.wait(0.01):
            waiting += [e for e in tail.read() if e["event"] == "asked" and rng.random() < 0.2]
            for asked in [each for each in waiting if each["due"] <= time.time()]:
                waiting.remove(asked)
                self._reply(asked, rng.choice(words_for(asked["kind"])), f"rival {name}")

    def _reply(self, asked, word, who):
        """As `hitl answer` does."""
        self.note("said", id=asked["id"], word=word, who=who)
        reply = Reply(asked["id"], "cli", text=word, responder=who)
        runs = (layout.locate(asked["id"], root) for root in _app.current().env.roots())
        try:
            outcome = answering.deliver(next(filter(None, runs)), reply, time.time(), Redactor())
        except OSError:
            outcome = Outcome("invalid", "It could not be written.")
        self.note("told", id=asked["id"], word=word, who=who, outcome=outcome.kind)


class _Errors(logging.Handler):
    def __init__(self, note):
        super().__init__(logging.ERROR)
        self._note = note

    def emit(self, record):
        self._note("error", text=self.format(record))


if __name__ == "__main__":
    Asker(Path(sys.argv[1]), sys.argv[2]).run()
