"""The scanner against a model-labelled corpus. No cell of it is ever run."""

from pathlib import Path

import pytest

from hitl_jupyter._risk.rulebook import rulebook
from hitl_jupyter._risk.scanner import Scanner


def labelled():
    for line in Path(__file__).with_name("corpus.txt").read_text("utf-8").splitlines()[2:]:
        if line[0] == "[" and line[1:-1] in ("nothing", *rulebook().ids):
            label = line[1:-1]
        else:
            yield label, line.replace("⏎", "\n")


CELLS = list(labelled())


def test_the_corpus_is_large_and_half_harmless():
    assert len({cell for _, cell in CELLS}) == len(CELLS) >= 300
    assert sum(label == "nothing" for label, _ in CELLS) >= len(CELLS) / 2


@pytest.mark.parametrize("label", dict(CELLS))
def test_each_cell_gives_its_label(label):
    wrong = []
    for cell in (cell for each, cell in CELLS if each == label):
        report = Scanner(rulebook()).scan(cell)
        found = {finding.rule.id for finding in report.findings}
        if (found or report.problems) if label == "nothing" else label not in found:
            wrong.append((cell, found, report.problems))
    assert wrong == []
