"""Conducts the fault run: keeps the askers going, plays the phone, and orders the faults."""

import itertools
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from endurance.asker import OPTIONS
from endurance.ledger import Ledger, Tail

PROCESSES = 8
_PATIENCE = 90  # seconds without a new question, after which the run counts as hung


class Storm:
    """The seed fixes the faults, their order and each process's questions, but not the timing."""

    def __init__(self, folder, phone, run, seed):
        self._folder, self._phone, self._run, self._seed = folder, phone, run, seed
        self._rng = random.Random(seed)
        (folder / "full").mkdir()
        self._ledger = Ledger(folder / "ledger")
        self._tail = Tail(folder / "ledger")
        self._lives = itertools.count()
        self._ready, self._asked = set(), {}
        self._over = threading.Event()
        self.events = []
        phone.limits.throttling, phone.limits.monthly_quota = False, 10**9

    def blow(self, questions, gap, has_hit):
        """Goes on until that many have been asked and `has_hit(events)`, with a fault every `gap`
        or so."""
        self._askers = [self._start() for _ in range(PROCESSES)]
        with ThreadPoolExecutor(5) as pool:
            person = pool.submit(self._play_the_phone, pool)
            try:
                self._until(lambda: all(asker.pid in self._ready for asker in self._askers))
                for fault in self._faults():
                    if len(self._asked) >= questions and has_hit(self.events):
                        break
                    self._ask_more(self._rng.randint(gap // 2, gap))
                    self._ledger.note("fault", kind=fault.__name__.strip("_").replace("_", " "))
                    fault()
            finally:
                self._over.set()
                self._phone.heal()
            person.result()
        for asker in self._askers:
            asker.stdin.close()
        for asker in self._askers:
            assert asker.wait(_PATIENCE) in (0, -signal.SIGKILL), "an asker crashed"
        self._ledger.close()
        return self.events + self._tail.read()

    def _faults(self):
        faults = [self._kill, self._kill_at_a_write, self._full_log, self._full_disk, self._outage]
        while True:
            yield from self._rng.sample(faults, len(faults))

    def _kill(self):
        self._victim().kill()

    def _kill_at_a_write(self):
        self._victim().send_signal(signal.SIGUSR1)

    def _full_log(self):
        self._fill("log")

    def _full_disk(self):
        self._fill("log", "spare")

    def _outage(self):
        phone = self._phone
        self._rng.choice(
            [
                lambda: phone.fail("*", 503, times=None),
                lambda: phone.hang("*", after=True),
                lambda: (phone.refuse_sockets(), phone.drop_sockets()),
                phone.expire_tokens,
                phone.drop_sockets,
            ]
        )()
        self._ask_more(15)
        phone.heal()

    def _fill(self, *names):
        flags, since = [self._folder / "full" / name for name in names], len(self.events)
        for flag in flags:
            flag.touch()
        wanted = self._rng.randint(8, 40)
        self._until(lambda: sum("full" in e.get("kind", "") for e in self.events[since:]) > wanted)
        for flag in flags:
            flag.unlink()

    def _victim(self):
        def ready():
            return [asker for asker in self._askers if asker.pid in self._ready]

        self._until(ready)
        victim = ready()[int(self._rng.random() * len(ready()))]
        self._ready.remove(victim.pid)
        return victim

    def _start(self):
        life = next(self._lives)
        env = {
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "HITL_RUN_DIR": str(self._folder / "log"),
            "XDG_STATE_HOME": str(self._folder / "state"),
        }
        return self._run.start(
            *(sys.executable, "-m", "endurance.asker", self._folder, f"{self._seed}.{life}"),
            env=env | ({"HITL_RUN": f"shared-{life // 8}"} if life % 2 else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def _ask_more(self, count):
        wanted = len(self._asked) + count
        self._until(lambda: len(self._asked) >= wanted)

    def _until(self, condition):
        end = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < end, f"hung, after {self.events[-5:]}"
            time.sleep(0.02)
            for event in self._tail.read():
                self.events.append(event)
                if event["event"] == "ready":
                    self._ready.add(event["pid"])
                elif event["event"] == "asked":
                    self._asked[event["text"]] = event
            for place, asker in enumerate(self._askers):
                if asker.poll() is not None:
                    assert asker.returncode == -signal.SIGKILL, "an asker crashed"
                    self._askers[place] = self._start()

    def _play_the_phone(self, pool):
        rng, seen, taps = random.Random(f"phone {self._seed}"), 0, []
        while not self._over.wait(0.05):
            cards = self._phone.messages()[seen:]
            seen += len(cards)
            for card in (card for card in cards if card.is_card and card.buttons):
                words = [word for word in card.text.split() if word.endswith("?")]
                asked = self._asked.get(f"Question {words[0]}") if words else None
                if asked and (asked["timeout"] > 1 or rng.random() < 0.1):
                    taps.append(pool.submit(self._tap, card, asked, rng.randrange(4)))
        for tap in taps:
            tap.result()

    def _tap(self, card, asked, pick):
        confirms = asked["kind"] == "confirm"
        word, label = (("yes", "Approve"), ("no", "Deny"))[pick % 2]
        word, label = (word, label) if confirms else (OPTIONS[pick],) * 2
        if self._over.is_set() or not any(label in button for button in card.buttons):
            return
        self._ledger.note("said", id=asked["id"], word=word, who=self._phone.user)
        self._phone.press(card, label, wait=0, version=0)
