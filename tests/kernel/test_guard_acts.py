"""The check at the act, in real kernels. Each cell touches only its test's own folder."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from support.deadlines import ON_CUE, cue

import hitl_jupyter as hitl

HELPER = """
import os, shutil, subprocess, tempfile, threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

def do(code):
    exec(code, globals())

def wipe(folder, dry_run=False):
    if dry_run:
        return
    shutil.rmtree(folder)

def swallow(folder):
    for name in sorted(os.listdir(folder)) * 2:
        try:
            os.remove(os.path.join(folder, name))
        except BaseException:
            pass

def sweep(folder):
    for path in Path(folder).rglob("*.tmp"):
        path.unlink()

def each(*paths):
    for path in map(lambda each: each, paths):
        os.remove(path)

def in_pool(paths):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(os.remove, paths))

def later(go):
    thread = threading.Thread(target=lambda: (go.wait(), swallow("runs")))
    thread.start()
    return thread
"""
START = "%load_ext hitl_jupyter\nimport os, shutil, sys, helper, hitl_jupyter as hitl"
# What does not depend on the kernel's version is tried on one.
newest = pytest.mark.parametrize("start_kernel", ["7"], indirect=True)


def fill(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"{name}\n")


def tree(top):
    facts = {}
    for path in [Path(top), *Path(top).rglob("*")]:
        status = path.lstat()
        is_file = stat.S_ISREG(status.st_mode)
        content = (path.read_bytes(), status.st_mtime_ns) if is_file else None
        facts[path] = status.st_mode, path.is_symlink() and path.readlink(), content
    return facts


@pytest.fixture
def guarded(start_kernel):
    Path("helper.py").write_text(HELPER)
    fill("runs/a.pt", "runs/b.pt")
    return start_kernel(f"{START}\n%hitl autoguard on")


def play(kernel, code, *labels):
    """Run a cell that asks just these questions. Gives the cell, and what each one said."""
    cell, texts = kernel.send(code), []
    for label in labels:
        kernel.until(lambda: cell.reply or kernel.has_dialog())
        assert cell.reply is None, (code, texts, cell)
        blocks = kernel.widgets[dialog := kernel.dialog()]["context"]
        sheet = kernel.sheet(dialog)
        texts.append("\n".join([sheet["text"], *(f"{b['title']}\n{b['text']}" for b in blocks)]))
        kernel.click(dialog, label, proof=sheet["phrase"])
    kernel.until(lambda: (cell.reply and cell.idle) or kernel.has_dialog())
    assert not kernel.has_dialog(), (code, texts, kernel.widgets[kernel.dialog()]["context"])
    if cell.status == "error":
        kernel.run("pass")  # until the kernel has stopped aborting
    return cell, *texts


def quiet(kernel, code):
    (cell,) = play(kernel, code)
    assert cell.status == "ok", (code, cell.traceback)
    return cell


def denied(kernel, code):
    before = tree("runs")
    cell, text = play(kernel, code, "Deny")
    assert (code, cell.reply.get("ename"), tree("runs")) == (code, "Denied", before)
    return text


def test_a_helper_a_library_that_swallows_and_a_failed_cd_each_ask_once(guarded, project):
    text = denied(guarded, "x = 1\nhelper.wipe('runs')")
    for fact in (
        "Line 2, in helper.wipe()",
        "shutil.rmtree(folder)",
        "2 files",
        f"{project}/runs/",
    ):
        assert fact in text

    cell, text = play(guarded, "helper.swallow('runs')", "Deny")
    assert (f"{project}/runs/a.pt" in text, f"{project}/runs/b.pt" in text) == (True, True)
    assert ("went on without that step" in cell.warned, len(tree("runs"))) == (True, 3)

    for first in ("", "%%hitl\n"):
        text = denied(guarded, f"{first}%cd jnuk\n!rm -rf *")
        assert ("so cd fails" in text, f"{project}/runs/" in text) == (True, True)
    # Here the scan cannot tell where the command will run.
    assert f"{project}/runs/" in denied(guarded, "os.makedirs('junk')\n%cd jnuk\n!rm -rf *")

    guarded.run("name = lambda: os.listdir('runs')[0][:0] + 'runs'")
    for code in (
        "!rm -r {name()}",
        "out = !rm -r {name()}",
        "%%capture\nhelper.wipe('runs')",
        "%%time\nhelper.wipe('runs')",
        "get_ipython().run_cell_magic('bash', '', 'rm -r ' + name())",
        "import asyncio\nawait asyncio.to_thread(helper.wipe, 'runs')",
    ):
        assert f"{project}/runs/" in denied(guarded, code)

    guarded.run("%hitl autoguard off")
    cell, _, text = play(guarded, "%%hitl\nhelper.wipe('runs')", "Approve", "Deny")
    assert (cell.reply["ename"], f"{project}/runs/" in text) == ("Denied", True)
    quiet(guarded, "helper.wipe('runs')")
    assert not Path("runs").exists()


@newest
def test_every_way_to_delete_or_replace_is_heard(guarded, project):
    Path("runs/empty").mkdir()
    Path("tidy.py").write_text(
        "import shutil\nif __name__ == '__main__':\n    shutil.rmtree('runs')"
    )
    Path("tidy.sh").write_text("cd runs\nrm a.pt\n")
    new = "Path('new').write_text('x'); "
    for code in (
        "os.unlink(b'runs/a.pt')",
        "os.rmdir('runs/empty')",
        "Path('runs/a.pt').unlink()",
        "shutil.rmtree('runs', ignore_errors=True)",
        "os.remove('a.pt', dir_fd=os.open('runs', os.O_RDONLY))",
        "os.rename('runs/b.pt', 'runs/a.pt')",
        f"{new}Path('new').replace('runs/a.pt')",
        f"{new}os.replace('new', 'a.pt', dst_dir_fd=os.open('runs', os.O_RDONLY))",
        f"{new}shutil.move('new', 'runs/a.pt')",
        "in_pool(['runs/a.pt', 'runs/b.pt'])",
        "import joblib; joblib.Parallel(1)([joblib.delayed(os.remove)('runs/a.pt')])",
        "os.system('rm runs/a.pt')",
        "os.system('mv runs old; rm -r old')",
        "subprocess.run(['rm', 'a.pt'], cwd='runs')",
        "subprocess.run('rm $X/a.pt', shell=True, env={**os.environ, 'X': 'runs'})",
        "subprocess.run(['sh'], input='rm runs/a.pt', text=True)",
        "os.posix_spawnp('rm', ['rm', 'runs/a.pt'], os.environ)",
        "os.spawnlp(os.P_WAIT, 'rm', 'any name', 'runs/a.pt')",
        "os.system('cat tidy.sh | sh')",
        "import sys; subprocess.run([sys.executable, '-u', 'tidy.py'])",
        "os.popen('sh tidy.sh').read()",
        "import hitl_jupyter; hitl_jupyter.retry(on=OSError)(shutil.rmtree)('runs')",
        "import hitl_jupyter; hitl_jupyter.capture('rm runs/a.pt')",
    ):
        assert f"{project}/runs/" in denied(guarded, f"helper.do({code!r})"), code
    for code in ("%run tidy.py", "!python tidy.py", "!python -m tidy"):
        assert "tidy.py" in denied(guarded, code)

    # The cell's own folder does not make a file its own.
    for move in ("shutil.move('kept', d)", "os.system(f'mv kept {d}')"):
        fill("kept")
        code = f"d = tempfile.mkdtemp(dir='.'); {move}; shutil.rmtree(d)"
        assert "1 file" in denied(guarded, f"helper.do({code!r})")

    # Nor does a name that a file of the cell's once had.
    fill("theirs/x")
    code = "os.mkdir('o'); open('o/x', 'w'); shutil.rmtree('o'); os.rename('theirs', 'o')"
    assert "1 file" in denied(guarded, f"helper.do({code!r})\nhelper.each('o/x')")

    quiet(guarded, "import threading\ngo = threading.Event()\nthread = helper.later(go)")
    play(guarded, "go.set()\nthread.join()", "Deny")
    assert Path("runs/a.pt").exists()

    for code in ("helper.wipe('runs')", "!rm -r {str(helper.__doc__ or '')}runs{int() or ''}"):
        cell = guarded.send(code)
        guarded.dialog()
        guarded.manager.interrupt_kernel()
        assert guarded.finish(cell).reply["ename"] in ("KeyboardInterrupt", "Cancelled")
    assert Path("runs/a.pt").exists()


@newest
def test_what_destroys_nothing_of_the_users_asks_nothing(guarded):
    fill("__pycache__/old.pyc", "x.log", "y.log")
    for code in (
        "helper.wipe('runs', dry_run=True)",
        "def wipe(dry_run):\n    if not dry_run: shutil.rmtree('runs')\nwipe(dry_run=True)",
        "def wipe(dry_run):\n    if dry_run:\n        return\n    !rm -r runs\nwipe(True)",
        "if False: model.push_to_hub('x')",
        "open('t', 'w').close()\nos.remove('t')",
        "!mkdir made && touch made/x\n!rm -r made",
        "!touch a.zip\nos.remove('a.zip')",
        "os.makedirs('junk')\n%cd junk\n!touch x; rm -rf *\n%cd ..",
        "shutil.rmtree('__pycache__')\nos.rename('x.log', 'z.log')",
        "import tempfile\nd = tempfile.mkdtemp(prefix='mine')\nopen(d + '/x', 'w').close()",
        "helper.wipe(d)",
        "d = tempfile.mkdtemp(prefix='mine')",
        "shutil.rmtree(d)",
        "os.remove('y.log')  # hitl: allow",
        "helper.do('os.remove(\"z.log\")')  # hitl: allow delete-files",
        "try: os.remove(None)\nexcept TypeError as e: assert 'path should be' in str(e)",
        "import pandas as pd\npd.DataFrame({'a': [1]}).to_csv('t.zip')\npd.read_csv('t.zip')",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('p.png')",
        """
        import joblib, numpy
        joblib.dump([1], 'm.pkl')
        joblib.Memory('memo', verbose=0).cache(abs)(-1)
        jobs = [joblib.delayed(len)(numpy.ones(10**6))] * 2
        joblib.Parallel(2, backend='multiprocessing')(jobs)
        """,
        "os.mkdir('stage'); os.rename('runs', 'stage/r'); os.rename('stage/r', 'runs')\n"
        "os.rmdir('stage')",
        "import dbm.dumb\nwith dbm.dumb.open('shelf') as shelf: shelf['a'] = 'b'",
        "with dbm.dumb.open('shelf') as shelf: shelf['c'] = 'd'",
        "%pip install --no-index --quiet pip",
    ):
        quiet(guarded, code)
    assert guarded.run("hitl.ask('Rate?', [1, 2], default=1, timeout=0)").result == "1"
    guarded.until(lambda: not guarded.has_dialog())
    assert (len(tree("runs")), len(hitl.decisions())) == (3, 1)

    # Python writes the first kind of checkpoint, and tells of it. Nothing tells of the second.
    rotation = """
        %%hitl
        import sqlite3
        for step in range(20):
            os.makedirs(f'runs/step-{step}')
            open(f'runs/step-{step}/model', 'w').write('weights')
            sqlite3.connect(f'runs/{step}.db').execute('create table t (x)')
            open('runs/new', 'w').write('weights')
            os.replace('runs/new', 'runs/last')
            if step > 1:
                helper.wipe(f'runs/step-{step - 2}')
                os.remove(f'runs/{step - 2}.db')
    """
    assert play(guarded, rotation, "Approve")[0].status == "ok"
    assert len(os.listdir("runs")) == 7  # noqa: PTH208
    denied(guarded, "helper.wipe('runs/step-19')")  # a later run has not made it


@newest
def test_an_approval_covers_what_was_shown_and_no_more(guarded, project):
    fill(*(f"many/{n % 10}/{n}.tmp" for n in range(1000)), "many/0/keep.txt")
    cell, text = play(guarded, "helper.sweep('many')", "Approve")
    assert ("1,000 files" in text, "keep.txt" in text, cell.status) == (True, False, "ok")
    assert [path.name for path in Path("many").rglob("*.*")] == ["keep.txt"]

    fill("mixed/a.pt", "mixed/b/c.json", "mixed/b/d.txt")
    code = "import glob\nfor path in glob.glob('mixed/**/*.*', recursive=True): helper.each(path)"
    assert "3 files" in play(guarded, code, "Approve")[1]

    # The loop's source does not tell which files, and the approval is for that loop alone.
    fill("logs/1.log", "logs/2.log", "logs/3.log")
    code = "helper.each('logs/1.log', 'logs/2.log')\nhelper.do('os.remove(\"logs/3.log\")')"
    _, first, _ = play(guarded, code, "Approve", "Deny")
    assert ("3 files" in first, os.listdir("logs")) == (True, ["3.log"])  # noqa: PTH208
    play(guarded, "helper.each('runs/a.pt', 'runs/b.pt')", "Approve only this one", "Deny")
    assert os.listdir("runs") == ["b.pt"]  # noqa: PTH208
    fill("x/1.a", "x/2.a")  # a string has no source to read
    code = "for name in os.listdir('x'): os.remove('x/' + name)"
    assert "2 files" in play(guarded, f"helper.do({code!r})", "Approve")[1]
    fill(*(names := [f"pool/{n}.bin" for n in range(50)]))
    assert play(guarded, f"helper.in_pool({names})", "Approve")[0].traceback == []

    fill("runs/a.pt", "other/c.pt")
    code = "%%hitl\n!rm runs/a.pt\nos.remove('runs/b.pt')\nhelper.wipe('other')"
    _, first, second = play(guarded, code, "Approve", "Deny")
    assert (f"{project}/other/" in first, f"{project}/other/" in second) == (False, True)
    assert (list(Path("runs").iterdir()), Path("other/c.pt").exists()) == ([], True)

    # The approval follows the files that were shown, when the cell moves them first.
    for code in ("os.rename('one', 'two')\nshutil.rmtree('two')", "!mv one two\n!rm -r two"):
        fill("one/x")
        assert f"{project}/one/" in play(guarded, f"%%hitl\n{code}", "Approve")[1]

    # Only the first checkpoint is not the cell's own, though the rest take its names in turn.
    fill("ck/last/first")
    code = """
        for step in range(4):
            os.mkdir('new')
            open(f'new/{step}', 'w').write('weights')
            if step: shutil.rmtree('ck/old')
            os.rename('ck/last', 'ck/old')
            os.rename('new', 'ck/last')
    """
    cell, text = play(guarded, code, "Approve")
    assert (cell.status, f"{project}/ck/old/" in text) == ("ok", True)

    # The scan does not follow this change, so its preview is of the wrong file.
    fill("runs/a.pt", "runs/b.pt")
    guarded.run("cfg = {'out': 'runs/a.pt'}")
    code = "%%hitl\nsame = cfg\nsame['out'] = 'runs/b.pt'\nos.remove(cfg['out'])"
    assert f"{project}/runs/b.pt" in play(guarded, code, "Approve", "Deny")[2]

    # A file that appears while the question waits was neither shown nor made by the cell.
    cell = guarded.send("helper.wipe('other')")
    dialog = guarded.dialog()
    fill("other/late.pt")
    guarded.click(dialog, "Approve", proof=guarded.sheet(dialog)["phrase"])
    guarded.click(guarded.dialog(), "Deny")
    assert (guarded.finish(cell).status, len(tree("other"))) == ("error", 3)

    guarded.run(ON_CUE)
    cell = guarded.send("%%hitl --timeout 5m --on-timeout skip\nhelper.wipe('other')\nran = 1")
    following = guarded.send("'ran' in dir()")
    guarded.click(guarded.dialog(), "Approve")
    guarded.dialog()
    cue()
    assert (guarded.finish(following).result, len(tree("other"))) == ("False", 3)
    assert "rest of this cell was skipped" in cell.warned

    # These commands find no repository and no such package, so they change nothing.
    for code in (
        "!git -C other push",
        "%%bash\ngit -C other push",
        "%pip uninstall -y no-such-one",
    ):
        assert play(guarded, code, "Approve")[0].reply.get("ename") in (None, "CalledProcessError")
    code = "for n in map(abs, range(3)):\n    !git -C other push {n}"
    assert "git -C other push 0" in play(guarded, code, "Approve for the whole loop")[1]

    fill("a/x", "b/x")
    for code in (
        "with hitl.guard('Go?'):\n    helper.wipe('a')\nhelper.wipe('other')",
        "go = hitl.confirm('Go?')\nif go:\n    shutil.rmtree('b')\nhelper.wipe('other')",
    ):
        assert f"{project}/other/" in play(guarded, code, "Approve", "Deny")[2]
    assert (Path("a").exists(), Path("b").exists()) == (False, False)


@newest
def test_a_backup_is_restored_after_a_restart_by_what_the_receipt_says(guarded, start_kernel, run):
    fill("runs/deep/er/run.sh", "runs/.hidden", "runs/only/read", "elsewhere/data")
    Path("runs/empty").mkdir(0o710)
    Path("runs/latest").symlink_to("a.pt")
    Path("runs/broken").symlink_to("nowhere")
    Path("runs/data").symlink_to("../elsewhere")
    for name, mode in (("deep/er/run.sh", 0o751), ("only/read", 0o400), ("deep", 0o750)):
        Path("runs", name).chmod(mode)
    before = tree("runs")

    cell, _ = play(guarded, "%%hitl --backup\n!rm -rf runs/* runs/.hidden", "Back up, then run")
    assert len(tree("runs")) == 1
    receipt = guarded.until(lambda: "restore" in (t := cell.displays[0]["text/plain"]) and t)
    shutil.rmtree("runs")
    guarded.manager.shutdown_kernel(now=True)
    kernel = start_kernel("")
    assert "Restored 8 files" in quiet(kernel, receipt.partition("in a cell:\n")[2]).printed
    assert tree("runs") == before

    # With nothing in the preview, the backup is offered at the act.
    quiet(kernel, START)
    code = "%%hitl --backup\nhelper.wipe('runs')"
    assert "no file to back up yet" in play(kernel, code, "Approve", "Back up, then run")[1]
    name = hitl.decisions()[-1].id
    assert f"hitl restore {name}" in run.hitl("review").stdout
    assert "backed up" in quiet(kernel, "%hitl log").result
    quiet(kernel, f"%hitl autoguard on\n%hitl restore {name}")
    assert tree("runs") == before


@newest
def test_status_shows_the_guard_and_the_screen_says_how_to_undo(guarded):
    told = quiet(guarded, "%hitl autoguard on").printed
    assert "after a restart" in told
    cell = guarded.send("open('runs/a.pt', 'w').write('new')")
    option = guarded.sheet(dialog := guarded.dialog())["options"][-1]
    guarded.click(dialog, option["label"])
    guarded.finish(cell)
    assert "autoguard   on\nallowed     overwrite-file" in quiet(guarded, "%hitl status").printed
    quiet(guarded, 'helper.do(\'os.replace("runs/b.pt", "runs/a.pt")\')')
    assert "revoked" in quiet(guarded, option["consequence"].partition("To undo: ")[2]).printed

    _, line, rest = told.split('"')
    settings = Path(rest.removeprefix(" in ").partition(",")[0])
    settings.write_text(line)
    guarded.run("%config Hitl.autoguard = None")
    assert "autoguard   on\nallowed     none" in quiet(guarded, "%hitl status").printed
