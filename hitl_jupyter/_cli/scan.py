"""Find destructive cells in notebooks, without running them.

Exit status: 1 with a blocking finding, else 2 if a file could not be read, else 0.

examples:
  hitl scan train.ipynb
  hitl scan notebooks/ --strict --json
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .._app import App
from .._config import parsers
from .._core.errors import UsageError, one_of
from .._core.text import printable
from .._guard import preview
from .._guard.policy import Policy
from .._guard.policy import of as policy_of
from .._risk import notebook
from .._risk.model import UNCHECKED, Problem, Report
from .._risk.scanner import Scanner
from . import shared


@dataclass(frozen=True)
class _Row:
    path: str
    cell: int
    line: int
    risk: str
    rule: str
    message: str
    blocking: bool
    guarded: bool = False


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="NOTEBOOK", help="a notebook, or a folder of them")
    add("--strict", action="store_true", help="medium findings and unreadable cells block too")
    add("--ignore", action="append", default=[], metavar="RULE", help="leave this rule out")
    shared.add_flags(parser, "--json")


def command(app: App, options: argparse.Namespace) -> int:
    policy = policy_of(app.env)
    ignored = {one_of("rule", n, policy.rules.ids) for n in parsers.names(options.ignore, "rule")}
    strict, silenced = policy.strict or options.strict, policy.silenced | ignored
    policy = replace(policy, strict=strict, silenced=silenced)
    rows: list[_Row] = []
    read = unread = 0
    for path in dict.fromkeys(each for given in options.paths for each in _notebooks(given)):
        try:
            rows += _scan(path, policy, app.env.say)
            read += 1
        except UsageError as error:
            app.env.say(str(error))
            unread += 1
    blocking = sum(row.blocking for row in rows)
    if options.json:
        print(json.dumps([asdict(row) for row in rows], indent=1))
    elif read or not unread:
        for row in rows:
            state = ", guarded" if row.guarded else "" if row.blocking else ", note"
            place = f"{row.path}: cell {row.cell}, line {row.line}"
            print(printable(f"{place}: {row.message} [{row.rule}, {row.risk}{state}]"))
        notebooks = f"{read} notebook{'s' * (read != 1)}"
        print(f"{notebooks}: {blocking} blocking, {len(rows) - blocking} not blocking.")
    sys.stdout.flush()
    return 1 if blocking else 2 if unread else 0


def _notebooks(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(each for each in path.rglob("*") if each.suffix.lower() == ".ipynb")
    return [each for each in found if all(p[0] != "." for p in each.relative_to(path).parts)]


def _scan(path: Path, policy: Policy, say: Callable[[str], None]) -> list[_Row]:
    book = notebook.read(path)
    is_shell = book.language in ("bash", "sh")
    if "python" not in book.language and not is_shell:
        say(f"{path} is in {book.language}, so only what reads as Python was checked.")
    scanner, rows = Scanner(policy.rules), list[_Row]()
    for index, source in book.cells:
        if source is None:
            report = Report(problems=(Problem(1, "its source is not text"),))
        else:
            report = scanner.scan(f"%%bash\n{source}", 0) if is_shell else scanner.scan(source)
        rows += dict.fromkeys(_rows(str(path), index, report, policy))
    return rows


def _rows(path: str, cell: int, report: Report, policy: Policy) -> Iterator[_Row]:
    for finding in report.findings:
        rule, site = finding.rule, finding.site
        message = rule.message(policy.language) + (f", in {site.within}" if site.via else "")
        if rule == UNCHECKED:
            message += f". {' '.join(preview.remarks([finding], policy.language))}"
        risk, blocks = policy.risk_of(finding), policy.blocks(finding)
        yield _Row(path, cell, site.first, risk, rule.id, message, blocks, site.guarded)
    for problem in report.problems:
        message = f"could not be parsed: {problem.reason}"
        yield _Row(path, cell, problem.line, "medium", "unparsed", message, policy.strict)
