import json
import re

import hitl_jupyter as hitl


def approved(kernel, code):
    cell = kernel.send(code)
    kernel.click(kernel.dialog(), "Approve")
    return kernel.finish(cell)


def test_the_cell_magic_leaves_the_body_an_ordinary_cell(kernel):
    assert approved(kernel, "%%hitl\nx = 20\nx + 1").result == "21"
    assert kernel.run("x").result == "20"
    assert approved(kernel, "%%hitl\nx;").result is None
    assert approved(kernel, '%%hitl "Nothing?"').status == "ok"
    assert approved(kernel, "%%hitl\n!echo shell $x").printed.strip() == "shell 20"
    assert approved(kernel, "%%hitl\nhere = %pwd\nbool(here)").result == "True"
    assert "Wall time" in approved(kernel, "%%hitl\n%%time\ny = 1").printed
    assert approved(kernel, "%%hitl\n\n%%bash\necho hi").printed == "hi\n"
    assert approved(kernel, "%%time\n%%hitl\nx + 2").result == "22"
    assert approved(kernel, "# tidy up\n%%hitl\nx + 3").result == "23"
    assert approved(kernel, "%%hitl\nimport asyncio\nawait asyncio.sleep(0, 7)").result == "7"
    assert (
        approved(kernel, "get_ipython().run_cell_magic('hitl', '', 'print(x)')").printed == "20\n"
    )


def test_a_traceback_counts_lines_as_the_editor_does(kernel):
    cell = approved(kernel, "%%hitl\n\nx = 1\n1 / 0")
    plain = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(cell.traceback))
    assert "----> 4 1 / 0" in plain
    assert re.search(r"-> 4 1 ?/ ?0", plain)


def test_the_cell_magic_shows_its_code_and_variables_and_obeys_its_flags(kernel):
    kernel.run("paths = ['a.pt', 'b.pt']")
    cell = kernel.send('%%hitl "Delete {them} for $5?" --risk critical --show paths\nprint("gone")')
    dialog = kernel.dialog()
    sheet = kernel.sheet(dialog)
    assert (sheet["text"], sheet["deadline"]) == ("Delete {them} for $5?", None)
    code, shown = kernel.widgets[dialog]["context"]
    assert (code["text"], shown["rows"]) == ('print("gone")', [["paths", "['a.pt', 'b.pt']"]])
    for proof in (None, "", "approve"):
        kernel.click(dialog, "Approve", proof=proof)
        assert kernel.outcome()["kind"] == "needs_phrase"
    kernel.click(dialog, "Approve", proof=sheet["phrase"])
    assert kernel.finish(cell).printed == "gone\n"

    assert kernel.run("%%hitl --reversible --timeout 0.1\nprint('on')").printed == "on\n"
    silent = kernel.run("%%hitl --timeout 0.1\nprint('on')")
    assert (silent.printed, silent.reply["ename"]) == ("", "Unanswered")
    assert [d.status for d in hitl.decisions()] == ["answered", "provisional", "blocked"]


def test_the_line_magic_reads_questions_as_people_type_them(kernel):
    for line, text in [
        ("%hitl ask Continue?", "Continue?"),
        ("go = %hitl ask Continue?", "Continue?"),
        ("if True:\n    %hitl ask Go on with run #3?", "Go on with run #3?"),
        ("%hitl ask What's next, it's late?", "What's next, it's late?"),
        ('%hitl ask "It costs $5, {x}. OK?"', "It costs $5, {x}. OK?"),
        ("%hitl ask 继续吗？", "继续吗？"),
    ]:
        assert approved(kernel, line).status == "ok"
        assert hitl.decisions()[-1].question == text
    cell = kernel.send("lr = %hitl ask 'Rate?' -1e-4 5e-5 --type float --default 0.00005\nlr")
    kernel.click(kernel.dialog(), "-1e-4")
    assert kernel.finish(cell).result == "-0.0001"
    assert kernel.run('s = """\n%hitl ask Why?\n"""\ns').result == repr("\n%hitl ask Why?\n")


def test_a_bad_argument_is_one_line_and_nobody_is_asked(kernel):
    for code, expected in [
        ("%hitl aks Go?", "Did you mean 'ask'?"),
        ("%hitl ask Go? --timout 5m", "Did you mean '--timeout'?"),
        ("%hitl ask Go? --timeout soon", "'soon' is not a duration"),
        ('%hitl ask "Go on', "is not closed"),
        ("%hitl demo", "only in a terminal"),
        ("%%hitl --risk hihg\nprint('ran')", "Did you mean 'high'?"),
        ("%%hitl --show hitll\nprint('ran')", "Did you mean 'hitl'?"),
        ("hitl.ask('Go?', [1], defualt=1)", "Did you mean 'default'?"),
    ]:
        cell = kernel.run(code)
        (line,) = cell.traceback
        assert expected in line
        assert cell.printed == ""
    assert not hitl.decisions()


def test_help_gives_examples(kernel):
    for code in ("%hitl?", "%%hitl?"):
        (page,) = kernel.run(code).reply["payload"]
        assert "examples:" in page["data"]["text/plain"]
    assert "  %hitl ask " in kernel.run("%hitl ask --help").printed
    assert kernel.run("len?").reply["payload"]


def test_pending_answer_and_log_work_as_magics(kernel, run):
    script = run.start_script("print(hitl.ask('From a script?', ['a', 'b']))")
    (question,) = kernel.until(lambda: json.loads(kernel.run("%hitl pending --json").printed))
    assert "Answered: b" in kernel.run(f"%hitl answer {question['id']} 2").printed
    assert run.finish(script).stdout == "b\n"
    assert re.search(r"From a script\? +answered +b +human \(cli\)", kernel.run("%hitl log").result)


def test_config_beats_the_environment_and_status_shows_it(kernel):
    kernel.run("%env HITL_IDLE_AFTER=45s")
    assert "idle after  45 s" in kernel.run("%hitl status").printed
    kernel.run("%config Hitl.idle_after = '5m'")
    assert "idle after  5 min" in kernel.run("%hitl status").printed
    assert "not a duration" in kernel.run("%config Hitl.idle_after = 'soon'").warned
    assert "Did you mean 'idle_after'?" in kernel.run("%config Hitl.idle_aftr = 3").warned
    assert "presence    here" in kernel.run("%hitl status").printed


def test_the_extension_reloads_and_unloads(kernel):
    kernel.run("%reload_ext hitl_jupyter")
    assert approved(kernel, "%%hitl\n1").result == "1"
    kernel.run("%unload_ext hitl_jupyter")
    assert kernel.run("%%hitl\nprint('ran')").status == "error"
    assert len(hitl.decisions()) == 1


def test_loading_imports_only_what_the_page_needs(start_kernel):
    kernel = start_kernel("%load_ext hitl_jupyter")
    loaded = kernel.run(
        "import sys\n[name for name in sys.modules if 'hitl_jupyter' in name]"
    ).result
    assert "_notebook.tap" in loaded
    assert [
        part for part in ("_core.model", "_desk.desk", "_guard", "_risk") if part + "'" in loaded
    ] == []
