"""Asks through the public calls, and reads back what the log says."""

import pytest

from hitl_jupyter.testing._questions import (  # noqa: F401
    OPTIONS,
    arrival,
    ask,
    delivered,
    events,
    failure,
    row,
    start,
)


def on(*rigs):
    return pytest.mark.parametrize("rig", rigs, indirect=True, ids=[rig.name for rig in rigs])
