"""Asks through the public calls, and reads back what the log says."""

import json
from pathlib import Path

import pytest
from support.waiting import in_background, until

import hitl_jupyter as hitl

OPTIONS = ["adam", "sgd", "lion"]


def on(*rigs):
    return pytest.mark.parametrize("rig", rigs, indirect=True, ids=[rig.name for rig in rigs])


def row(text):
    return next((d for d in hitl.decisions() if d.question == text), None)


def delivered(text):
    """The question's id, once some channel has it."""
    until(lambda: row(text) and any(not d["error"] for d in row(text).deliveries))
    return row(text).id


def failure(text):
    return until(
        lambda: row(text) and next((d["error"] for d in row(text).deliveries if d["error"]), None)
    )


def start(text, options=OPTIONS, **arguments):
    return in_background(hitl.ask, text, options, **arguments)


def ask(text, options=OPTIONS, **arguments):
    """The answer's future, and the question's id."""
    return start(text, options, **arguments), delivered(text)


def arrival(rig, containing):
    return until(lambda: next((text for text in rig.arrived() if containing in text), None))


def events(kind):
    lines = (line for path in Path().rglob("*.jsonl") for line in path.read_text().split("\n")[:-1])
    return [event for event in map(json.loads, lines) if event["event"] == kind]
