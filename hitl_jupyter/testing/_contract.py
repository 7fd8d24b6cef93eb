"""What every transport must do, as far as its service allows. It needs pytest."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import psutil
import pytest

from .. import _app
from .._api import questions
from .._asking.option import Option
from .._core.errors import HitlError
from .._core.model import Reply
from .._desk import clock
from ._questions import arrival, ask, delivered, events, failure, logged, start, until
from ._rig import Rig

_F = TypeVar("_F", bound=Callable[..., None])


def _only(*abilities: str, **more: bool) -> Callable[[_F], _F]:
    """Runs a test with those rigs that have these attributes."""

    def mark(test: _F) -> _F:
        vars(test)["needs"] = dict.fromkeys(abilities, True) | more
        return test

    return mark


class ChannelContract:
    """Subclass it in a test file, under a name that starts with Test, and set `rigs`."""

    rigs: ClassVar[Sequence[type[Rig]]]

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        needs = vars(metafunc.function).get("needs", {}).items()
        fit = [r for r in self.rigs if all(bool(getattr(r, n, False)) == v for n, v in needs)]
        if "rig" in metafunc.fixturenames:
            metafunc.parametrize("rig", fit, indirect=True, ids=[rig.name for rig in fit])

    @pytest.fixture
    def rig(
        self, request: pytest.FixtureRequest, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
    ) -> Iterator[Rig]:
        """In an empty folder, and with none of the real user's settings."""
        for name in [name for name in os.environ if name.startswith(("HITL_", "FEISHU_WEBHOOK"))]:
            monkeypatch.delenv(name)
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            monkeypatch.setenv(name, str(tmp_path / name.lower()))
        (tmp_path / "contract").mkdir()
        monkeypatch.chdir(tmp_path / "contract")
        _app.close()
        rig: Rig = request.param(request)
        for name, value in {"HITL_TRANSPORT": rig.name, "HITL_WATCH": "off", **rig.env()}.items():
            monkeypatch.setenv(name, value)
        yield rig
        _app.close()

    def test_delivery_has_the_options_and_context_and_no_secret(
        self, rig: Any, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        monkeypatch.setenv("LAB_PASSWORD", "opensesame99")
        _, name = ask("Optimiser?", default="adam", context="loss diverged, opensesame99")

        (text,) = rig.arrived()
        assert all(part in text for part in ("Optimiser?", name, "lion", "loss diverged"))
        assert "opensesame99" not in text
        assert [(d["channel"], d["error"]) for d in logged("Optimiser?").deliveries] == [
            (rig.name, None)
        ]

    def test_a_private_question_keeps_its_details(self, rig: Any) -> None:
        options = ["cohort-x", "cohort-y"]
        answer, name = ask("Which?", options, default="cohort-x", context="cohort-z", private=True)
        until(lambda: _app.current().run.started_desk).hear(Reply(name, "cli", text="2"))

        assert answer.result(45) == "cohort-y"
        arrival(rig, "Answered")
        assert not any("cohort" in text for text in rig.arrived())

    @_only("hears")
    def test_a_hint_leaves_it_open_and_an_answer_settles_it(self, rig: Any) -> None:
        answer, name = ask("Optimiser?", default="adam")
        rig.say(f"{name} rmsprop")
        arrival(rig, "Answer with one of")
        rig.say("SGD.")

        assert answer.result(45) == "sgd"
        decision = logged("Optimiser?")
        assert (decision.channel, decision.responder or "") == (rig.name, rig.user)
        arrival(rig, "Answered")

    @_only("hears")
    def test_stale_replies_settle_nothing(self, rig: Any) -> None:
        rig.say("lion")
        first, first_id = ask("First?", default="adam")
        rig.say(f"{first_id} sgd")
        assert first.result(45) == "sgd"
        arrival(rig, "Answered")
        rig.say(f"{first_id[:-1]}2 lion")  # the next id, foreseen

        second, second_id = ask("Second?", default="adam")
        assert second_id == f"{first_id[:-1]}2"
        rig.say(f"{first_id} lion")
        until(lambda: events("late"))
        assert not second.done()
        rig.say("adam")
        assert (second.result(45), logged("Second?").decided_by) == ("adam", "human")

    @_only("hears", "has_quotes")
    def test_with_two_open_a_reply_must_name_one(self, rig: Any) -> None:
        (first, _), (second, name) = ask("First?", default="adam"), ask("Second?", default="adam")
        rig.say("lion")
        arrival(rig, "Which question")
        rig.say("sgd", quoting="First?")
        rig.say(f"{name} adam")
        assert (first.result(45), second.result(45)) == ("sgd", "adam")

    @_only("hears", "knows_sender")
    def test_a_stranger_is_refused_and_logged(self, rig: Any) -> None:
        answer, name = ask("Optimiser?")
        rig.intrude(name)
        assert until(lambda: events("refused"))[0]["responder"] == rig.stranger
        rig.say("adam")
        arrival(rig, "needs an answer that names it")
        rig.say(f"{name} sgd")
        assert answer.result(45) == "sgd"

    @_only("hears", knows_sender=False)
    def test_an_unknown_sender_cannot_settle_what_must_be_answered(self, rig: Any) -> None:
        answer, name = ask("Optimiser?")
        assert f"hitl answer {name}" in rig.arrived()[0]
        rig.say(f"{name} sgd")
        rig.say(f"{name} /stop")
        until(lambda: len(events("refused")) == 2)
        assert not answer.done()

    @_only("hears", knows_sender=False)
    @pytest.mark.parametrize("final", [{"reversible": False}, {"risk": "critical"}, None])
    def test_a_safe_default_does_not_let_an_unknown_sender_choose_what_is_final(
        self, rig: Any, final: Any
    ) -> None:
        options = final and [Option("yes", **final), "no"]
        answer, name = ask("Wipe?", options, default="no" if final else False, other=bool(final))
        rig.say(f"{name} yes")
        until(lambda: events("refused"))
        arrival(rig, "known sender")
        rig.say(f"approve {name}")
        rig.say(f"{name} no")
        assert answer.result(45) in ("no", False)

    @_only("hears", "knows_sender")
    def test_a_critical_answer_takes_two_steps_even_where_any_text_is_an_answer(
        self, rig: Any
    ) -> None:
        options = ["keep", Option("swap", "Swap disks", risk="critical")]
        answer, name = ask("Risky?", options, default="keep", other=True)
        rig.say(f"{name} swap disks")
        arrival(rig, f"approve {name}")
        assert not answer.done()
        rig.say(f"approve {name}")
        assert answer.result(45) == "swap"

    @_only("fail")
    def test_an_outage_is_logged_and_the_deadline_holds(
        self, rig: Any, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        rig.fail()
        answer = start("Optimiser?", default="adam", timeout=600)
        assert failure("Optimiser?")
        monkeypatch.setattr(clock, "_elapsed", lambda real=clock._elapsed: real() + 600)
        assert answer.result(45) == "adam"
        assert (logged("Optimiser?").status, rig.arrived()) == ("provisional", [])

    @_only("fail", "heal")
    def test_the_question_arrives_once_after_an_outage(self, rig: Any) -> None:
        rig.fail()
        start("Optimiser?", default="adam")
        failure("Optimiser?")
        rig.heal()
        delivered("Optimiser?")
        assert len(rig.arrived()) == 1

    def test_closing_tells_the_chat_and_leaves_nothing_running(self, rig: Any) -> None:
        before = {*psutil.Process().children()}, {*threading.enumerate()}
        answer, _ = ask("Optimiser?", default="adam")
        _app.close()

        with pytest.raises(HitlError, match="exited"):
            answer.result(45)
        arrival(rig, "Cancelled")
        until(lambda: {*psutil.Process().children()} <= before[0])
        until(
            lambda: f"hitl-{rig.name}" not in {t.name for t in {*threading.enumerate()} - before[1]}
        )

    def test_a_notice_arrives(self, rig: Any) -> None:
        questions.notify("Epoch 10 done")
        assert arrival(rig, "Epoch 10 done")

    @_only("tap")
    def test_a_tap_answers(self, rig: Any) -> None:
        answer, _ = ask("Optimiser?")
        rig.tap("Optimiser?", "sgd")
        assert (answer.result(45), logged("Optimiser?").responder) == ("sgd", rig.user)
        arrival(rig, "Answered")

    @_only("hears", "has_quotes")
    def test_free_text_arrives_as_it_was_typed(self, rig: Any) -> None:
        answer, _ = ask("Why?", None, type=str, default="no reason")
        rig.say(typed := "loss <1 & lr=*3e-4*, 学习率", quoting="Why?")
        assert answer.result(45) == typed
