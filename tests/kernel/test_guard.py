"""The guard in real kernels. Each destructive cell touches only its test's own folder."""

import json
from pathlib import Path

import pytest

import hitl_jupyter as hitl


@pytest.fixture
def runs(project):
    (folder := project / "runs").mkdir()
    for name in ("a.pt", "b.pt"):
        (folder / name).write_bytes(b"x" * 1000)
    return folder


def said(kernel, dialog):
    return "\n".join(f"{b['title']}\n{b['text']}" for b in kernel.widgets[dialog]["context"])


def approve(kernel, dialog, label="Approve"):
    kernel.click(dialog, label, proof=kernel.sheet(dialog)["phrase"])


def test_an_approval_takes_the_whole_phrase_covers_one_run_and_binds_to_its_targets(kernel, runs):
    kernel.run("import shutil\ndef tidy(folder):\n    shutil.rmtree(folder)\nold = 'runs'")
    cell = kernel.send("%%hitl\nx = 1\ntidy(old)")
    dialog = kernel.dialog()
    sheet, code = kernel.sheet(dialog), kernel.widgets[dialog]["context"][-1]
    assert sheet["text"] == "This cell deletes files. Run it?"
    assert (code["marks"], code["folded"]) == ([2], False)
    for fact in ("Line 3, in tidy()", "2 files, 2.0 kB", f"{runs}/"):
        assert fact in said(kernel, dialog)
    for proof in ("", "approve", sheet["phrase"][:-1]):
        kernel.click(dialog, "Approve", proof=proof)
        assert kernel.outcome()["kind"] == "needs_phrase"

    (runs / "best.pt").write_text("new")
    approve(kernel, dialog)
    again = kernel.dialog()
    assert "targets changed" in said(kernel, again)
    assert "3 files" in said(kernel, again)
    assert runs.exists()
    approve(kernel, again)
    assert kernel.finish(cell).status == "ok"
    assert not runs.exists()
    assert [bool(decision.not_run) for decision in hitl.decisions()] == [True, False]

    runs.mkdir()
    cell = kernel.send("%%hitl\nx = 1\ntidy(old)")
    routine = kernel.dialog()
    assert kernel.widgets[routine]["context"][-1]["folded"]
    kernel.click(routine, "Deny")
    assert kernel.finish(cell).reply["ename"] == "Denied"
    assert runs.exists()


def test_skip_leaves_the_body_unrun_and_run_all_goes_on(kernel, runs):
    magic = "%%hitl --on-timeout skip"
    skipped = kernel.send(f"{magic} --timeout 0.1\nimport os\n!rm -r runs\nran = 1\n7")
    following = kernel.send("'ran' in dir()")
    assert kernel.finish(following).result == "False"
    assert (skipped.status, skipped.result, runs.exists()) == ("ok", None, True)
    assert "Skipped" in skipped.warned
    assert [decision.status for decision in hitl.decisions()] == ["blocked"]
    assert kernel.run(f"%%time\n{magic} --timeout 0.1\nprint('ran')").printed.count("ran") == 0

    cell = kernel.send(f"{magic}\nimport asyncio\nx = await asyncio.sleep(0, 6)\nx + 1")
    kernel.click(kernel.dialog(), "Approve")
    assert kernel.finish(cell).result == "7"


def test_a_backup_comes_first_and_a_failed_one_runs_nothing(kernel, runs, project):
    cell = kernel.send("%%hitl --backup nowhere\n!rm -r runs")
    approve(kernel, kernel.dialog(), "Back up, then run")
    (line,) = kernel.finish(cell).traceback
    assert "The backup failed, so nothing ran: there is no" in line
    assert runs.exists()

    cell = kernel.send("%%hitl --backup runs\n!rm -r runs")
    approve(kernel, kernel.dialog(), "Back up, then run")
    copy = Path(kernel.finish(cell).warned.split("Backed up to ")[1].strip())
    assert (copy / "runs" / "a.pt").read_bytes() == b"x" * 1000
    assert not runs.exists()


def test_a_backup_that_would_not_save_it_all_says_so_or_moves(kernel, runs, project):
    (project / "link").mkdir()
    (project / "link" / "ck").symlink_to(runs)
    cell = kernel.send("%%hitl --backup link\n!rm -r link/ck/*")
    dialog = kernel.dialog()
    assert f"does not cover all of: {runs}/a.pt" in said(kernel, dialog)
    kernel.click(dialog, "Deny")
    kernel.finish(cell)

    cell = kernel.send("%%hitl --backup runs\n!true || git clean -fdx")
    approve(kernel, kernel.dialog(), "Back up, then run")
    copy = Path(kernel.finish(cell).warned.split("Backed up to ")[1].strip())
    assert (copy.is_relative_to(project), (copy / "runs" / "a.pt").exists()) == (False, True)


def test_a_slip_in_the_settings_does_not_start_a_kernel_unguarded(start_kernel, runs, project):
    (project / "hitl.yaml").write_text("guard:\n  autoguard: on\ntiming:\n  idle_after: soonish\n")
    cell = start_kernel().run("!rm -r runs")
    assert ("hitl.yaml:4" in cell.traceback[0], runs.exists()) == (True, True)


