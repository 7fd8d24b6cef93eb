"""hitl serve-request, as a real process."""

import json
from pathlib import Path

from agents.folder import LEDGER, QUOTA, REQUEST, history, put, records
from support.waiting import in_background, open_question, until

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._agents.blockers.files import RequestFile
from hitl_jupyter._agents.blockers.ledger import Ledger
from hitl_jupyter._agents.blockers.server import Server


def test_a_request_is_answered_from_another_folder(phone, run, project, tmp_path):
    put(REQUEST, QUOTA)
    server = run.start_hitl("serve-request", project, "--json", cwd=tmp_path)
    phone.say("3", quote=phone.wait_card(QUOTA["summary"], timeout=90))
    result = run.finish(server)
    outcome = json.loads(result.stdout)
    assert (result.returncode, outcome["status"], outcome["work"]) == (0, "answered", "blocked")
    assert records()[0]["chosen_option"] == QUOTA["options"][2]
    assert (REQUEST.exists(), history()[0]["request"]) == (False, QUOTA)

    put(REQUEST, QUOTA)
    assert run.hitl("serve-request").stdout == "answered: Defer the sweep (the work is blocked)\n"
    assert len(phone.cards()) == 1


def test_silence_never_takes_the_first_option(run):
    put(REQUEST, QUOTA | {"default_option": "2", "timeout_minutes": 0.001})
    result = run.hitl("serve-request")
    assert (result.returncode, REQUEST.exists(), LEDGER.exists()) == (3, True, False)
    assert result.stdout.startswith("blocked: ")
    assert "names no one option" in result.stderr


def test_a_broken_request_or_ledger_asks_nobody(run):
    put(REQUEST, half := json.dumps(QUOTA)[:60])
    result = run.hitl("serve-request")
    assert (result.returncode, REQUEST.read_text(), result.stderr.count("\n")) == (2, half, 1)
    assert "half written" in result.stderr
    put(REQUEST, QUOTA)
    put(LEDGER, "decisions: [")
    result = run.hitl("serve-request")
    assert (result.returncode, REQUEST.exists(), len(hitl.decisions())) == (2, True, 0)
    assert "not valid YAML" in result.stderr


def test_a_request_written_during_a_question_is_not_lost(run):
    put(REQUEST, QUOTA)
    server = run.start_hitl("serve-request", REQUEST)
    question = open_question()
    put(REQUEST, {"summary": "The next one"})
    run.hitl("answer", question.id, "1")
    assert run.finish(server).stdout == "answered: Raise the quota\n"
    assert "The next one" in REQUEST.read_text()


def test_a_watcher_outlives_whatever_is_written(run):
    watcher = run.start_hitl("serve-request", "--watch", "--json", "--timeout", "0")

    def outcome_of(request):
        put(REQUEST, request)
        return json.loads(watcher.stdout.readline())["status"]

    assert "Watching" in watcher.stderr.readline()
    assert "already watching" in run.hitl("serve-request", "--watch").stderr
    put(REQUEST, '{"summary": ')
    assert "half written" in watcher.stderr.readline()
    assert outcome_of({"summary": "Slow disk", "urgency": "degraded"}) == "notified"
    assert outcome_of(QUOTA) == "blocked"
    assert outcome_of(QUOTA | {"default_option": 9}) == "provisional"
    assert [decision.status for decision in hitl.decisions()] == ["blocked", "provisional"]

    run.hitl("answer", hitl.decisions()[-1].id, "Raise the quota")
    until(lambda: records()[0]["status"] == "overturned")
    (record,) = records()
    assert record["chosen_option"]["id"] == "7"
    assert (record["decided_by"], record["work"], record["provisional"]) == (
        "human",
        "resume",
        False,
    )


def test_a_watcher_withdraws_the_question_of_a_replaced_request(run):
    put(REQUEST, QUOTA)
    run.start_hitl("serve-request", "--watch")
    open_question("quota")
    put(REQUEST, {"summary": "The next one"})
    open_question("The next one")
    assert [decision.status for decision in hitl.decisions()] == ["cancelled", "pending"]


def test_a_watcher_does_not_ask_again_what_was_stopped(run):
    asking = in_background(hitl.needs_human, **QUOTA, default_option="1")
    run.hitl("answer", open_question().id, "--stop")
    assert isinstance(asking.exception(30), hitl.Cancelled)
    server = Server(_app.current().asker, RequestFile(REQUEST), Ledger(LEDGER), timeout=0)
    assert (server._try(is_stable=True), len(hitl.decisions())) == (None, 1)


def test_what_a_notebook_is_asking_is_not_asked_twice(run):
    asking = in_background(hitl.needs_human, **QUOTA)
    question = open_question()
    assert "already asking" in run.hitl("serve-request").stderr
    run.hitl("answer", question.id, "1")
    assert (asking.result(30).id, len(hitl.decisions())) == (question.id, 1)


def test_no_request_is_an_error_that_creates_nothing(run):
    result = run.hitl("serve-request")
    assert (result.returncode, list(Path().iterdir())) == (2, [])
    assert "no request at" in result.stderr
