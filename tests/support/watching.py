"""Watched scripts, and what `hitl runs` and the watcher make of them."""

import subprocess
import sys
import textwrap
from pathlib import Path

import psutil

from hitl_jupyter._cli.runs import row
from hitl_jupyter._runs import folders, registry
from hitl_jupyter._util import files

from .processes import watchers
from .waiting import until

HEAD = "import ctypes, os, signal, sys, time\nimport hitl_jupyter as hitl\n"


class Runs:
    def __init__(self, run, folder):
        self._run, self._folder = run, folder

    def start(self, name, code, *before, **options):
        """A script in a file of that name. `before` goes before the interpreter."""
        Path(f"{name}.py").write_text(HEAD + textwrap.dedent(code).lstrip("\n"))
        options = {"stdin": subprocess.PIPE} | options
        return self._run.start(*before, sys.executable, f"{name}.py", **options)

    def wrap(self, name, code, *flags, **options):
        wrapper = sys.executable, "-m", "hitl_jupyter", "run", *flags, "--"
        return self.start(name, code, *wrapper, **options)

    def all(self):
        return [row(run) for run in registry.runs()]

    def one(self, name, **expected):
        """Its row, once that has these values."""

        def found():
            rows = (each for each in self.all() if each["name"] == name)
            return next((each for each in rows if expected.items() <= each.items()), None)

        return until(found)

    def watchers(self):
        return watchers(self._folder)

    def watcher(self):
        """The one that is at work, once there is one."""
        holder = until(
            lambda: next(filter(None, (w.holder() for w in folders.all_watchers())), None)
        )
        return psutil.Process(holder["pid"])

    def settle(self):
        """Wait until every watcher has dealt with all that has ended, and has sent what it had."""

        def is_settled():
            for watcher in folders.all_watchers():
                members = filter(None, map(registry.read, files.names(watcher.members)))
                if files.names(watcher.news) or not watcher.spool.is_empty():
                    return False
                if any(not each.is_alive and not each.seen.is_told for each in members):
                    return False
            return True

        until(lambda: is_settled() and is_settled())
