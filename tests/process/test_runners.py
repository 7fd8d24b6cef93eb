"""The same calls under papermill, nbclient, terminal IPython and a script."""

import sys

import nbformat
import pexpect
import pytest
from support.kernel import write_kernelspec
from support.processes import OLDEST_PYTHON
from support.waiting import open_question, until

import hitl_jupyter as hitl

RUNNERS = {
    "papermill": ["-m", "papermill", "in.ipynb", "out.ipynb"],
    "nbclient": ["-c", "from nbclient.cli import main; main()", "in.ipynb", "--output", "out"],
}


@pytest.mark.parametrize(
    ("runner", "python"), [("papermill", sys.executable), ("nbclient", OLDEST_PYTHON)], ids=RUNNERS
)
def test_headless_notebooks_use_the_phone_or_the_default(phone, run, tmp_path, runner, python):
    sources = [
        "%load_ext hitl_jupyter",
        "first = %hitl ask Phone? a b",
        "second = %hitl ask Default? c d --default d --timeout 0.2\nfirst + second",
    ]
    spec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec}), "in.ipynb")
    kernels = write_kernelspec(tmp_path, python).parent
    # Were stdin touched, the kernel would raise: these runners forbid it.
    process = run.start(sys.executable, *RUNNERS[runner], env={"JUPYTER_PATH": str(kernels)})
    phone.press(card := phone.wait_card("Phone?", timeout=90), "b")
    assert runner != "papermill" or "in.ipynb" in card.text
    result = run.finish(process)
    assert result.returncode == 0, result.stderr
    saved = nbformat.read("out.ipynb", 4)
    (person,), (silence, value) = (cell.outputs for cell in saved.cells[1:])
    assert "Answered: b (in Feishu)" in person.data["text/plain"]
    assert "Provisional" in silence.data["text/html"]
    assert value.data["text/plain"] == "'bd'"
    assert "widgets" not in saved.metadata


def test_a_script_with_no_terminal_leaves_its_input_alone(run):
    process = run.start_script(
        "print(hitl.ask('Go?', ['a', 'b'], default='a', timeout=0.3), input())", stdin=-1
    )
    out, err = process.communicate("b\n", timeout=60)
    assert out == "a b\n"
    assert "hitl answer" in err
    assert "Provisional: a" in err


@pytest.fixture
def terminal():
    children = []

    def spawn(*arguments):
        children.append(pexpect.spawn(sys.executable, [*arguments], encoding="utf-8", timeout=60))
        return children[-1]

    yield spawn
    for child in children:
        child.close(force=True)


def test_terminal_ipython_prompts_with_the_same_deadline(terminal, run):
    shell = terminal("-m", "IPython", "--simple-prompt", "--no-banner", "--ext=hitl_jupyter")

    def enter(line, after):
        shell.expect_exact(after)
        shell.sendline(line)

    enter("%hitl ask Which? left right", after="In [1]")
    enter("up", after="Type an answer")
    enter("2", after="Answer with one of")
    shell.expect_exact("'right'")

    enter("%hitl ask Late? x y --default y --timeout 0.5", after="In [2]")
    shell.expect_exact("Provisional: y")

    enter("%hitl ask Elsewhere? x y", after="In [3]")
    shell.expect_exact("Type an answer")
    shell.send("half typed")
    run.hitl("answer", open_question().id, "x")
    enter("%hitl ask Delete? --risk critical", after="In [4]")
    enter("yes", after="Type an answer")
    enter(f"approve {open_question().id}", after="Confirm once more")
    shell.expect_exact("True")

    enter("%hitl ask Interrupted?", after="In [5]")
    shell.expect_exact("Type an answer")
    shell.sendintr()
    shell.expect_exact("KeyboardInterrupt")
    until(lambda: hitl.decisions()[-1].status != "pending")
    assert [(d.status, d.channel) for d in hitl.decisions()] == [
        ("answered", "terminal"),
        ("provisional", None),
        ("answered", "cli"),
        ("answered", "terminal"),
        ("cancelled", None),
    ]


def test_what_was_typed_before_the_question_does_not_answer_it(terminal):
    code = """
import select, hitl_jupyter as hitl
select.select([0], [], [])
print("got", hitl.confirm("Delete?"))
"""
    script = terminal("-c", code)
    script.sendline("yes")
    script.expect_exact("The run waits until someone answers.")
    script.expect_exact("> ")
    script.sendline("")
    script.expect_exact("Answer yes or no.")
    script.sendline("no")
    script.expect_exact("got False")
