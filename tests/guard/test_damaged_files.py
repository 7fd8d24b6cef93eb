"""Trouble in the log or among the grants neither breaks a guard nor lets a cell past it."""

import json
from pathlib import Path

import pytest

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._guard import cell, grants
from hitl_jupyter._guard.cell import Cell
from hitl_jupyter._guard.policy import Policy
from hitl_jupyter._log import reader


def inspect(source):
    """Nobody answers, and the cell is never run."""
    with hitl.testing.answers({}):
        cell.inspect(_app.current().asker, Cell(source, {}), Policy("on"))


def grant(rule, **more):
    fields = {"rule": rule, "folder": str(Path.cwd()), "at": "2026", "by": None, "decision": "a-1"}
    return fields | more


def keep(content):
    grants._path().parent.mkdir(parents=True, exist_ok=True)
    grants._path().write_text(content if isinstance(content, str) else json.dumps(content))


def test_a_log_that_cannot_be_read_does_not_keep_the_question_from_being_asked(monkeypatch):
    Path(".hitl/other/folder.jsonl").mkdir(parents=True)
    Path(".hitl/other/a.jsonl").write_bytes(b'\xff\n{"v": 99, "event": "new", "id": "a-1"}\n')
    with pytest.raises(hitl.Unanswered):
        inspect("!git push")
    monkeypatch.setattr(reader, "entries", lambda *args: 1 / 0)
    with pytest.raises(hitl.Unanswered):
        inspect("!git push")


def test_a_damaged_grant_allows_nothing_and_costs_no_other():
    strange = [5, None, grant(["push"]), grant("push", at=3), grant("push", expires="2027")]
    for content in ["{", "5", '"push"', grant("push"), strange]:
        keep(content)
        with pytest.raises(hitl.Unanswered):
            inspect("!git push")
    keep([*strange, grant("push"), grant("unchecked")])
    inspect("!git push")
    with pytest.raises(hitl.Unanswered):
        inspect("!if then fi (")
    grants.revoke(grants.everywhere())
    assert json.loads(grants._path().read_text()) == strange
