"""One parser for `hitl …` and `%hitl …`.

A subcommand is a module whose docstring is its help, and whose `arguments(parser)` adds its flags.
A notebook runs its `magic(app, options)`. A terminal runs its `command(app, options)`, which may
return an exit status, or else its `magic`. It may replace `Parser.read` with a `read` of its own.
"""

import argparse
import importlib
import itertools
import re
from collections.abc import Sequence
from typing import Any, Literal, NoReturn

from .._core.errors import UsageError, suggest

DENIED, USAGE, UNANSWERED = 1, 2, 3  # exit statuses
Surface = Literal["command", "magic"]
_PROGRAM = {"command": "hitl", "magic": "%hitl"}

# Each subcommand's only surface (None for both), and its summary.
_COMMANDS: dict[str, tuple[Surface | None, str]] = {
    "ask": (None, "ask a question and give its answer"),
    "pending": (None, "list the open questions"),
    "answer": (None, "answer an open question"),
    "watch": ("magic", "tell your phone if this kernel fails, hangs or dies"),
    "run": ("command", "run a program, and tell your phone if it fails, hangs or dies"),
    "runs": (None, "list your watched runs on this host"),
    "set": (None, "change a running experiment's knob"),
    "pause": (None, "hold a run for 30 minutes"),
    "resume": (None, "let a paused run go on, or in a notebook reuse earlier answers"),
    "stop": (None, "ask a run to stop"),
    "watcher": (None, "show or stop the background process that watches runs"),
    "log": (None, "list the decisions"),
    "review": (None, "confirm or overturn what was decided without you"),
    "report": (None, "write a run's report, as Markdown, HTML or CSV"),
    "replay": ("magic", "take answers from an earlier run"),
    "setup": (None, "connect your phone"),
    "doctor": (None, "check the set-up, and name the fix for each fault"),
    "scan": ("command", "find destructive cells in notebooks"),
    "autoguard": ("magic", "scan every cell before it runs"),
    "allowed": (None, "list or revoke the rules that are always allowed here"),
    "restore": (None, "put a guard's backup back, or list the backups"),
    "serve-request": ("command", "answer a program's needs_human.json"),
    "mcp": ("command", "let an agent ask you questions, over MCP"),
    "relay": ("command", "carry offline nodes' questions to your phone"),
    "away": ("magic", "send questions to the phone at once"),
    "back": ("magic", "undo away"),
    "status": ("magic", "show presence, transport and the log's folder"),
    "demo": ("command", "take the tour, in JupyterLab with a simulated phone"),
}
_EXAMPLES = {
    "command": """\
  hitl demo
  lr=$(hitl ask "Learning rate?" 1e-4 5e-5 --default 5e-5 --timeout 5m)
  hitl ask "Delete the old runs?" && rm -r runs/old
  hitl answer k7m2p-1 yes
  hitl log --json

exit status: 0 a value or approval, 1 denied, 2 usage, 3 unanswered""",
    "magic": """\
  lr = %hitl ask "Learning rate?" 1e-4 5e-5 --type float --default 5e-5 --timeout 5m
  go = %hitl ask Continue?
  %hitl log

To guard a cell, begin it with %%hitl. See %%hitl?""",
}


class Help(Exception):
    """Not an error: the text to show."""


class Parser(argparse.ArgumentParser):
    """Raises a one-line error where argparse would print its usage and exit."""

    def __init__(self, prog: str, description: str | None) -> None:
        summary, _, examples = (description or "").partition("\n\nexamples:")
        if prog.startswith("%hitl"):
            examples = re.sub(r"(?m)^  hitl ", "  %hitl ", examples)
        super().__init__(
            prog,
            description=summary,
            epilog=f"examples:{examples}" if examples else None,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        # argparse would take -1e-4 for a flag.
        self._negative_number_matcher = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        # Intermixed parsing reuses the usage as a template, and a magic's has a % in it.
        self.usage = self.format_usage().removeprefix("usage: ").replace("%", "%%")
        flags = self._option_string_actions
        flagged = words[: words.index("--")] if "--" in words else words
        for word, following in itertools.zip_longest(flagged, flagged[1:], fillvalue=""):
            # Without this, `--reversible no` would mean reversible, with "no" as an argument.
            if word in flags and flags[word].nargs == 0 and _reads_as_its_value(word, following):
                raise UsageError(f"{word} takes no value: write it alone, or leave it out.")
            flag = word.partition("=")[0]
            if re.fullmatch(r"(--?|—|–)[A-Za-z][\w-]*", flag) and flag not in flags:
                raise UsageError(f"{self.prog} has no flag {flag}. {suggest(flag, flags)}")
        return self.parse_args(words) if "--" in words else self.parse_intermixed_args(words)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help")

    def print_help(self, file: object = None) -> NoReturn:
        raise Help(self.format_help().rstrip())


def _reads_as_its_value(flag: str, word: str) -> bool:
    digits = ("0", "1") if flag in ("--reversible", "--private") else ()
    return word.lower() in ("true", "false", "yes", "no", "on", "off", "n", *digits)


def overview(surface: Surface) -> str:
    commands = "\n".join(f"  {name:<14}{_COMMANDS[name][1]}" for name in _names(surface))
    return (
        "Ask a person, in the notebook or on their phone, and log the decision.\n\n"
        f"usage: {_PROGRAM[surface]} COMMAND [--help]\n\n"
        f"{commands}\n\nexamples:\n{_EXAMPLES[surface]}"
    )


def parse(words: Sequence[str], surface: Surface) -> tuple[Any, argparse.Namespace]:
    if not words or words[0] in ("-h", "--help", "help"):
        raise Help(overview(surface))
    if words[0] == "--version":
        from importlib.metadata import version

        raise Help(f"hitl-jupyter {version('hitl-jupyter')}")
    name = words[0]
    if name not in _COMMANDS:
        raise UsageError(f"Unknown command {name!r}. {suggest(name, _names(surface))}")
    if name not in _names(surface):
        place = f"a notebook: %hitl {name}" if surface == "command" else f"a terminal: hitl {name}"
        raise UsageError(f"This one works only in {place}")
    module = importlib.import_module(f".{name.replace('-', '_')}", __package__)
    parser = Parser(f"{_PROGRAM[surface]} {name}", module.__doc__)
    if hasattr(module, "arguments"):
        module.arguments(parser)
    return module, getattr(module, "read", Parser.read)(parser, words[1:])


def split(line: str) -> list[str]:
    """A magic's line as words. Unlike a shell's rules, these leave "What's #3?" and C:\\x alone."""
    words, position = [], 0
    while found := _WORD.match(line, position):
        position = found.end()
        if found["open"]:
            raise UsageError(f"The quote before {line[position:][:20]!r} is not closed.")
        if quoted := found["double"] or found["single"] or found["curly"]:
            body = quoted[1:-1].replace(f"\\{quoted[0]}", quoted[0])
            words.append((found["flag"] or "") + body)
        else:
            words.append(found["bare"])
    return words


# A quote opens only at a word's start, and closes only at a word's end.
_WORD = re.compile(
    r"""\s*(?:(?P<flag>--[\w-]+=)?(?:(?P<double>"(?:\\"|(?!\\").)*?"|".*?")"""
    r"""|(?P<single>'(?:\\'|(?!\\').)*?'|'.*?')"""
    r"""|(?P<curly>“.*?”))(?=\s|$)|(?P<open>["'])(?!.*(?P=open))|(?P<bare>\S+))""",
    re.DOTALL,
)


def _names(surface: Surface) -> list[str]:
    return [name for name, (only, _) in _COMMANDS.items() if only in (None, surface)]
