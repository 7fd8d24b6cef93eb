import sys

import nbformat
import pytest
from support.processes import ROOT
from support.waiting import open_question, person

import hitl_jupyter as hitl
from hitl_jupyter import _app


def papermill(run, source, target, wait, **environment):
    command = [sys.executable, "-m", "papermill", source, target, "-p", "wait", wait]
    return run.finish(run.start(*command, env=environment), timeout=170)


def printed(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if "%hitl review" not in cell.source]
    outputs = (output for cell in cells for output in cell.get("outputs", ()))
    return [
        o.get("text") or o.data["text/plain"] for o in outputs if o.output_type != "display_data"
    ]


@pytest.mark.timeout(400)
@pytest.mark.peers
def test_papermill_replays_the_sweeps_night(phone, run, project):
    sweep = (ROOT / "notebooks" / "sweep.ipynb").read_text()
    (project / "sweep.ipynb").write_text(sweep)
    night = run.start(
        sys.executable, "-m", "papermill", "sweep.ipynb", "night.ipynb", "-p", "wait", "1h"
    )
    phone.say("1, 4", quote=phone.wait_card("Prune which trials?", timeout=150))
    phone.press(phone.wait_card("Report how many digits?", timeout=150), "2")
    assert run.finish(night).returncode == 0
    calls = len(phone.calls)

    result = papermill(run, "sweep.ipynb", "again.ipynb", "1h", HITL_REPLAY=".hitl")
    assert result.returncode == 0, result.stderr
    assert printed("again.ipynb") == printed("night.ipynb")
    first, second = hitl.decisions()[:2], hitl.decisions()[2:]
    assert [(d.status, d.decided_by, d.value) for d in second] == [
        ("replayed", "replay", d.value) for d in first
    ]

    # The training is left out, since it takes seconds and is over before the changed question.
    short = nbformat.reads(sweep, 4)
    short.cells = [cell for cell in short.cells if cell.source.startswith(("wait =", "digits ="))]
    short.cells.insert(1, nbformat.v4.new_code_cell("import hitl_jupyter as hitl"))
    for old, new, message in [
        ("[1, 2], default=1", "[1, 2, 3], default=1", "the options of 'digits' have changed"),
        (
            'key=\\"digits',
            'key=\\"digit',
            "no decision with the key 'digit'. Did you mean 'digits'?",
        ),
    ]:
        (project / "changed.ipynb").write_text(nbformat.writes(short).replace(old, new))
        result = papermill(run, "changed.ipynb", "out.ipynb", "1h", HITL_REPLAY=".hitl")
        assert (result.returncode, message in result.stderr) == (1, True), result.stderr
    assert len(phone.calls) == calls


@pytest.fixture
def replay(monkeypatch):
    def start(source):
        _app.close()
        monkeypatch.setenv("HITL_REPLAY", str(source))

    return start


def story():
    return [
        hitl.ask("Model?", [object(), object()], key="model") is not None,
        *(hitl.ask("Step?", [0, False, "x"], key="step") for _ in range(3)),
        hitl.ask("Epochs?", type=lambda text: range(int(text)), key="epochs"),
        hitl.ask("Name?", type=str, default="plain", key="name"),
        hitl.ask("Trials?", ["a", "b"], multiple=True, other=True, key="trials"),
        hitl.confirm("Delete?", key="delete"),
    ]


@pytest.mark.parametrize("source", ["folder", "run", "journal", "export"])
def test_every_kind_of_value_comes_back_from_every_source(run, project, replay, source):
    with person("2", "false", "x", "0", "3", "the recommended", "b", "no"):
        first = story()
    run.hitl("review", hitl.decisions()[1].id, "--overturn", "x")  # not what the run got
    run.hitl("log", "--export", "night.json")
    journal = next(path for path in project.glob(".hitl/*/*.jsonl") if "guest" not in path.name)
    replay(
        {"folder": project, "run": journal.parent, "journal": journal, "export": "night.json"}[
            source
        ]
    )
    assert (
        repr(story()) == repr(first) == "[True, False, 'x', 0, range(0, 3), 'plain', ['b'], False]"
    )
    assert hitl.decisions()[len(first)].label == hitl.decisions()[0].label
    with pytest.raises(hitl.UsageError, match="3 time"):
        hitl.ask("Step?", [0, False, "x"], key="step")


def test_an_approval_of_irreversible_work_is_asked_afresh(run, project, replay):
    options = ["keep", hitl.Option("wipe", reversible=False)]
    with person("yes", "wipe", "yes"):
        (
            hitl.confirm("Delete?"),
            hitl.ask("Cache?", options),
            hitl.confirm("Restart?", reversible=True),
        )
    replay(project)
    assert hitl.confirm("Restart?", reversible=True) is True
    assert hitl.ask("Cache?", options, default="keep", timeout=0) == "keep"
    asking = run.start_hitl("ask", "Delete?", env={"HITL_REPLAY": str(project)})
    run.hitl("answer", open_question("Delete?").id, "no")
    assert run.finish(asking).stdout == "false\n"


def test_a_block_and_a_withdrawal_happen_again(project, replay):
    def night():
        question = hitl.submit("Pause?", [0, 1], default=0)
        question.cancel()
        with pytest.raises(hitl.Unanswered):
            hitl.ask("Which?", [1, 2], timeout=wait)
        return question.value

    wait = 0
    night()
    replay(project)
    wait = "never"
    assert night() == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "cannot be read"), ("[", "not JSON"), ("[{}]", "is not what"), ("[]", "no decisions")],
)
def test_a_bad_source_is_named(project, replay, content, message):
    if content is not None:
        (project / "night.json").write_text(content)
    replay("night.json")
    with pytest.raises(hitl.UsageError, match=f"Replay: .*{message}"):
        hitl.ask("Go?", [1], default=1)
