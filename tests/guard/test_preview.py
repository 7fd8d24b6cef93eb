"""What a preview says of real files. The cells are scanned and never run."""

import argparse
import os
import tempfile
from pathlib import Path

import pytest

from hitl_jupyter._guard import preview
from hitl_jupyter._guard.cell import Cell
from hitl_jupyter._guard.policy import Policy
from hitl_jupyter._risk.targets import Budget


@pytest.fixture(autouse=True)
def runs(project):
    (folder := project / "runs").mkdir()
    for day, name in enumerate(("a.pt", "b.pt", "c d.log")):
        (folder / name).write_text("x" * 1000)
        os.utime(folder / name, (1_000_000_000 + day * 86_400 * 366,) * 2)
    return folder


def look(source, budget=None, language="en", **namespace):
    policy = Policy(language=language)
    return preview.of(Cell(source, namespace).scan(policy), policy, budget or Budget(30))


def words(source, **more):
    return "\n".join(f"{block.title}\n{block.text}" for block in look(source, **more).summary)


@pytest.mark.parametrize(
    "source",
    [
        "!rm runs/*.pt",
        "!cd {folder} && rm ?.pt",
        '!rm $folder/a.pt "$folder/b.pt"',
        "%%bash\nd=runs\nrm $d/{a,b}.pt",
        "!find runs -name '*.pt' -delete",
        "for p in folder.glob('*.pt'):\n    p.unlink()",
        "for n in names:\n    os.remove(f'{args.out}/{n}')",
        "for p in glob.glob(os.path.join(folder, '*.pt')):\n    os.remove(p)",
        "if x:\n    n = 'a'\nelse:\n    n = 'b'\nos.remove('runs/%s.pt' % n)",
        "subprocess.run(['rm', *names], cwd=folder)",
    ],
)
def test_targets_are_resolved(source, runs):
    namespace = {"folder": Path("runs"), "names": ["a.pt", "b.pt"], "n": "stale"}
    found = look(source, args=argparse.Namespace(out="runs"), **namespace)
    assert found.paths == [f"{runs}/a.pt", f"{runs}/b.pt"]
    assert "2 files, 2.0 kB; oldest 2001-09-0" in found.summary[0].text


def test_one_unknown_name_shows_the_command_that_the_shell_really_gets(runs):
    assert "The shell gets: rm -rf runs/ x" in words("!rm -rf $ck/ {name}", ck="runs", name="x")
    text = words("!rm -rf ./$ck/ {nope}", ck="runs")
    assert "The shell gets: rm -rf ./$ck/ {nope}" in text
    assert "cannot evaluate “nope”" in text
    assert "$ck is not set" in text
    assert f"\n{runs.parent}/\n" in text
    (finding,) = Cell("!rm -rf $ck/ {nope}", {"ck": "runs"}).scan(Policy()).findings
    assert finding.targets[0] == "/"


def test_nothing_of_the_cells_is_run_and_what_is_unknown_is_said():
    class Loud:
        calls = 0

        @property
        def path(self):
            Loud.calls += 1

        def __str__(self):
            Loud.calls += 1
            return "runs"

    for source in ("os.remove(o.path)", "!rm {o}", "!rm $(touch made)", "os.remove(pick())"):
        assert "could not be resolved" in words(source, o=Loud())
    assert (Loud.calls, Path("made").exists()) == (0, False)
    assert "only some" in words("for p in sorted(glob.glob('runs/*'))[:-1]:\n    os.remove(p)")
    assert "only some" in words("for p in sorted(glob.glob('runs/*'))[:-1]:\n    !rm {p}")
    assert "cd fails" in words("!cd rnus; rm *")
    assert "目前不存在" in words("!rm gone", language="zh")


