"""A question is seen, and leaves its receipt, whatever captures the cell's output."""

import nbformat
from nbclient import NotebookClient
from nbclient.output_widget import OutputWidget


def test_a_question_gets_past_capture(start_kernel):
    kernel = start_kernel("from IPython.utils.capture import capture_output")
    for code in (
        "%%capture kept\nimport hitl_jupyter as hitl\nprint(hitl.ask('Seen?', ['a', 'b']))",
        "with capture_output() as kept:\n    print(hitl.ask('Seen?', ['a', 'b']))",
        "%%capture kept\nwith hitl.guard('Seen?'):\n    print('b')",
    ):
        cell = kernel.send(code)
        kernel.click(kernel.dialog(), "Approve" if "guard" in code else "b")
        (receipt,) = kernel.finish(cell).displays
        assert receipt["text/plain"].startswith(("Seen? — Answered: b", "Seen? — Approved"))
        assert kernel.run("kept.stdout, kept.outputs").result == "('b\\n', [])"


def test_an_output_widget_keeps_the_rest_and_the_cell_the_receipt(monkeypatch):
    # nbclient can miss the cell's reply, and wait for ever, if it is sending the outputs back to
    # the kernel at that moment. That happens with any Output widget, and without our code too.
    monkeypatch.setattr(OutputWidget, "sync_state", lambda self: None)
    code = """
import hitl_jupyter as hitl, ipywidgets
with (widget := ipywidgets.Output()):
    print("before")
    print(hitl.ask("Seen?", ["a", "b"], default="b", timeout=0))
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, kernel_name="python3").execute()
    (receipt,) = notebook.cells[0].outputs
    assert "Provisional: b" in receipt.data["text/plain"]
    (states,) = notebook.metadata.widgets.values()
    (kept,) = (each.state.outputs for each in states.state.values() if "outputs" in each.state)
    assert "".join(output.text for output in kept) == "before\nb\n"
