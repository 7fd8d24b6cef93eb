"""Prints our figures beside the peers', as a Markdown table. docs/performance.md has the method.

usage: python tests/bench/run.py [PART ...], where the parts are: {}
"""

import compileall
import os
import platform
import sys
import tempfile
from pathlib import Path

sys.path.insert(1, str(Path(__file__).parents[1]))

from figures import HEADING
from guarded import guarding
from in_kernels import loading, training, waiting
from in_processes import importing, long_logs, polling
from labelling import labelling, long_series
from monitored import monitoring
from of_runs import steering, watching
from panel import panel

PARTS = {
    part.__name__: part
    for part in (
        *(waiting, importing, loading, polling, training, long_logs),
        *(watching, steering, panel, monitoring),
        guarding,
        *(labelling, long_series),
    )
}
_OURS = ("HITL_", "FEISHU_", "TELEGRAM_", "EXPERIMENT_GRILL_", "JPY_", "JUPYTER_")


def isolate(folder):
    """No settings or credentials of the real user's, so that nothing reaches a real phone."""
    for name in [name for name in os.environ if name.startswith(_OURS)]:
        del os.environ[name]
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "IPYTHONDIR"):
        os.environ[name] = str(folder / name.lower())
    os.environ |= {"FEISHU_DOMAIN": "http://127.0.0.1:9", "NO_PROXY": "127.0.0.1,localhost"}
    os.chdir(folder)


def main(names):
    if not set(names) <= PARTS.keys():
        sys.exit(__doc__.format(" ".join(PARTS)))
    # As an install does, and as the peers have been.
    compileall.compile_dir(Path(__file__).parents[2] / "hitl_jupyter", quiet=1)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}\n")
    print(HEADING, flush=True)
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        isolate(Path(folder))
        for name in names or PARTS:
            for row in PARTS[name]():
                print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
