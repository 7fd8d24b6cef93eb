"""Nothing checks a shell's own acts, so the scan of a command must name all that it deletes.

Each script is scanned, and then run by bash in the test's own folder.
"""

import subprocess
import sys
from pathlib import Path

import pytest

from hitl_jupyter._risk.marks import HOLE
from hitl_jupyter._risk.model import Site
from hitl_jupyter._risk.rulebook import rulebook
from hitl_jupyter._risk.scanner import Scanner
from hitl_jupyter._risk.targets import Budget, survey

FILES = ("runs/a.pt", "runs/b.pt", "runs/.c.pt", "keep.txt")


def scan(script, folder):
    return Scanner(rulebook(), {}).command(script, Site(1, 1, ""), str(folder), {})


@pytest.fixture
def compare(project):
    """Gives the files that the scan names, whether it has doubts, and the files that are lost."""
    Path("runs").mkdir()
    for name in FILES:
        Path(name).write_text(name)
    Path("enter.sh").write_text("cd runs; F=a.pt")
    Path("tidy").write_text("#!/usr/bin/env bash\nrm runs/a.pt")
    Path("prune").write_text(f"#!{sys.executable}\nimport os\nos.remove('keep.txt')")
    Path("tidy2").write_text("\nrm $F")
    for name in ("tidy", "prune"):
        Path(name).chmod(0o700)

    def scan_and_run(script):
        report = scan(script, project)
        deletes = [each for each in report.findings if each.rule.id == "delete-files"]
        found = survey([target for each in deletes for target in each.targets], Budget(30))
        subprocess.run(["bash", "-c", script], capture_output=True)
        left = {path.read_text() for path in project.rglob("*") if path.is_file()}
        named = {name for name in FILES if str(project / name) in found.inodes}
        return named, bool(found.unresolved), set(FILES) - left

    return scan_and_run


@pytest.mark.parametrize(
    "script",
    [
        "cd jnuk && ls; rm *.txt",
        "cd jnuk && ls 2>&1 | cat\nrm *.txt",
        "cd jnuk || echo no; rm *.txt",
        "cd jnuk || rm *.txt",
        "cd runs && ls; rm a.pt",
        "cd runs | true; rm keep.txt",
        "cd runs || exit; rm a.pt",
        "true && cd runs && rm a.pt 2>&1 | cat",
        "mkdir -p runs && cd runs; rm a.pt",
        "if ! cd runs; then exit; fi; rm a.pt",
        "D=runs\nif false; then D=new; fi\nrm -r $D",
        "if true; then D=runs; else D=new; fi; rm -r $D",
        "D=runs; [ -d new ] && D=new; rm -r $D",
        "D=runs; (D=new); rm -r $D",
        "D=ru; D+=ns; rm -r $D",
        "D=(keep.txt); D+=(runs); rm -r ${D[@]}",
        "D=new; unset D; rm -r runs/$D",
        ". ./enter.sh; rm $F",
        "trap 'rm -r runs' EXIT",
        "./tidy",
        "./prune",
        "sh < tidy",
        "env bash -s < tidy",
        f"{sys.executable} < prune",
        "wc -l < tidy",
        "cat tidy | sh",
        "cat enter.sh tidy2 | bash -s",
        "cat ./tidy | grep -v '^#' | env bash",
        f"cat prune | {sys.executable} -",
        "cat tidy | wc -l",
        "env -C runs rm a.pt",
        "rm runs/[^b].pt",
        "rm runs/[[:alpha:]].pt",
        "rm runs/{a..b}.pt",
        "shopt -s dotglob; rm runs/*",
        "find . -name '*.pt' -delete",
        "find -P runs -delete",
        "mv runs o; mv o p; rm -r p",
        "mkdir o; mv -t o runs; rm -r o",
        "mv runs o && rm o/a.pt",
        "mv runs/a.pt .; rm *.pt",
        "ln -s runs l && rm l/a.pt",
        "python3 -c \"import os; os.rename('runs', 'o'); os.remove('o/a.pt')\"",
        # These delete nothing that was there.
        "cd jnuk && rm *.txt",
        "cd jnuk || exit 1\nrm *.txt",
        "cd jnuk || { echo no; exit 1; }\nrm *.txt",
        "mkdir t && cd t && touch x && rm *",
        "mkdir -p t\ncd t\ntouch x\nrm x",
        "ln -s runs l; rm l",
        "mv keep.txt runs; rm -f runs/*.tmp",
    ],
)
def test_the_scan_names_just_what_is_lost(script, compare):
    named, has_doubts, lost = compare(script)
    assert (named, has_doubts) == (lost, False)


@pytest.mark.parametrize(
    "script",
    [
        "if false; then cd runs; fi; rm keep.txt",
        "test -d new && cd runs; rm keep.txt",
        "echo keep.txt > list; rm $(cat < list)",
        "echo keep.txt > list; rm $(cat list)",
        "mkdir no/new; cd no/new; rm *.txt",
        "false && mkdir new; cd new; rm *.txt",
        "for d in runs .; do (cd $d; rm a.pt); done",
        "case a in a) D=runs;; *) D=new;; esac; rm -r $D",
        "mkdir o; ln -s ../runs o/l; find -L o -name a.pt -delete",
    ],
)
def test_what_depends_on_the_run_is_said_to_be_unknown(script, compare):
    _, has_doubts, lost = compare(script)
    assert has_doubts
    assert lost


@pytest.mark.parametrize(
    "script",
    [
        "ln -sf runs/a.pt keep.txt",
        "ln --force runs/a.pt runs/b.pt",
        "ln -sf /nowhere/a.pt runs",
        "ln -sf -t runs /nowhere/b.pt",
        "ln -s runs/a.pt keep.txt",
        "ln -sf runs/b.pt best",
        "ln -sfn /nowhere/a.pt latest",
        "ln -sf /nowhere/runs .",
    ],
)
def test_a_forced_link_is_an_overwrite_just_where_it_replaces_a_file(script, compare, project):
    Path("best").symlink_to("runs/a.pt")
    Path("latest").symlink_to("runs")
    report = scan(script, project)
    named = {
        t for each in report.findings if each.rule.id == "overwrite-file" for t in each.targets
    }
    *_, lost = compare(script)
    assert named == {str(project / name) for name in lost}


def test_the_output_of_cat_is_an_unknown_word_and_no_more(project):
    report = scan("rm $(cat 'a b')", project)
    assert [target for each in report.findings for target in each.targets] == [HOLE]


@pytest.mark.parametrize("script", ["cat tidy | ssh node", "ssh node < tidy"])
def test_a_script_that_is_fed_to_ssh_is_read(script, compare, project):
    """It is only scanned, and never run."""
    report = scan(script, project)
    assert [(each.rule.id, each.site.remote) for each in report.findings] == [
        ("delete-files", True)
    ]
