"""Take the tour: JupyterLab and a simulated phone, both on this machine only.

It needs the demo extra: pip install "hitl-jupyter[demo]" (in a clone, ".[demo]").

examples:
  hitl demo
  hitl demo --dir tour --port 8890 --no-browser
"""

import argparse
import importlib.util
import tempfile
from pathlib import Path

from .._app import App
from .._core.errors import UsageError
from .._core.times import seconds

_NEEDS = {"jupyterlab": "jupyterlab", "sklearn": "scikit-learn", "matplotlib": "matplotlib"}


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dir", type=Path, help="where the notebooks are copied; a new temporary folder if unset")
    add("--port", type=int, default=0, help="JupyterLab's port; a free one if unset")
    add("--phone-port", type=int, default=0, metavar="PORT", help="the simulator's port")
    add("--idle-after", default="20s", metavar="T", help="no input for this long means away")
    add("--no-browser", action="store_true", help="only print the addresses")


def command(app: App, options: argparse.Namespace) -> int:
    idle_after = seconds(options.idle_after, "--idle-after")
    missing = [name for module, name in _NEEDS.items() if not importlib.util.find_spec(module)]
    if missing:
        raise UsageError(f"The demo needs more packages. Run: pip install {' '.join(missing)}")
    from .._demo import tour

    folder = (options.dir or Path(tempfile.mkdtemp(prefix="hitl-demo-"))).absolute()
    ports = options.port, options.phone_port
    try:
        return tour.serve(folder, *ports, idle_after, open_browser=not options.no_browser)
    except (OSError, OverflowError) as error:
        raise UsageError(f"The demo could not start: {error}") from None
