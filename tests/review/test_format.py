"""The log is users' data. A fixture of each version is kept, and is never written again."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import hitl_jupyter as hitl
from hitl_jupyter._log import codec

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def journal(project):
    shutil.copytree(FIXTURES / "log-v1", project / ".hitl")
    return next(path for path in project.glob(".hitl/*/*.jsonl") if "guest" not in path.name)


@pytest.mark.parametrize("version", range(1, codec.VERSION + 1))
def test_each_version_opens_whole(run, version):
    expected = json.loads((FIXTURES / f"log-v{version}.json").read_text("utf-8"))
    rows = run.json("log", "--dir", FIXTURES / f"log-v{version}")
    assert [{name: row[name] for name in expected[0]} for row in rows] == expected


@pytest.mark.parametrize(
    ("damage", "warnings"),
    [
        (lambda lines: [*lines, lines[0][:40]], 1),
        (lambda lines: [b"\xff\x00 not json\n", *lines, b"[]\n", b'{"v": 1}\n'], 3),
        (lambda lines: [b"<<<<<<< HEAD\n", *lines, b"=======\n", *lines, b">>>>>>> other\n"], 3),
        (lambda lines: [b"\xef\xbb\xbf", *(line.replace(b"\n", b"\r\n") for line in lines)], 0),
        (lambda lines: [*lines, b"\n", lines[0].replace(b'"asked"', b'"from the future"')], 0),
    ],
    ids=["torn", "damaged", "conflict", "crlf", "unknown-event"],
)
def test_damage_costs_only_its_line(journal, run, damage, warnings):
    before = run.json("log")
    journal.write_bytes(b"".join(damage(journal.read_bytes().splitlines(keepends=True))))
    result = run.hitl("log", "--json")
    assert json.loads(result.stdout) == before
    assert result.stderr.count(f"{journal.name}:") == warnings


def test_a_decision_outlives_the_loss_of_its_question(journal, run):
    first, *rest = journal.read_bytes().splitlines(keepends=True)
    before = run.json("log")
    journal.write_bytes(b"".join([first[:50] + b"\n", *rest]))
    after = run.json("log")
    assert after[1:] == before[1:]
    assert [after[0][name] for name in ("id", "status", "value")] == [
        before[0][name] for name in ("id", "status", "value")
    ]


def test_a_newer_version_costs_only_its_lines_and_asks_for_an_upgrade(journal, run):
    before = run.json("log")
    journal.write_bytes(b'{"v": %d}\n' % (codec.VERSION + 1) * 2 + journal.read_bytes())
    result = run.hitl("log", "--json")
    assert (json.loads(result.stdout), result.stderr.count("Upgrade hitl-jupyter")) == (before, 1)


def test_a_value_that_a_later_release_added_is_shown_as_it_stands(journal, run):
    text = journal.read_text("utf-8").replace('"status": "answered"', '"status": "delegated"')
    journal.write_text(text.replace('"decided_by": "human"', '"decided_by": "deputy"'), "utf-8")
    for command in (["log"], ["review", "--all"], ["report"], ["report", "--format", "html"]):
        result = run.hitl(*command)
        assert (result.returncode, "delegated" in result.stdout.lower()) == (0, True), result


json_values = (
    st.none() | st.integers(-5, 1) | st.text(max_size=3) | st.just([1]) | st.just({"a": 1})
)


@seed(1)
@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_changed_field_crashes_a_listing_or_touches_another_question(journal, data):
    original = (FIXTURES / "log-v1" / journal.parent.name / journal.name).read_text("utf-8")
    journal.write_text(original, "utf-8")
    before = {decision.id: dict(decision) for decision in hitl.decisions()}
    lines = [json.loads(line) for line in original.splitlines()]
    place = line = data.draw(st.sampled_from(lines))
    touched = line["id"]
    name = data.draw(st.sampled_from(sorted(place)))
    while isinstance(place[name], dict) and place[name] and data.draw(st.booleans()):
        place = place[name]
        name = data.draw(st.sampled_from(sorted(place)))
    place[name] = data.draw(json_values)
    journal.write_text("".join(json.dumps(each) + "\n" for each in lines))
    after = hitl.decisions()
    assert repr(after)
    assert all(dict(d) == before[d.id] for d in after if d.id in before and d.id != touched)
