"""What a backup copies, what it admits to leaving out, and what the log says of it."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest

import hitl_jupyter as hitl
from hitl_jupyter._asking.arguments import make_request
from hitl_jupyter._guard import flow
from hitl_jupyter._guard.backup import Backup
from hitl_jupyter._guard.cell import Cell
from hitl_jupyter._guard.policy import Policy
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
    assert [copy.read_text() for copy in Path(".hitl/.backups").glob("*/disk/a.pt")] == ["meant"]


def test_a_socket_or_a_pipe_does_not_fail_the_backup():
    Path("runs").mkdir()
    Path("runs/a.pt").write_text("weights")
    os.mkfifo("runs/pipe")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("runs/socket")
    back_up("runs")
    assert [copy.name for copy in Path(".hitl/.backups").glob("*/runs/*")] == ["a.pt"]


def restore(run, *arguments):
    result = run.hitl("restore", *arguments)
    return result.returncode, result.stdout + result.stderr


def test_restore_overwrites_nothing_unasked_and_works_from_any_folder(run, project, monkeypatch):
    Path("disk/ck").mkdir(parents=True)
    Path("runs/one").mkdir(parents=True)
    Path("runs/ck").symlink_to("../disk/ck")
    for name in ("runs/one/a", "runs/one/b", "runs/ck/c"):
        Path(name).write_text("old")
    back_up(["runs/one/*", "runs/ck"])
    (decision,) = hitl.decisions()
    assert Path(decision.backup, "runs/one/a").exists()
    shutil.rmtree("disk")
    Path("runs/ck").unlink()
    Path("runs/one/a").write_text("new")
    Path("runs/one/b").unlink()

    monkeypatch.chdir(project.parent)
    status, said = restore(run, decision.id)
    monkeypatch.chdir(project)
    assert (status, f"left alone: {project}/runs/one/a\n" in said) == (1, True)
    texts = [Path(name).read_text() for name in ("runs/one/a", "runs/one/b", "disk/ck/c")]
    assert (texts, Path("runs/ck").readlink()) == (["new", "old", "old"], Path("../disk/ck"))
    assert (restore(run, decision.id, "--force")[0], Path("runs/one/a").read_text()) == (0, "old")


def test_old_backups_are_listed_restored_to_a_folder_and_pruned(run, project):
    (old := Path(".hitl/.backups/20200101-120000-k7m2p-1/runs")).mkdir(parents=True)
    (old / "a.pt").write_bytes(b"x" * 2000)
    Path("b.pt").write_text("weights")
    back_up("b.pt")
    first, second = restore(run)[1].splitlines()
    assert first.startswith("k7m2p-1  2020-01-01 12:00  1 file, 2.0 kB")
    assert second.endswith(f"1 file, 7 B  {project}/b.pt")
    assert "hitl restore k7m2p-1 --to FOLDER" in restore(run, "k7m2p-1")[1]
    assert restore(run, "k7m2p-1", "--to", "back")[0] == 0
    assert Path("back/runs/a.pt").stat().st_size == 2000
    assert "Did you mean 'k7m2p-1'?" in restore(run, "k7m2p-2")[1]
    assert restore(run, "--prune")[0] == 2
    assert restore(run, "--prune", "--older-than", "30d")[1].startswith("Deleted k7m2p-1")
    assert [row["paths"] for row in json.loads(restore(run, "--json")[1])] == [[f"{project}/b.pt"]]


def warnings(source, *paths, budget=None):
    """Of the question about a cell, which is never run."""
    request = make_request("Go?", confirmation=True)

    def look(policy, _):
        return Cell(source, {}).subject(request, policy, budget or Budget(30), worded=True)

    subject = flow._look(look, flow.Extras(backup=Backup(paths)), Policy())
    return [block.text for block in subject.preview.summary if block.alert]


def test_what_the_backup_leaves_out_is_named_however_many_files_match(project, monkeypatch):
    monkeypatch.setattr(flow, "Budget", lambda: Budget(30))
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