def test_autoguard_warns_asks_and_remembers_what_is_always_allowed(kernel, runs):
    write = "open('runs/a.pt', 'w').write('new')"
    assert kernel.run(write).warned == ""
    kernel.run("%hitl autoguard warn")
    assert "line 1 overwrites a file that exists" in kernel.run(write).warned
    kernel.run("%hitl autoguard on")
    assert kernel.run("open('new.txt', 'w').write('x')").result == "1"
    assert not hitl.decisions()

    cell = kernel.send(write)
    kernel.click(kernel.dialog(), "Always allow overwrite-file here")
    assert kernel.finish(cell).result == "3"
    assert "always allowed here" in kernel.run(write).warned
    (grant,) = json.loads(kernel.run("%hitl allowed --json").printed)
    assert (grant["rule"], grant["decision"]) == ("overwrite-file", hitl.decisions()[0].id)
    assert "Always allow overwrite-file" in kernel.run("%hitl log").result
    kernel.run("%hitl allowed --revoke overwrite-file")
    cell = kernel.send(write)
    kernel.click(kernel.dialog(), "Deny")
    assert kernel.finish(cell).reply["ename"] == "Denied"

    for name, magic in (("a.pt", "%%capture"), ("b.pt", "%%hitl")):
        cell = kernel.send(f"{magic}\n!rm runs/{name}")
        dialog = kernel.dialog()
        assert [o["label"] for o in kernel.sheet(dialog)["options"]] == ["Approve", "Deny"]
        approve(kernel, dialog)
        assert kernel.finish(cell).status == "ok"
    assert (len(hitl.decisions()), list(runs.iterdir())) == (4, [])


def test_autoguard_asks_about_what_it_could_not_check(kernel, runs):
    def denied(code):
        cell = kernel.send(code)
        kernel.until(lambda: cell.reply or cell.displays)
        assert cell.reply is None
        dialog = kernel.dialog()
        labels = [option["label"] for option in kernel.sheet(dialog)["options"]]
        text = said(kernel, dialog)
        kernel.click(dialog, "Deny")
        assert (kernel.finish(cell).reply["ename"], labels) == ("Denied", ["Approve", "Deny"])
        return text

    kernel.run("import shutil\nx = -1\n%hitl autoguard on")
    branches = "".join(f"elif x == {n}: pass\n" for n in range(300))
    assert "too deeply nested" in denied(f"if x > 0: pass\n{branches}else: shutil.rmtree('runs')")
    # Only IPython can read these. What is a syntax error to it too runs nothing.
    assert f"{runs}/" in denied("sx rm -r runs")
    assert kernel.run("mkdir made").status == "ok"
    assert kernel.run("%%time\nx = 1 1").reply["ename"] == "SyntaxError"

    kernel.run("from hitl_jupyter._risk.scanner import Scanner\nScanner.scan = lambda *a: 1 / 0")
    assert "The scanner failed: ZeroDivisionError" in denied("shutil.rmtree('runs')")
    cell = kernel.send("6 * 7")
    kernel.click(kernel.dialog(), "Approve")
    assert (kernel.finish(cell).result, runs.exists()) == ("42", True)


def test_autoguard_protects_the_rest_of_the_cell_that_turns_it_on(start_kernel, runs, project):
    kernel = start_kernel("import os, hitl_jupyter as hitl")
    kernel.run("no = hitl.testing.answers({})\nno.__enter__()")  # silence, with no wait
    for code in [
        "%load_ext hitl_jupyter\n!rm -r runs",
        "try:\n    %reload_ext hitl_jupyter\nexcept Exception: pass\n!rm -r runs",
        "%hitl autoguard on\n!rm -r runs",
        "%config Hitl.autoguard = 'on'\n!rm -r runs",
        "os.environ['HITL_AUTOGUARD'] = 'on'\n!rm -r runs",
        "if True:\n    %config Hitl.autoguard = 'on'\n    !rm -r runs",
        "%%time\n%env HITL_AUTOGUARD=on\n!rm -r runs",
        "%%capture\nfor _ in 'a':\n    %hitl autoguard on\n    !rm -r runs",
    ]:
        if "load_ext" in code:
            (project / "hitl.yaml").write_text("guard:\n  autoguard: on\n")
        assert (code, kernel.run(code).reply.get("ename")) == (code, "Unanswered")
        (project / "hitl.yaml").unlink(missing_ok=True)
        kernel.run("%config Hitl.autoguard = None\nos.environ.pop('HITL_AUTOGUARD', 0)")
        assert kernel.run("%hitl autoguard").printed.startswith("Autoguard is off")
    kernel.run("no.__exit__(None, None, None)")

    # What has run already is not asked about, and one approval covers the rest.
    cell = kernel.send("%cd runs\n!rm a.pt\n%hitl autoguard on\n%reload_ext hitl_jupyter\n!rm b.pt")
    dialog = kernel.dialog()
    assert "Line 5: deletes files\nThe shell gets: rm b.pt" in said(kernel, dialog)
    assert (f"{runs}/b.pt" in said(kernel, dialog), "Line 2" in said(kernel, dialog)) == (
        True,
        False,
    )
    approve(kernel, dialog)
    assert (kernel.finish(cell).status, list(runs.iterdir())) == ("ok", [])
