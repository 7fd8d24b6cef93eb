"""The active-learning notebook, with the data set's own labels in place of a person's."""

import re

import nbformat
from support.processes import ROOT

import hitl_jupyter as hitl


def test_the_model_learns_from_the_labels(capsys):
    cells = nbformat.read(ROOT / "notebooks" / "active_learning.ipynb", 4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    names = {"__name__": __name__}

    def truth(image):
        return names["truth"][(names["pool"] == image).all(axis=(1, 2)).argmax()]

    with hitl.testing.answers({"plan": {"rounds": 4}, "digits": truth, "C": 100.0}, strict=True):
        exec(re.sub(r"(?m)^%.*", "", code), names)
    scores = re.findall(r"(\d+) labels: ([\d.]+)%", capsys.readouterr().out)
    assert [count for count, _ in scores] == ["10", "20", "30", "40", "50"]
    assert float(scores[-1][1]) > float(scores[0][1]) + 10
