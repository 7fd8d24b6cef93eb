import sys

import pytest
from support.kernel import Kernel
from support.processes import OLDEST_PYTHON

PYTHONS = {"6": OLDEST_PYTHON, "7": sys.executable}


# What differs most between the two is how a click reaches a busy kernel, so test_waiting.py
# always runs on both.
@pytest.fixture(params=[pytest.param("6", marks=pytest.mark.peers), "7"], ids="ipykernel{}".format)
def start_kernel(request, tmp_path_factory):
    """Starts kernels, in the environment as it is by then."""
    kernels = []

    def start(first_cell="%load_ext hitl_jupyter\nimport hitl_jupyter as hitl"):
        kernels.append(kernel := Kernel(PYTHONS[request.param], tmp_path_factory.mktemp("k")))
        cell = kernel.run(f"{first_cell}\nimport ipykernel\nipykernel.version_info[0]")
        assert cell.result == request.param, cell
        return kernel

    yield start
    for kernel in kernels:
        kernel.close()


@pytest.fixture
def kernel(start_kernel):
    return start_kernel()
