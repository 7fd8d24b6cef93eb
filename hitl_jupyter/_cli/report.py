"""Write a run's report: how it ended, its changes and decisions, and how to reproduce it.

examples:
  hitl report
  hitl report --output night.html --artifact checkpoints/best.pt
  hitl report --run 20261225 --format csv
"""

import argparse
import io
import sys
from pathlib import Path

from .._app import App
from .._core.errors import UsageError, one_of
from .._log.decisions import row
from .._review import runs
from .._review.report import as_csv, as_html, as_markdown
from .._review.report.content import Report
from . import shared

_FORMATS = {
    "markdown": as_markdown,
    "md": as_markdown,
    "html": as_html,
    "htm": as_html,
    "csv": as_csv,
}


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--run", default="last", help="a run's name, its id or a part of it; else the latest")
    add("--format", help="markdown, html or csv; else by the output's name")
    add("-o", "--output", type=Path, metavar="FILE", help="write here, not to the output stream")
    add("--artifact", type=Path, action="append", default=[], metavar="PATH", help="list this too")
    shared.add_flags(parser, "--force", "--json", "--dir")


def command(app: App, options: argparse.Namespace) -> None:
    # `> file` gets what --output would write, whatever the locale: the page declares UTF-8.
    if isinstance(sys.stdout, io.TextIOWrapper) and not (options.output or sys.stdout.isatty()):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    magic(app, options)


def magic(app: App, options: argparse.Namespace) -> None:
    suffix = options.output.suffix[1:].lower() if options.output else ""
    by_name = "md" if suffix in ("", "txt") or options.json else suffix
    name = one_of("format", options.format or by_name, _FORMATS)
    roots = shared.roots(app, options)
    # A report gets passed on, so it shows no more of a private question than git does.
    _, records = runs.read(roots, options.run, app.env.warn, private=False)
    if not records:
        raise UsageError(
            f"There are no decisions or runs in {roots[0]}, so there is nothing to report."
        )
    report = Report(records[0], options.artifact, app.env.language())
    text = (
        shared.as_json(map(row, report.entries)) if options.json else _FORMATS[name].render(report)
    )
    if options.output is None:
        print(text, end="")
    else:
        # Without a byte order mark, Excel reads UTF-8 as the local code page.
        encoding = "utf-8-sig" if name == "csv" else "utf-8"
        shared.write(options.output, text, encoding, force=options.force, mark=report.replay)
