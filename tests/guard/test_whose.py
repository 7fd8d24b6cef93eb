"""Which real files count as a run's own, and which as approved."""

import os
import subprocess
from pathlib import Path

import pytest
from support.waiting import until

from hitl_jupyter._guard import made
from hitl_jupyter._guard.approved import Approved
from hitl_jupyter._risk import marks
from hitl_jupyter._risk.targets import Budget, survey


@pytest.mark.parametrize("has_birth_times", [True, False])
def test_a_child_process_makes_files_of_the_runs_own(has_birth_times, project, monkeypatch):
    if not has_birth_times:  # as on NFS
        monkeypatch.setattr(made, "birth_time", lambda path, status: None)
    Path("away").mkdir()
    for name in ("old", "grown", "away/brought"):
        Path(name).write_text("x")
    run = made.Made()
    run.look_at(str(project))
    subprocess.run("echo x >> grown; mv away/brought .; touch new away/unseen", shell=True)
    with run.waiting():
        until(lambda: Path("clock").touch() or Path("clock").stat().st_mtime > run._spans[0][1])
        Path("meanwhile").touch()
    names = ("old", "grown", "brought", "meanwhile", "new", "away/unseen")
    own = [name for name in names if run.has(str(project / name), os.lstat(name))]
    assert own == ["new", "away/unseen"][: 1 + has_birth_times]


@pytest.mark.parametrize("pattern", ["runs", "runs/*.pt", "runs/**/*.pt"])
def test_where_counting_stopped_an_approval_covers_what_was_named_and_unchanged(pattern, project):
    Path("runs").mkdir()
    for name in (*(f"runs/{n}.pt" for n in range(20)), "runs/notes", "other.pt"):
        Path(name).touch()
    found, approved = survey([marks.wild(f"{project}/{pattern}")], Budget(30, 3)), Approved()
    approved.add_files("delete-files", found)
    made.Made()  # it waits for the clock of files to move on
    Path("runs/late.pt").touch()

    def covered(name, rule="delete-files"):
        return approved.has_file(rule, str(project / name), os.lstat(name))

    assert found.partial
    assert all(covered(f"runs/{n}.pt") for n in range(20))
    others = [covered(name) for name in ("runs/late.pt", "other.pt", "runs/notes")]
    assert others == [False, False, pattern == "runs"]
    assert not covered("runs/0.pt", "change-permissions")
