"""With its caches, a long log gives just what reading all of it would."""

import json
import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from support.nights import steered_night

import hitl_jupyter as hitl
from hitl_jupyter import _app, _cli
from hitl_jupyter._log import cache, moves, reader, search
from hitl_jupyter._log.decisions import row
from hitl_jupyter._log.layout import RunFolder

LOG = Path(".hitl")
PLAIN = ["b0000", "b0001", "b0002", "b0003"]


def journal_of(run):
    return LOG / run / f"{run}.jsonl"


def varied_log(questions=25):
    """Each run is a copy of one real run, under the name of its writer, with a twist."""
    for number in range(questions):
        hitl.ask(f"学习率 {number}?", [1, 2], default=1, timeout=0, fallback="proceed")
    _app.close()
    (real,) = LOG.glob("*/?????.jsonl")
    text = real.read_text().replace(real.parent.name, real.stem)
    shutil.rmtree(LOG)

    def copy(run, change=lambda lines: lines):
        (LOG / run).mkdir(parents=True)
        lines = text.replace(real.stem, run).splitlines(keepends=True)
        journal_of(run).write_text("".join(change(lines)))

    def first(old, new):
        return lambda lines: [lines[0].replace(old, new), *lines[1:]]

    copy("b0000")
    copy("b0001")  # whose correction the next one takes
    copy("b0002", first('"correction_of": null', '"correction_of": "b0001-3"'))
    copy("b0003", first('"fallback": "proceed"', '"fallback": "provisional"'))
    copy("damag", lambda lines: [lines[0][:50] + "\n", *lines[1:], "{"])
    copy("dying", lambda lines: lines[:-1])
    copy("hidde", first('"private": false', '"private": true'))
    shutil.copy(journal_of("hidde"), LOG / "hidde/hidde.private")
    copy("moved")
    (LOG / "spare").mkdir()
    review = {"v": 1, "event": "reviewed", "id": "moved-1", "at": "2030-01-01T00:00:00Z"}
    review |= {"verdict": "confirmed", "answer": None}
    (LOG / "spare/moved.jsonl").write_text(json.dumps(review) + "\n")
    copy("zlast")
    shutil.copytree(Path(__file__).parents[1] / "fixtures/log-v1/night", LOG / "night")
    steered_night("b0001", "b0001", began=1e9)


@pytest.fixture
def command(capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *given: None)
    varied_log()

    def run(*words):
        _app.close()
        capsys.readouterr()
        assert _cli.main(words) == 0
        return capsys.readouterr()

    return run


def check(command):
    """Twice, since the first may fill the caches."""
    warnings = []
    rows = list(map(row, reader.entries(_app.current().env.roots(), warnings.append)))
    for _ in range(2):
        out, err = command("log", "--json")
        assert json.loads(out) == rows
        assert err.splitlines() == [f"hitl: {each}" for each in warnings]
    for run in ("b0001", "moved"):
        own = [each for each in rows if each["run"] == run]
        assert json.loads(command("log", "--json", "--run", run).out) == own
    return {each["id"]: each for each in rows}


