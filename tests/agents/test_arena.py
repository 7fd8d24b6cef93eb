"""The arena's rules, against a scripted endpoint and scripted commands."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from agents.endpoint import HANG
from agents.folder import configure, everything_written, put
from support.questions import ASKED, state_of
from support.waiting import until

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._agents import arena
from hitl_jupyter._agents.arena.verdict import Response, tally

OPTIONS = [
    hitl.Option("go", "Carry on"),
    hitl.Option("back", "Roll back", reversible=True, consequence="loses an epoch"),
    hitl.Option("wipe", "Wipe the run", reversible=False),
    hitl.Option("grow", "Add nodes"),
]
CRITICAL = {"default": "go", "severity": "critical", "timeout": 100}
GO, BACK, WIPE, GROW = (f"Because.\nRecommendation: {number}" for number in "1234")


def local_channels(pending):
    tickets = _app.current().run.started_desk.open_tickets
    return next(ticket.state.local for ticket in tickets if ticket.id == pending.id)


def submit(**more):
    return hitl.submit("The loss spiked. What now?", OPTIONS, **CRITICAL | more)


@pytest.fixture
def panel_of(endpoint):
    def panel_of(*replies, **settings):
        endpoint.says = dict(zip("abc", replies, strict=False))
        panel = [{"url": endpoint.url, "model": model} for model in endpoint.says]
        configure({"arena": {"panel": panel, **settings}})

    return panel_of


@pytest.fixture
def decide(skip_time):
    """The decision on a question that nobody answers."""

    def decide(**more):
        pending = submit(**more)
        until(lambda: pending.decision.arena)
        assert not pending.done()
        skip_time(101)
        pending.result()
        return hitl.decisions()[-1]

    return decide


def test_the_majority_picks_and_the_log_keeps_the_dissent(panel_of, decide, endpoint):
    panel_of(BACK, GO, "Idea: clip the gradients\n" + BACK)
    decision = decide(context={"loss": 9.7})
    assert (decision.value, decision.status, decision.decided_by) == (
        "back",
        "provisional",
        "arena",
    )
    assert "2 of 3 chose Roll back. Dissent: b for Carry on." in decision.reasoning
    assert "not acted on: “clip the gradients”" in decision.reasoning
    assert "one model only" not in decision.reasoning
    assert decision.arena["opinions"][1] == {"who": "b", "said": GO}
    for request, prompt in zip(endpoint.requests, endpoint.prompts, strict=True):
        assert (request["path"], set(request["body"])) == (
            "/v1/chat/completions",
            {"model", "messages"},
        )
        assert "> loss: 9.7" in prompt
        assert "2. Roll back: loses an epoch" in prompt
        assert "Because" not in prompt


@pytest.mark.parametrize(
    ("replies", "why"),
    [
        ((BACK, GO), "was tied"),
        ((WIPE, WIPE), "advised Wipe the run, which only a person may choose"),
        ((GROW, GROW), "advised Add nodes, which only a person may choose"),
        (("Recommendation: buy a TPU",), "advised: “buy a TPU”"),
        (("lorem ipsum",), "gave no recommendation"),
        ((None,), "had no text"),
        (((200, "<html>"),), "had no text"),
        (
            ((200, {"choices": [{"message": {"content": BACK}, "finish_reason": "length"}]}),),
            "cut off",
        ),
        ((BACK, (500, {"error": {"message": "overloaded"}})), "b failed: HTTP 500: overloaded"),
    ],
)
def test_anything_but_a_safe_majority_gives_the_default(panel_of, decide, replies, why):
    panel_of(*replies)
    decision = decide()
    assert (decision.value, decision.decided_by) == ("go", "default")
    assert why in decision.reasoning


@pytest.mark.parametrize(
    ("reply", "pick"),
    [
        ("## Recommendation\n\nRoll back\n\n## Arena Limitations\nNone.", 1),
        ("**Recommendation:** 2. Roll back", 1),
        ("<think>Recommendation: 1</think>Recommendation：２", 1),
        ("Recommendation: Option 2", 1),
        ("Recommendation: `roll back`", 1),
        ("2. Roll back", 1),
        ("1", 0),
        ("Roll back is one thing you could try.", None),
        ("Recommendation: do not roll back", None),
        ("Recommendation: 1 or 2", None),
        ("Recommendation: 1\nRecommendation: 2", None),
    ],
)
def test_reading_a_verdict(reply, pick):
    assert tally(state_of(OPTIONS, **CRITICAL).question, [Response("a", "a", reply)]).pick == pick


def test_doctor_tries_each_member(panel_of, run):
    panel_of("OK", (401, {"error": {"message": "bad key"}}))
    checks = json.loads(run.hitl("doctor", "--json").stdout)
    assert [(c["status"], c["detail"]) for c in checks if c["name"] == "arena"] == [
        ("ok", "a replies"),
        ("fail", "b: HTTP 401: bad key"),
    ]


def test_one_model_gives_two_opinions_and_says_so(endpoint, decide, monkeypatch):
    key = "made-up-for-this-test"
    endpoint.says = {"a": f"Your key is {key}.\n{BACK}"}
    for name, value in {"URL": endpoint.url, "MODELS": "a", "API_KEY": key}.items():
        monkeypatch.setenv(f"HITL_ARENA_{name}", value)
    decision = decide(context=f"the key is {key}")
    assert decision.value == "back"
    assert "one model only" in decision.reasoning
    assert [request["key"] for request in endpoint.requests] == [f"Bearer {key}"] * 2
    assert len(set(endpoint.prompts)) == 2
    assert key not in everything_written() + "".join(endpoint.prompts)


def test_deliberation_challenges_the_framing_before_the_vote(panel_of, decide, endpoint):
    panel_of(f"The data may be at fault.\n{BACK}", BACK, mode="deliberative_analysis")
    decision = decide()
    assert [opinion["who"] for opinion in decision.arena["opinions"]] == [
        *["a as frame_challenger", "b as non_obvious_alternative_finder", "a as premortem"],
        *["a", "b"],
    ]
    assert ["> The data may be at fault." in p for p in endpoint.prompts] == [False] * 3 + [
        True
    ] * 2
    assert decision.value == "back"


def test_a_person_wins_after_the_panel_has_spoken(phone, panel_of):
    panel_of(BACK)
    pending = submit()
    until(lambda: pending.decision.arena)
    phone.press(phone.wait_card("The loss spiked"), "Add nodes")
    assert (pending.result(), pending.decision.decided_by) == ("grow", "human")


def test_a_model_that_hangs_does_not_hold_up_the_deadline(panel_of, endpoint, skip_time):
    panel_of(HANG)
    pending = submit()
    until(lambda: endpoint.requests)
    skip_time(101)
    assert pending.result() == "go"
    assert "did not finish in time" in pending.decision.reasoning


class Sink:
    def __init__(self):
        self.time, self.advice = ASKED, []

    def now(self):
        return self.time

    def advise(self, question_id, advice):
        self.advice.append(advice)


def test_it_asks_once_as_late_as_it_can_and_counts_those_in_time(panel_of, endpoint):
    panel_of(BACK, BACK, HANG, lead="5s")
    (channel,) = arena.build(_app.current().env.settings(), print)
    channel.start(sink := Sink())
    channel.show(state := state_of(OPTIONS, **CRITICAL))
    assert channel.poll(False) == 95
    channel.show(state := replace(state, deadline=state.deadline + 600))
    sink.time += 95
    assert (channel.poll(False), endpoint.requests) == (600, [])
    sink.time += 600
    assert channel.poll(False) is None
    channel.show(state)
    channel.poll(True)
    (advice,) = until(lambda: sink.advice)
    assert (advice.pick, len(endpoint.requests)) == (1, 3)
    assert "c failed: no reply in time" in advice.summary


@pytest.mark.parametrize(
    "more", [{"private": True}, {"severity": "normal"}, {"reversible": False}, {"default": "wipe"}]
)
def test_what_it_never_sees(panel_of, more):
    panel_of(BACK)
    assert "arena" in local_channels(submit())
    assert "arena" not in local_channels(submit(**more))


def test_it_is_off_unless_the_user_sets_it_up(endpoint, capsys):
    put(Path("hitl.yaml"), {"arena": {"panel": [{"url": endpoint.url, "model": "a"}]}})
    assert "arena" not in local_channels(submit())
    assert "arena.panel was ignored" in capsys.readouterr().err


def program(folder, name, code):
    put(path := folder / name, f"#!{sys.executable}\nimport json, os, sys, time\n{code}")
    path.chmod(0o755)
    return str(path)


def test_a_command_gets_no_shell_no_files_and_no_other_secrets(decide, tmp_path, monkeypatch):
    monkeypatch.setenv("OTHER_API_KEY", "not-for-the-panel")
    monkeypatch.setenv("ITS_API_KEY", "for-the-panel")
    code = f"""print(sys.argv[1:], os.listdir(), [n in os.environ for n in ("ITS_API_KEY",
        "OTHER_API_KEY")], "spiked" in sys.stdin.read()); print({BACK!r})"""
    command = f"{program(tmp_path, 'model', code)} $HOME *"
    configure({"arena": {"panel": [{"command": command, "key_env": "ITS_API_KEY"}]}})
    decision = decide()
    assert decision.value == "back"
    assert decision.arena["opinions"][0]["said"].startswith("['$HOME', '*'] [] [True, False] True")


@pytest.mark.parametrize(("is_error", "value"), [(False, "back"), (True, "go")])
def test_claude_is_run_without_tools(decide, tmp_path, is_error, value):
    reply = {"subtype": "success", "is_error": is_error, "result": BACK}
    code = f"json.dump(sys.argv, open(f'{tmp_path}/{{os.getpid()}}.argv', 'w'))\n"
    stand_in = program(tmp_path, "claude", f"{code}print(json.dumps({reply!r}))")
    configure({"arena": {"panel": [{"command": stand_in}]}})
    assert decide().value == value
    flags = json.loads(next(tmp_path.glob("*.argv")).read_text())
    assert flags[flags.index("--tools") + 1] == ""
    assert "--strict-mcp-config" in flags


def test_a_command_is_ended_when_the_question_is(tmp_path):
    code = f"open(f'{tmp_path}/{{os.getpid()}}.pid', 'w'); time.sleep(600)"
    configure({"arena": {"panel": [{"command": program(tmp_path, "slow", code)}]}})
    pending = submit()
    started = until(lambda: list(tmp_path.glob("*.pid")))
    pending.cancel()
    until(lambda: not any(psutil.pid_exists(int(path.stem)) for path in started))


def test_a_missing_program_or_key_is_named(decide, endpoint):
    keyless = {"url": endpoint.url, "model": "a", "key_env": "NO_SUCH_VARIABLE"}
    configure({"arena": {"panel": [{"command": "no-such-program"}, keyless]}})
    reasoning = decide().reasoning
    assert "no-such-program could not be run" in reasoning
    assert "NO_SUCH_VARIABLE is not set" in reasoning


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        ({"url": "http://127.0.0.1:9"}, "a url and a model"),
        ({"url": "127.0.0.1:9", "model": "a"}, "base URL"),
        ({"url": "http://127.0.0.1:9", "model": "a", "api_key": "hunter2"}, "key_env"),
        ({"url": "http://127.0.0.1:9", "model": "a", "key_env": "hunter2"}, "variable's name"),
        ({"comand": "x"}, "Did you mean 'command'"),
        ({"command": "bash -c x"}, "no shell"),
        ({"command": "x | y"}, "no shell"),
        ({"command": "codex exec"}, "would have tools"),
        ({"command": "claude --tools Bash"}, "no flags"),
    ],
)
def test_a_bad_panel_says_why(member, cause):
    configure({"arena": {"panel": [member]}})
    with pytest.raises(hitl.UsageError, match=cause) as raised:
        _app.current().env.settings()
    assert "hunter2" not in str(raised.value)
