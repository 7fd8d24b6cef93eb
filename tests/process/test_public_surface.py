"""What a type checker and Shift-Tab make of the public names."""

import inspect
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import hitl_jupyter as hitl

ROOT = Path(__file__).parents[2]
TYPES = {
    'hitl.ask("?", [1e-4, 5e-5], default=5e-5, timeout="5m", severity="low")': "float",
    'hitl.ask("?", [hitl.Option(1, "one"), hitl.Option(2, risk="high")])': "int",
    'hitl.ask("?", {"fast": 1.0, "slow": 0.1})': "float",
    'hitl.ask("?", {"fast": hitl.Option(1.0)})': "float",
    'hitl.ask("?", ["a", "b"], multiple=True, default=[])': "list[str]",
    'hitl.ask("?", [hitl.Option(1)], multiple=True)': "list[int]",
    'hitl.ask("?", type=int, default="10")': "int",
    'hitl.ask("?", default=0.5)': "float",
    'hitl.ask("?")': "bool",
    'hitl.ask("?", default=False)': "bool",
    'hitl.ask("?", [1, 2], other=True)': "Any",
    'hitl.submit("?", [1, 2]).decision.key': "str",
    'hitl.confirm("?", risk="critical")': "bool",
    "hitl.decisions()[0].reversible": "bool",
    "hitl.__version__": "str",
}
SLIPS = [
    'hitl.ask("?", [1], severity="critcal")',
    'hitl.ask("?", [1], fallback="blok")',
    'hitl.ask("?", [1], timout=5)',
    'hitl.submit("?", [1], severity="critcal")',
    'hitl.confirm("?", risk="hihg")',
    'hitl.guard("?", severity="critcal")',
    'hitl.Option(1, risk="hihg")',
    'hitl.needs_human("?", urgency="blokcer")',
    "hitl.decisions()[0].stauts",
    'hitl.decisions()[0].status == "answerd"',
    'hitl.submit("?").reslt()',
    "hitl.aks",
]
FUNCTIONS = [name for name in hitl.__all__ if inspect.isfunction(getattr(hitl, name))]


@pytest.mark.peers
def test_mypy_knows_each_answers_type_and_finds_each_slip(project):
    lines = [f"reveal_type({call})" for call in TYPES] + SLIPS
    usage = project / "usage.py"
    usage.write_text("\n".join(["import hitl_jupyter as hitl", *lines]))
    command = [sys.executable, "-m", "mypy", "--strict", "--no-pretty", usage]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    revealed = re.findall(r'Revealed type is "(.*)"', output.replace("builtins.", ""))
    assert dict(zip(TYPES, revealed, strict=True)) == TYPES
    refused = dict.fromkeys(re.findall(r"usage\.py:(\d+): error", output))
    assert [lines[int(number) - 2] for number in refused] == SLIPS


@pytest.mark.parametrize("function", [*map(vars(hitl).get, FUNCTIONS), hitl.testing.answers])
def test_help_has_each_argument_the_result_and_the_exceptions(function):
    text = inspect.getdoc(function)
    arguments = text.partition("Args:")[2].partition("Returns:")[0]
    assert {*re.findall(r"(?m)^    (\w+): ", arguments)} == {
        *inspect.signature(function).parameters
    }
    assert "\nReturns:\n" in text and "\nRaises:\n" in text


def test_a_decisions_typed_attributes_are_its_row():
    hitl.ask("Go?", [1], default=1, timeout=0)
    (decision,) = hitl.decisions()
    assert {name: vars(decision)[name] for name in decision} == decision
    assert list(hitl.decisions()[:0].to_pandas().columns) == list(decision)


def test_submit_gives_the_public_class_and_the_version_is_the_installed_one():
    assert type(hitl.submit("Go?", [1], default=1, timeout=0)) is hitl.Pending
    assert hitl.__version__ == metadata.version("hitl-jupyter")
