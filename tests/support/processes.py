"""Real processes for tests: scripts, and the `hitl` command."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil

from .files import found

ROOT = Path(__file__).parents[2]
OLDEST_PYTHON = ROOT / ".venv-oldest" / "bin" / "python"


def watchers(folder):
    """The watchers that keep their files under this folder."""
    ours = []
    for process in psutil.process_iter() if found(folder, "**/hitl/watchers") else ():
        with contextlib.suppress(psutil.Error):
            words = process.cmdline()
            if "hitl_jupyter._watcher" in words and Path(words[-1]).is_relative_to(folder):
                ours.append(process)
    return ours


def end_watchers(folder):
    while left := watchers(folder):  # one that is starting forks once
        _kill(left)


def _descendants(process):
    with contextlib.suppress(psutil.Error):
        if process.poll() is None:  # or its id may be another's by now
            return psutil.Process(process.pid).children(recursive=True)
    return []


def _kill(processes):
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


class Processes:
    """Starts processes with no terminal, and ends those that are left."""

    def __init__(self):
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._started:
            family = _descendants(process)
            with process, contextlib.suppress(subprocess.TimeoutExpired):
                process.terminate()  # so that a server can end its own children
                try:
                    process.wait(20)
                finally:
                    process.kill()
                    _kill(family)

    def start(self, *command, env=None, **options):
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        process = subprocess.Popen(
            [str(word) for word in command],
            env={**os.environ, **(env or {})},
            text=True,
            **streams | options,
        )
        self._started.append(process)
        return process

    def start_script(self, code, **options):
        code = "import hitl_jupyter as hitl\n" + textwrap.dedent(code)
        return self.start(sys.executable, "-c", code, **options)

    def start_hitl(self, *arguments, **options):
        return self.start(sys.executable, "-m", "hitl_jupyter", *arguments, **options)

    def finish(self, process, timeout=90):
        out, err = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def script(self, code, **options):
        return self.finish(self.start_script(code, **options))

    def hitl(self, *arguments, **options):
        return self.finish(self.start_hitl(*arguments, **options))

    def json(self, *arguments, **options):
        result = self.hitl(*arguments, "--json", **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)