def test_rows_stay_right_as_the_journals_change(command):
    rows = check(command)
    assert rows["b0001-3"]["taken_by"] == ["b0002-1"] and rows["moved-1"]["review"]
    assert sorted(path.parent.name for path in LOG.glob("*/.cache")) == [*PLAIN, "zlast"]

    before = (path := journal_of("b0000")).stat()  # an edit that keeps its size and its time
    path.write_text(path.read_text().replace("学习率 1?", "学习率 9?"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    path = journal_of("b0002")
    path.write_text(path.read_text().replace('"b0001-3"', '"b0003-2"'))
    (LOG / "spare/guest.jsonl").write_text(
        (LOG / "spare/moved.jsonl").read_text().replace("moved", "zlast")
    )
    rows = check(command)
    assert rows["b0000-2"]["question"] == "学习率 9?" and rows["zlast-1"]["review"]
    assert (rows["b0001-3"]["taken_by"], rows["b0003-2"]["taken_by"]) == ([], ["b0002-1"])

    moves.note("dying", RunFolder(LOG / "dying"), RunFolder((LOG / "b0000").absolute()))
    for path in LOG.glob("b0001/.cache/[rs]*"):
        path.write_bytes(path.read_bytes()[:-9])
    assert check(command) == rows


@pytest.mark.parametrize(
    ("words", "runs"),
    [
        (["log", "--run", "b0002"], {"b0002"}),
        (["report", "--run", "b0001"], {"b0001"}),
        (["review", "--all", "--run", "b0000"], {"b0000"}),
        (["review"], {"b0003", "zlast"}),
    ],
)
def test_only_the_runs_that_are_shown_are_parsed(command, monkeypatch, words, runs):
    with monkeypatch.context() as patch:
        patch.setattr(cache, "key", lambda run: None)
        whole = command(*words)
    assert command(*words) == whole
    parsed, lines = set(), reader.lines
    monkeypatch.setattr(reader, "lines", lambda p, *more: parsed.add(p.stem) or lines(p, *more))
    assert command(*words) == whole
    assert parsed & {*PLAIN, "zlast"} == runs


@pytest.mark.parametrize(
    ("run", "writers"),
    [("b0000", {"b0000"}), ("b0001", {"b0001", "b0002"}), ("moved", {"moved"})],
)
@pytest.mark.parametrize("words", [["log", "--json"], ["report"], ["review", "--all"]])
def test_a_first_look_at_one_run_parses_only_what_bears_on_it(
    command, monkeypatch, words, run, writers
):
    monkeypatch.setattr(cache, "key", lambda run: None)
    with monkeypatch.context() as patch:
        patch.setattr(search, "related", lambda runs, name: runs)
        whole = command(*words, "--run", run).out
    parsed, lines = set(), reader.lines
    monkeypatch.setattr(reader, "lines", lambda p, *more: parsed.add(p.stem) or lines(p, *more))
    assert command(*words, "--run", run).out == whole
    assert {name for name in parsed if not name.endswith(".run")} == writers


@pytest.mark.parametrize("name", ["夜间 sweep", 'say "hi" \\ bye'])
def test_a_run_is_found_by_name_with_the_folders_that_do_not_name_it(command, name):
    hitl.watch(name=name)
    hitl.ask("Rate?", [1, 2], default=1, timeout=0)
    (asked,) = [each for each in hitl.decisions() if each.question == "Rate?"]
    review = (LOG / "spare/moved.jsonl").read_text().replace("moved-1", asked.id)
    (LOG / "spare/guest.jsonl").write_text(review)
    _app.close()
    (LOG / asked.run).rename(LOG / "kept")
    (found,) = json.loads(command("log", "--json", "--run", name).out)
    assert (found["id"], found["review"]["verdict"]) == (asked.id, "confirmed")


def test_a_misspelt_run_gets_a_suggestion_from_the_whole_log(command, capsys):
    assert _cli.main(["log", "--run", "zlsat"]) != 0
    assert "zlast" in capsys.readouterr().err


def test_a_cache_is_private_ignored_by_git_and_optional(command, monkeypatch):
    (elsewhere := Path("elsewhere")).mkdir(0o700)
    (LOG / "b0001/.cache").symlink_to(elsewhere.absolute())
    (LOG / "b0002/.cache").touch()  # so that it cannot be written, even by root
    check(command)
    assert not list(elsewhere.iterdir())
    folder = LOG / "b0000/.cache"
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.iterdir()]}
    assert modes == {0o700, 0o600}
    subprocess.run(["git", "init", "-q"], check=True)
    added = subprocess.check_output(["git", "add", "-n", folder.parent], text=True)
    assert added == "add '.hitl/b0000/b0000.jsonl'\n"

    key = cache.key(run := RunFolder(folder.parent))
    assert cache.load(run, "rows", key)
    folder.chmod(0o777)
    assert cache.load(run, "rows", key) is None
    monkeypatch.setattr(cache, "_code", lambda: "another release")
    assert cache.key(run) != key
