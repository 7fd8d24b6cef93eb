"""What a backup copies, what it admits to leaving out, and what the log says of it."""

import shutil
from pathlib import Path

import pytest

import hitl_jupyter as hitl
from hitl_jupyter._guard import flow
from hitl_jupyter._guard.backup import Backup
from hitl_jupyter._guard.cell import Cell
from hitl_jupyter._guard.policy import Policy
from hitl_jupyter._request import Request
from hitl_jupyter._risk.targets import Budget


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


@pytest.mark.parametrize(
    "paths",
    [
        ["proj", "proj/ck"],
        ["proj/ck", "proj"],
        ["proj", "proj/*"],
        ["proj", "proj/ck/old"],
        ["proj", "proj/ck", "proj/ck/old", "proj/ck/old/a.pt"],
        ["proj", "proj/ck/*/*.pt"],
        ["proj/**"],
    ],
    ids=" ".join,
)
def test_a_link_that_is_named_is_followed_though_its_folder_is_named_too(paths):
    Path("disk/ck/old").mkdir(parents=True)
    Path("disk/ck/old/a.pt").write_text("weights")
    Path("proj").mkdir()
    Path("proj/notes").write_text("notes")
    Path("proj/ck").symlink_to(Path("disk/ck").absolute())
    back_up(paths)
    assert Path("disk/ck/old/a.pt").read_text() == "weights"
    shutil.rmtree("disk")
    (copy,) = Path(".hitl/.backups").glob("*/proj")
    assert [(copy / name).read_text() for name in ("ck/old/a.pt", "notes")] == ["weights", "notes"]


def test_a_path_that_climbs_out_of_a_link_is_read_as_the_system_reads_it():
    Path("disk/ck").mkdir(parents=True)
    Path("ck").symlink_to("disk/ck")
    Path("disk/a.pt").write_text("meant")
    Path("a.pt").write_text("another")
    back_up("ck/../a.pt")
    assert [copy.read_text() for copy in Path(".hitl/.backups").glob("*/a.pt")] == ["meant"]


def warnings(source, *paths, budget=None):
    """Of the question about a cell, which is never run."""
    request = Request("Go?", confirmation=True)

    def look(policy, _):
        return Cell(source, {}).subject(request, policy, budget or Budget(30), worded=True)

    subject = flow._look(look, flow.Extras(backup=Backup(paths)), Policy())
    return [block.text for block in subject.preview.summary if block.alert]


def test_what_the_backup_leaves_out_is_named_however_many_files_match(project):
    Path("runs").mkdir()
    for number in range(500):
        Path(f"runs/{number}.pt").touch()
    Path("runs/z.log").touch()
    left_out = [f"The backup does not cover all of: {project}/runs/z.log"]
    assert warnings("!rm runs/*", "runs/*.pt") == left_out
    assert warnings("!rm runs/*.pt runs/z.log", "runs/*.pt") == left_out
    assert warnings("!rm runs/*.pt", "runs/*.pt") == warnings("!rm runs/*", "runs") == []
    unsure = warnings("!rm runs/*", "runs/*.pt", budget=Budget(30, 100))[-1]
    assert unsure.endswith(f"The backup may not cover all of: {project}/runs/*")
    assert warnings("!rm runs/*", "runs", budget=Budget(30, 100)) == []
