"""What happened to a run, in the review, the report and the log."""

import json
import time
from pathlib import Path

import pytest
from support.nights import HOUR, PRIVATE, logged, steered_night

import hitl_jupyter as hitl
from hitl_jupyter._cli import main
from hitl_jupyter._core.runs import Change, Ending, Note, Start

NIGHT = "20260301-221500-bbbbb"
TOLD = (
    *("sft", "It probably ran out of memory", "cell 3 · after 5 h · step 740/1000 · loss nan"),
    *("loss.backward()", "No sign of life for 12 min", "Epoch 1 is done"),
    "lr 0.0001 → 5e-05 · step 300 · by ada in the notebook",
    "resumed · step 340 · by the run itself",
)


@pytest.fixture
def command(capsys):
    def command(*words, status=0):
        capsys.readouterr()
        assert main(list(words)) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return command


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_the_review_tells_a_night_that_asked_nothing(command):
    steered_night()
    logged("morning", Start(time.time()))  # the kernel that was started to look at it
    text = command("review")
    assert text.startswith("1 run died or failed. Nothing awaits your review.\n")
    assert [part for part in (*TOLD, PRIVATE) if part not in text] == []
    assert "×  loss 4 → NaN\n           ^^\n" in text
    assert "| 20\n" not in text
    assert "| 20\n" in command("review", "--run", "sft", "--all")
    assert "morning" not in text
    assert "NO ENDING LOGGED" in command("review", "--run", "morn")
    assert command("review", "--json") == command("log", "--json") == "[]\n"


def test_recent_failures_come_first_and_old_ones_are_left_out(command):
    now = time.time()
    steered_night()
    steered_night("last-month", began=now - 700 * HOUR)
    logged("fine", Ending("finished", now - HOUR))
    hitl.ask("Rate?", [1, 2], default=1, timeout=0)
    logged("latest", Ending("stopped", now + 60, "asked", "ada"))
    text = command("review")
    assert in_order(text, "DIED", "Rate?", "STOPPED  It was asked to stop (ada)")
    assert [part for part in ("last-month", "Run fine", "Epoch 1") if part in text] == []
    assert in_order(command("review", "--all"), NIGHT, "last-month", "Rate?", "latest", "Run fine")
    assert [row["question"] for row in json.loads(command("review", "--json"))] == ["Rate?"]


def test_a_long_history_is_short_and_keeps_its_failure(command):
    at = time.time() - HOUR
    logged(
        "long",
        Ending("failed", at, "exception", "KeyError", cell=1),
        *(Ending("finished", at + n, cell=n) for n in range(2, 12)),
        Change("stop", at, by="ada", channel="cli"),
        *(Change("set", at + n, "lr", value=n, channel="code") for n in range(1, 7)),
        *(Note(at + n, str(n), f"note {n}.") for n in range(1000)),
    )
    text = command("review")
    assert len(text.splitlines()) < 35
    assert in_order(text, "It raised KeyError", "cell 11", "by ada", "note 999.", "1000 more")
    assert "note 0." in command(*text.split("To see them: hitl ")[1].split())
    assert len(command("report").splitlines()) < 110


def test_ranks_are_one_run_and_a_resumed_job_is_one_curve(command):
    at = time.time() - 9 * HOUR
    steered_night(began=at)
    steered_night(writer="ccccc", began=at + 1)
    again = Start(at + 6 * HOUR, commit="4567def")
    logged(NIGHT, again, writer="ddddd", curves={"loss": [(700, 0.02), (800, 0.5)]})
    text = command("report")
    assert [text.count(part) for part in ("Died", "5e-05", "Epoch 1", "2 processes")] == [
        1,
        1,
        1,
        2,
    ]
    assert in_order(text, "0123abc", "4567def", "Died", "No ending logged", "loss 4 → 0.5")


@pytest.mark.parametrize("name", ["night.md", "night.html"])
def test_a_report_has_the_run_without_its_details_and_replaces_itself(command, name):
    hitl.ask("Rate?", [1, 2], default=1, timeout=0)
    log = steered_night(began=time.time())
    command("report", "-o", name)
    log.append(Note(time.time(), "late", "One more"))
    command("report", "-o", name)
    text = Path(name).read_text()
    wanted = (*TOLD, "One more", "0123abc", f"{NIGHT} python train.py --seed 1", "accuracy")
    assert [part for part in wanted if part not in text] == []
    assert [part for part in (PRIVATE, "Rate?") if part in text] == []
    assert command("report", "--json") == "[]\n"
    assert len(command("report", "--format", "csv").splitlines()) == 1
    logged("other", Ending("finished", time.time()))
    assert "exists" in command("report", "--run", "other", "-o", name, status=2)


def test_users_text_stays_text_in_chinese_too(command, monkeypatch):
    monkeypatch.setenv("HITL_LANGUAGE", "zh")
    odd, at = "# <script>[x](y)\n\x1b[2J`", time.time()
    logged(
        "odd",
        Start(at, odd, "", odd),
        Change("set", at, odd, odd, odd, odd, "cli", 1),
        Note(at, "key", odd),
        Ending("failed", at, "exception", odd, odd),
        curves={odd: [(0, 1), (1, 2)]},
    )
    assert "<script>" not in command("report", "--format", "html")
    prose = [line for line in command("report").splitlines() if not line.startswith("    ")]
    assert [line for line in prose[1:] if "<" in line or "[x]" in line or line[:2] == "# "] == []
    assert "### 变更" in prose
    for text in (command("review"), command("log")):
        assert ("\x1b" in text, "抛出了 # <script>[x](y) " in text) == (False, True)


def test_the_log_ends_with_the_endings(command):
    steered_night()
    hitl.ask("Rate?", [1, 2], default=1, timeout=0)
    line = f"{NIGHT}  sft  cell 3  Died: it probably ran out of memory"
    assert in_order(command("log"), "Rate?", line)
    assert line in command("log", "--run", "20260301")
    for words in (("--since", "1h"), ("--status", "provisional"), ("--run", "last")):
        text = command("log", *words)
        assert ("Rate?" in text, line in text) == (True, False)
