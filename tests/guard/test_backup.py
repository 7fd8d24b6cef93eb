"""What a backup copies, what it admits to leaving out, and what the log says of it."""

from pathlib import Path

import pytest

import hitl_jupyter as hitl


def back_up(paths, **terms):
    hitl.guard("Go?", backup=paths, reversible=True, timeout=0, **terms)


def test_the_log_and_the_review_tell_a_failed_backup_from_one_that_was_made(run):
    Path("a.pt").write_text("weights")
    back_up("a.pt")
    back_up(lambda: None)
    for terms in ({}, {"private": True}):
        with pytest.raises(hitl.HitlError, match="backup failed"):
            back_up("nowhere", **terms)
    copied, called, failed, private = hitl.decisions()
    assert (Path(copied.backup, "a.pt").read_text(), copied.not_run) == ("weights", None)
    assert (called.backup, called.not_run) == ("<lambda>()", None)
    assert failed.backup is None
    assert failed.not_run.startswith("The backup failed, so nothing ran: there is no /")
    assert private.not_run == "The backup failed, so nothing ran."
    table = repr(hitl.decisions()).splitlines()[1:]
    assert ["not run" in line for line in table] == [False, False, True, True]
    review = run.hitl("review").stdout
    assert (review.count("Backup: "), review.count("The backup failed, so nothing ran")) == (2, 2)


def test_the_card_of_whoever_approved_says_that_the_backup_failed(phone, run):
    script = run.start_script("hitl.guard('Drop it?', backup='nowhere')")
    phone.press(card := phone.wait_card("Drop it?"), "Back up, then run")
    assert run.finish(script).returncode == 1
    phone.wait_for(lambda: "The backup failed, so nothing ran" in card.text)
