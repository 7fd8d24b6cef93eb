"""With ENDURANCE=full it asks 10,000 questions. ENDURANCE_SEED picks another storm."""

import os
from collections import Counter

import pytest
from endurance import audit
from endurance.storm import Storm

FULL = os.environ.get("ENDURANCE") == "full"
SEED = int(os.environ.get("ENDURANCE_SEED", "0"))
FAULTS = {
    *("kill", "kill at a write", "full log", "full disk", "outage"),
    *("write to a full disk", "failed link", "falsely failed link"),
}


def has_hit(events):
    """Whether the storm has brought about all that the test needs, which takes luck or time."""

    def values(field, event):
        return {each[field] for each in events if each["event"] == event}

    return (
        values("kind", "fault") == FAULTS
        and values("outcome", "told") >= {"accepted", "late"}
        and values("id", "got") - values("id", "said")  # a default
        and "Unanswered" in values("error", "raised")
    )


@pytest.mark.timeout(3600 if FULL else 300)
def test_no_decision_is_lost_doubled_or_made_by_silence(phone, run, tmp_path):
    (folder := tmp_path / "storm").mkdir()
    questions, gap = (10_000, 80) if FULL else (300, 40)
    events = Storm(folder, phone, run, SEED).blow(questions, gap, has_hit)
    env = {"HITL_RUN_DIR": str(folder / "log"), "XDG_STATE_HOME": str(folder / "state")}
    rows = run.json("log", env=env)

    tally = Counter(event["event"] for event in events)
    faults = Counter(event["kind"] for event in events if event["event"] == "fault")
    endings = Counter((row["status"], row["channel"]) for row in rows)
    told = Counter(event["outcome"] for event in events if event["event"] == "told")
    print(tally, faults, endings, told, sep="\n")
    found = list(audit.breaches(events, rows, folder))
    assert not found, f"{len(found)} breaches:\n" + "\n\n".join(found[:5])

    # A storm that missed would prove nothing.
    assert tally["asked"] >= questions
    assert faults.keys() == FAULTS
    assert endings.keys() >= {("answered", "cli"), ("provisional", None), ("blocked", None)}
    assert told["late"]
    if FULL:
        assert endings.keys() >= {("answered", "feishu"), ("abandoned", None), ("cancelled", None)}


ASKED = {"event": "asked", "id": "q", "kind": "confirm"}
SAID = {"event": "said", "id": "q", "who": "a", "word": "yes"}
TOLD = {**SAID, "event": "told", "outcome": "accepted"}
GOT = {"event": "got", "id": "q", "value": True}
ROW = {"id": "q", "status": "answered", "value": True, "decided_by": "human", "responder": "a"}
SILENCE = {**ROW, "status": "provisional", "decided_by": "default", "responder": None}


@pytest.mark.parametrize(
    ("events", "rows", "breach"),
    [
        ([SAID, TOLD, GOT], [], "lost"),
        ([SAID, TOLD, {**GOT, "value": False}], [ROW], "lost"),
        ([SAID, {**TOLD, "who": "b"}, GOT], [ROW], "lost"),
        ([SAID, TOLD, TOLD, GOT], [ROW], "decided twice"),
        ([SAID, {"event": "raised", "id": "q", "error": "Cancelled"}], [ROW], "decided twice"),
        ([GOT], [SILENCE], "irreversible"),
        ([GOT], [ROW], "an answer that nobody gave"),
    ],
)
def test_the_audit_sees_each_kind_of_breach(tmp_path, events, rows, breach):
    assert not list(audit.breaches([ASKED, SAID, TOLD, GOT], [ROW], tmp_path))
    assert next(audit.breaches([ASKED, *events], rows, tmp_path)).startswith(breach)
