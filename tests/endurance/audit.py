"""Checks the log of a fault run against what the code got and what each person was told."""

import json
from collections import defaultdict

from endurance.asker import KINDS

_MEANS = {"yes": True, "no": False}


def meaning(word):
    return _MEANS.get(word, word)


def breaches(events, rows, folder):
    """Each broken promise, in words. `rows` is the log, as `hitl log --json` gives it."""
    story = defaultdict(lambda: defaultdict(list))
    for event in events:
        if event["event"] == "error":
            yield f"internal error: {event['text']}"
        elif "id" in event:
            story[event["id"]][event["event"]].append(event)
    logged = {row["id"]: row for row in rows}
    if len(logged) != len(rows):
        yield "an id is in the log twice"
    journalled = _decided_lines(folder)
    for name, seen in story.items():
        for breach in _of_one(seen, logged.get(name), journalled[name]):
            yield f"{breach}: {name} {dict(seen)} {logged.get(name)}"


def _of_one(seen, row, lines):
    if row is None:
        yield "lost: the question is not in the log"
        return
    endings = seen["got"] + seen["raised"]
    accepted = [told for told in seen["told"] if told["outcome"] == "accepted"]
    if max(len(seen["asked"]), len(endings), len(accepted), lines) > 1:
        yield "decided twice"
    if row["status"] == "pending":
        yield "still open, with every process gone"
    for told in accepted:
        if (row["responder"], row["value"]) != (told["who"], meaning(told["word"])):
            yield "lost: a person was told that their answer had won"
    for got in seen["got"]:
        if row["status"] not in ("answered", "provisional") or row["value"] != got["value"]:
            yield "lost: the code got what the log does not hold"
    for raised in seen["raised"]:
        # With no disk at all, a cancellation may find nowhere to be written.
        fitting = ["blocked"] if raised["error"] == "Unanswered" else ["cancelled", "abandoned"]
        if row["status"] not in fitting:
            yield "decided twice: the code got no value, and the log says otherwise"
    said = {(each["who"], meaning(each["word"])) for each in seen["said"]}
    by_a_person = row["decided_by"] == "human" and (row["responder"], row["value"]) in said
    if row["status"] == "answered" and not by_a_person:
        yield "an answer that nobody gave"
    irreversible = KINDS[seen["asked"][0]["kind"]][1]
    values = [row["value"], *(got["value"] for got in seen["got"])]
    if any(value in irreversible for value in values) and not by_a_person:
        yield "irreversible work approved by silence"


def _decided_lines(folder):
    """Counted from the raw journals, since the product's reader would hide a second one."""
    counts = defaultdict(int)
    for path in folder.rglob("*.jsonl"):
        for raw in path.read_bytes().splitlines(keepends=True):
            if raw.endswith(b"\n") and (line := json.loads(raw))["event"] == "decided":
                counts[line["id"]] += 1
    return counts
