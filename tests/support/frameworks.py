"""The environment with the training frameworks, for the peers' tests and the benchmark."""

import subprocess
import sys

from .processes import ROOT

_FRAMEWORKS = [
    "torch==2.13.0",
    "transformers==5.27.1",
    "accelerate==1.16.0",
    "lightning==2.6.6",
    "optuna==5.1.0",
]
_FOR_TESTS = ["hypothesis", "ipykernel", "matplotlib", "nbclient", "pytest", "pytest-timeout"]


def install():
    """Its Python."""
    folder = ROOT / ".venv-peers" / "training"
    if not (python := folder / "bin" / "python").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    packages = [*_FRAMEWORKS, *_FOR_TESTS, "--editable", ROOT]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python
