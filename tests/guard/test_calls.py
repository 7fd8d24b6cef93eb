"""What `confirm` and `guard` add to a question, and who may weaken the guard."""

import os
import subprocess
from functools import partial
from pathlib import Path

import pytest
from support.waiting import in_background

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._config import places
from hitl_jupyter._guard.policy import of as policy_of


def test_the_card_has_it_all_and_critical_takes_a_second_tap(phone, monkeypatch):
    monkeypatch.setenv("HITL_PRODUCTION", "on")
    saved = []
    asked = in_background(
        hitl.confirm,
        "Drop the table?",
        risk="high",
        impact="The dashboard goes blank.",
        rollback="Restore the dump.",
        show={"rows": 1204},
        dry_run=lambda: print("would drop runs"),
        backup=lambda: saved.append(True),
    )
    card = phone.wait_card("Drop the table?")
    for fact in ("PRODUCTION", "Critical", "goes blank", "Restore the", "1204", "would drop runs"):
        assert fact in card.text
    phone.press(card, "Approve")
    assert (saved, asked.done()) == ([], False)
    armed = phone.wait_card("I am sure")
    phone.press(armed, "Yes, I am sure: Approve")
    assert (asked.result(30), saved) == (True, [])


async def later():
    """Nobody awaits it."""


@pytest.mark.parametrize(
    ("backup", "cause"),
    [
        (lambda: 1 / 0, "division by zero"),
        (lambda: subprocess.run(["false"]), "it ran a command and returned the status 1"),
        (lambda: subprocess.Popen(["false"]), "it ran a command and returned the status 1"),
        (lambda: os.system("false"), "it ran a command and returned the status 256"),
        (partial(subprocess.call, ["false"]), "it ran a command and returned the status 1"),
        (lambda: hitl.capture("false"), "it ran a command and returned the status 1"),
        (
            lambda: subprocess.getstatusoutput("exit 3"),
            "it ran a command and returned the status 3",
        ),
        (later, "the function is async"),
    ],
)
def test_a_failed_backup_raises(backup, cause):
    with pytest.raises(hitl.HitlError, match=f"backup failed, so nothing ran: {cause}"):
        hitl.guard("Go?", backup=backup, reversible=True, timeout=0)


@pytest.mark.parametrize("result", [None, 0, True, "copy", (0, "")])
def test_a_backup_that_returns_no_failure_has_worked(result):
    def backup():
        Path("copy").write_text("abc")
        return result

    hitl.guard("Go?", backup=backup, reversible=True, timeout=0)
    assert Path("copy").read_text() == "abc"


def test_a_count_cannot_be_told_from_a_status_so_the_error_names_the_fix():
    with pytest.raises(hitl.HitlError, match="Return None in place of a count"):
        hitl.guard("Go?", backup=lambda: Path("copy").write_text("abc"), reversible=True, timeout=0)


@pytest.mark.parametrize("bad", [{"dry_run": "ls"}, {"impact": 3}, {"backup": True}])
def test_a_bad_argument_is_named(bad):
    with pytest.raises(hitl.UsageError, match=f"^{next(iter(bad))} must be"):
        hitl.confirm("Go?", **bad)


def test_a_projects_file_cannot_weaken_the_users_guard(capsys):
    places.user_config().parent.mkdir(parents=True)
    places.user_config().write_text("guard:\n  autoguard: on\n  silence: [sudo]\n")
    Path("hitl.yaml").write_text("guard:\n  autoguard: off\n  silence: [delete-files, install]\n")
    policy = policy_of(_app.current().env)
    assert (policy.mode, policy.silenced) == ("on", {"sudo", "install"})
    assert capsys.readouterr().err.count("cannot weaken the guard") == 2
