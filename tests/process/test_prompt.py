"""What a person sees of the prompt, read from the screen of an emulated terminal."""

import sys
import time

import pexpect
import pyte
import pytest

# Bars move on another thread. A file tells the test how far they have come.
PRELUDE = """
import contextlib, io, os, pathlib, sys, threading, time
import hitl_jupyter as hitl

@contextlib.contextmanager
def moving(step):
    def move():
        while not over.wait(0.005):
            step()
            with open("steps", "a") as steps:
                steps.write(".")
    over, thread = threading.Event(), threading.Thread(target=move, daemon=True)
    thread.start()
    yield
    over.set()
    thread.join()

def ask(name):
    got = hitl.ask(f"Which for {name}?", ["adamw", "lion"])
    pathlib.Path(f"{got} for {name}").touch()  # a bar could draw over a print
"""
BARS = """
from rich.progress import Progress
with Progress(refresh_per_second=200) as progress:
    tasks = [progress.add_task(f"rich bar {n}", total=10**6) for n in range(3)]
    with moving(lambda: [progress.advance(task) for task in tasks]):
        ask("rich")
        input()

from tqdm import tqdm
bars = [tqdm(desc=f"tqdm bar {n}", mininterval=0, leave=False) for n in range(2)]
with moving(lambda: [bar.update() for bar in bars]):
    ask("tqdm")
    input()
with tqdm.external_write_mode():
    ask("the lock")
for bar in bars:
    bar.close()

def epoch():
    for _ in tqdm(range(2), desc="late bar", leave=False):
        pass
question = hitl.submit("Which for later?", ["adamw", "lion"])
with moving(epoch):
    pathlib.Path(f"{question.result()} for later").touch()
"""
REDIRECTED = """
with moving(lambda: None):
    with contextlib.redirect_stderr(io.StringIO()):
        ask("redirect")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    ask("descriptor")
"""


class Screen:
    def __init__(self, child, steps):
        self.child, self._steps, self._screen = child, steps, pyte.Screen(100, 60)
        self._stream = pyte.ByteStream(self._screen)

    @property
    def lines(self):
        return [line.rstrip() for line in self._screen.display]

    def until(self, condition):
        end = time.monotonic() + 40
        while self._read() or not condition():
            assert time.monotonic() < end, "\n".join(self.lines)
            if condition():
                break

    def shows(self, text):
        self.until(lambda: any(text in line for line in self.lines))

    def answer(self, name):
        """Types half, lets the bars move, and checks the screen before it types the rest."""
        self.shows(f"Which for {name}?")
        self.until(lambda: self.lines[self._screen.cursor.y] == ">")
        self.child.send("li")
        self.until(lambda: self.lines[self._screen.cursor.y] == "> li")
        if name != "the lock":
            steps = self._count()
            self.until(lambda: self._count() > steps + 20)
        shown = self.lines[: self._screen.cursor.y + 1]
        start = next(n for n, line in enumerate(shown) if f"Which for {name}?" in line)
        assert shown[start].startswith("Decision needed")
        assert shown[start + 1 : start + 3] == ["  1. adamw", "  2. lion"]
        assert (shown[-2][:14], shown[-1]) == ("Type an answer", "> li")
        assert not self._screen.cursor.hidden
        self.child.sendline("on")
        self.until(self._steps.with_name(f"lion for {name}").exists)
        self.until(lambda: self.lines[len(shown) - 1] == "> lion")

    def _count(self):
        return self._steps.stat().st_size if self._steps.exists() else 0

    def _read(self):
        try:
            self._stream.feed(self.child.read_nonblocking(65536, 0.02))
        except (pexpect.TIMEOUT, pexpect.EOF):
            return False
        return True


@pytest.fixture
def screen(project, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    children = []

    def start(code):
        children.append(pexpect.spawn(sys.executable, ["-c", PRELUDE + code], dimensions=(60, 100)))
        return Screen(children[-1], project / "steps")

    yield start
    for child in children:
        child.close(force=True)


def test_progress_bars_give_way_to_the_prompt_and_then_come_back(screen):
    terminal = screen(BARS)
    for name, bar in (("rich", "rich bar 2"), ("tqdm", "tqdm bar 1")):
        terminal.answer(name)
        terminal.shows(bar)
        terminal.child.sendline()
    terminal.answer("the lock")
    terminal.answer("later")


def test_the_prompt_is_on_the_terminal_wherever_the_error_stream_goes(screen):
    terminal = screen(REDIRECTED)
    terminal.answer("redirect")
    terminal.answer("descriptor")


def test_a_script_that_cannot_prompt_still_says_there_how_to_answer(screen):
    code = """
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
with contextlib.redirect_stderr(io.StringIO()):
    ask("a pipe")
"""
    screen(code).shows("From a terminal: hitl answer")
