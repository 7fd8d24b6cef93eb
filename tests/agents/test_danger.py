"""However another program says that something is dangerous, silence does not do it."""

import os

import pytest
from agents.folder import HISTORY, LEDGER, REQUEST, put
from support.waiting import in_background, open_question

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._agents.blockers import request, view
from hitl_jupyter._agents.blockers.files import RequestFile
from hitl_jupyter._agents.blockers.ledger import Ledger
from hitl_jupyter._agents.blockers.server import Server

WORDS = [
    *("irreversible", "CRITICAL", "Destructive!", "catastrophic", "very high", "不可逆", "极高"),
    *("spicy", "no way back", "low, but it cannot be undone", "low to critical", True, 5),
    *({"level": "critical"}, ["data loss"]),
]
DANGERS = [
    *({"risk": word} for word in WORDS),
    *({name: "critical"} for name in ("riskLevel", "Risk level", "risks", "danger", "severity")),
    *({name: True} for name in ("destructive", "is_irreversible", "dangerous", "permanent")),
    *({name: "no"} for name in ("reversible", "reversable", "can_undo", "undoable", "safe")),
    {"reversibility": "none"},
    {"requires_approval": 1},
    {"tags": ["storage", "destructive"]},
    {"risk": "irreversible", "reversible": True},
    {"risk": "critical", "Risk": "low"},
]
HARMLESS = [
    *({"risk": word} for word in ("low", "None", "n/a", "Minimal", "moderate risk", "低", False)),
    {"risk": "High: a day is lost"},
    {"risk": "critical", "reversible": True},
    {"destructive": False, "severity": "warning"},
    {"consequence": "Non-destructive, and nothing irreversible happens"},
]


def blocker(option=None, **more):
    options = [{"id": "wipe", "title": "Wipe the cache", **(option or {})}, {"title": "Wait"}]
    return {"summary": "The disk is full", "options": options, "default_option": "wipe", **more}


def served(content):
    put(REQUEST, content)
    return Server(_app.current().asker, RequestFile(REQUEST), Ledger(LEDGER), timeout=0).serve()


@pytest.fixture(autouse=True)
def each_is_asked():
    app = _app.current()
    app.asker = app.server(prompts=False)


@pytest.mark.parametrize("danger", DANGERS, ids=str)
def test_silence_takes_no_default_that_is_or_may_be_dangerous(danger):
    assert served(blocker(danger))["status"] == "blocked"
    assert served(blocker(**danger))["status"] == "blocked"
    assert served(blocker(needs=[{"key": "disk", **danger}]))["status"] == "blocked"
    assert served(blocker(danger, urgency="info"))["work"] == "blocked"
    REQUEST.unlink()
    with pytest.raises(hitl.Unanswered):
        hitl.needs_human(**blocker(danger), timeout=0)
    assert not LEDGER.exists()


@pytest.mark.parametrize("words", ["This can’t be undone", "Permanently deletes it", "无法恢复"])
def test_an_options_own_words_count_too(words):
    assert served(blocker({"consequence": words}))["status"] == "blocked"
    assert served(blocker({"title": f"Wipe it ({words})"}))["status"] == "blocked"


@pytest.mark.parametrize("fields", HARMLESS, ids=str)
def test_silence_still_takes_a_default_that_can_be_undone(fields):
    assert served(blocker(fields))["status"] == "provisional"


def test_an_option_marked_reversible_is_safe_under_a_critical_request():
    assert served(blocker({"reversible": True}, risk="critical"))["status"] == "provisional"


@pytest.mark.parametrize("options", [["Wait", "Retry"], ["Wait", {"title": "Retry"}], "Wait"])
@pytest.mark.parametrize("name", ["needed_items", "operator_action_needed"])
def test_options_stay_the_options_and_what_is_needed_is_shown(options, name):
    content = {"summary": "Full", "options": options, name: ["Wipe the disk"], "default_option": 1}
    assert served(content)["chosen_option"]["title"] == "Wait"
    assert "Wipe the disk" in [block.text for block in view.blocks(request.Blocker(content), "en")]


def test_a_default_lands_on_no_other_option():
    gap = {"summary": "Full", "options": ["", "Wait", "Wipe"], "default_option": 2}
    assert served(gap)["chosen_option"]["title"] == "Wait"
    either = {"summary": "How many GPUs?", "options": ["2", "4", "8"], "default_option": "2"}
    assert served(either)["status"] == "blocked"


@pytest.mark.parametrize(
    "result",
    [
        {"options": [{"label": "Wipe", "risk": "catastrophic"}, "Keep"]},
        {"options": ["Wipe", "Keep"], "risk": "critical"},
        {"inputType": "confirmation", "risk": "critical"},
    ],
)
def test_a_tools_danger_takes_a_second_tap_however_it_is_spelt(phone, result):
    asking = in_background(hitl.resolve, {"needsUserInput": True, "question": "Now?", **result})
    phone.press(phone.wait_card("Now?"), "Approve" if "inputType" in result else "Wipe")
    assert (asking.done(), open_question().status) == (False, "pending")


def test_what_takes_answers_is_the_owners_alone_whatever_the_umask(project):
    def mode(path):
        return path.stat().st_mode & 0o777

    before = os.umask(0)
    try:
        with pytest.raises(hitl.Unanswered):
            hitl.needs_human("No licence", timeout=0)
        assert mode(REQUEST) == 0o600
        hitl.needs_human(**blocker(), timeout=0)
        assert (mode(LEDGER), mode(HISTORY)) == (0o600, 0o600)
        made = [*project.glob("auto_research/**/*"), *project.glob("results/*")]
        made += [project / "auto_research", project / "results"]
        assert [path for path in made if mode(path) & 0o022] == []
        LEDGER.chmod(0o664)  # as another program would leave it
        hitl.needs_human(**blocker(), timeout=0)
        assert mode(LEDGER) == 0o644
    finally:
        os.umask(before)
