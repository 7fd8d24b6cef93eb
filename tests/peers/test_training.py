"""Real PyTorch, Trainer, Lightning and Optuna.

The tests are in training/. They import the frameworks, so they run in the frameworks' environment.
"""

import subprocess
from pathlib import Path

import pytest
from support.frameworks import install
from support.processes import ROOT

pytestmark = [pytest.mark.peers, pytest.mark.timeout(1800)]
FILES = sorted(Path(__file__).with_name("training").glob("with_*.py"))


@pytest.fixture(scope="module")
def python():
    return install()


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_training(python, file):
    # The frameworks warn of much that is not ours.
    command = [python, "-m", "pytest", "-q", "-W", "ignore", "-p", "no:cacheprovider", file]
    assert subprocess.run(command, cwd=ROOT).returncode == 0