def test_a_value_that_the_cell_changes_is_not_taken_as_it_stands(runs):
    assert "could not be resolved" in words("for p in old:\n    !rm {p}", old=[])
    moved = "def move():\n    global p\n    p = 'runs/b.pt'\nmove()\nos.remove(p)"
    assert look(moved, p="runs/a.pt").paths == [f"{runs}/b.pt"]


@pytest.mark.parametrize(
    "source",
    [
        "cfg['out'] = 'runs/b.pt'\nos.remove(cfg['out'])",
        "os.remove(dict(cfg, out='runs/b.pt')['out'])",
        "with contextlib.chdir('runs'):\n    pass\nos.remove('runs/b.pt')",
        "unused = contextlib.chdir('/tmp/elsewhere')\nos.remove('runs/b.pt')",
        "def go(p, dry=True):\n    if not dry: os.remove(p)\ngo('runs/b.pt', **more)",
        '%%bash\nOUT=${OUT:-runs/b.pt}\nrm "$OUT"',
    ],
)
def test_the_preview_follows_a_change(source, runs):
    old = {"cfg": {"out": "runs/a.pt"}, "args": argparse.Namespace(out="runs/a.pt")}
    assert look(source, paths=["runs/a.pt", "runs/b.pt"], **old).paths == [f"{runs}/b.pt"]


@pytest.mark.parametrize(
    "change",
    [
        *("paths.reverse()", "paths.sort(key=f)", "paths.pop(0)", "del paths[0]"),
        *("paths[0] = paths[1]", "random.shuffle(paths)", "paths = sorted(paths, reverse=True)"),
    ],
)
def test_after_a_reordering_any_item_may_be_the_first(change, runs):
    text = words(f"{change}\nos.remove(paths[0])", paths=["runs/a.pt", "runs/b.pt"])
    assert (f"{runs}/b.pt" in text, "only some" in text) == (True, True)


@pytest.mark.parametrize(
    "source",
    [
        "cfg.update(load())\nos.remove(cfg['out'])",
        "os.remove({'out': 'a', **more}['out'])",
        "with contextlib.chdir('runs'):\n    os.remove('b.pt')",
        "subprocess.run('rm runs/$X', shell=True, env=made())",
        "!rsync -a --delete old/ runs/",
        "!git clean -fdx",
    ],
)
def test_a_change_that_cannot_be_followed_is_said(source):
    old = {"cfg": {"out": "runs/a.pt"}, "args": argparse.Namespace(out="runs/a.pt")}
    assert "ould not be resolved" in words(source, **old)


def test_a_walk_takes_hidden_files_too(runs):
    (runs / ".hidden").touch()
    assert "4 files" in words(
        "for top, _, names in os.walk('runs'):\n    for n in names: os.remove(f'{top}/{n}')"
    )


def test_a_temporary_folder_is_known_wherever_tempfile_puts_it(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert words("shutil.rmtree(made)", made=tempfile.mkdtemp()) == ""


def test_a_misspelt_rule_in_a_comment_is_named():
    assert "no such rule" in words("!rm -r runs  # hitl: allow delete-file")


def test_a_spent_budget_says_at_least():
    assert "At least 2 files" in words("!rm -r runs", budget=Budget(30, 2))


def test_a_few_files_are_listed_even_if_the_time_has_gone_on_something_else():
    assert words("!rm -r runs", budget=Budget(0)) == words("!rm -r runs")
    Path("many").mkdir()
    for number in range(300):
        Path(f"many/{number}.pt").touch()
    assert "At least" in words("!rm -r many", budget=Budget(0))


def test_only_a_file_that_exists_is_overwritten_and_writefile_shows_a_diff():
    Path("conf.py").write_text("lr = 1\nsteps = 9\n")
    assert "-lr = 1\n+lr = 2\n steps = 9" in words("%%writefile conf.py\nlr = 2\nsteps = 9\n")
    assert words("%%writefile new.py\nx") == words("!cp conf.py runs") == ""
    assert "overwrites" in words("!cp a.pt runs")
