"""hitl_decisions.yaml."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from agents.folder import LEDGER, put, records

from hitl_jupyter import UsageError
from hitl_jupyter._agents.blockers.ledger import Ledger

ledger = Ledger(LEDGER)


def test_the_id_is_arks_and_a_newer_decision_replaces_the_older():
    for text in ("first", "second"):
        ledger.put({"stage": "Phase 3 / eval", "summary": "No GPU (A100)!", "free_text": text})
    assert [(r["id"], r["free_text"]) for r in records()] == [
        ("phase_3_eval_no_gpu_a100", "second")
    ]


@pytest.mark.parametrize("pair", [("缺少显卡", "缺少密钥"), ("C++", "C#"), ("x" * 90, "x" * 91)])
def test_blockers_that_would_share_an_id_do_not(pair):
    for summary in pair * 2:
        ledger.put({"stage": "Execute", "summary": summary})
    assert tuple(record["summary"] for record in records()) == pair
    assert len({record["id"] for record in records()}) == 2
    assert all(len(record["id"]) <= 80 for record in records())


def test_what_others_wrote_stays_as_written():
    theirs = "- id: 010\n  timestamp: 2026-01-02T03:04:05\n  free_text: no\n- a stray line\n"
    put(LEDGER, f"owner: 实验室\ndecisions:\n{theirs}")
    ledger.put({"stage": "", "summary": "ours"})
    assert LEDGER.read_text("utf-8").startswith(f"owner: 实验室\ndecisions:\n{theirs}- id: ours")


@pytest.mark.parametrize("empty", ["", "# nothing yet\n", "decisions:\n", "{decisions: []}"])
def test_an_empty_ledger(empty):
    put(LEDGER, empty)
    ledger.put({"stage": "", "summary": "ours"})
    assert [record["id"] for record in records()] == ["ours"]


@pytest.mark.parametrize("broken", ["decisions: [", "- a list", "decisions: 3"])
def test_a_broken_ledger_is_never_overwritten(broken):
    put(LEDGER, broken)
    with pytest.raises(UsageError, match="was not changed"):
        ledger.put({"stage": "", "summary": "ours"})
    assert LEDGER.read_text() == broken


def test_writers_at_the_same_moment_lose_nothing():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: ledger.put({"stage": "", "summary": f"b{n}"}), range(12)))
    assert len(records()) == 12
