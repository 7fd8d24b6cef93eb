"""Write a run's report: its decisions, who made them, open blockers, and how to reproduce it.

examples:
  hitl report
  hitl report --output night.html --artifact checkpoints/best.pt
  hitl report --run 20261225 --format csv
"""

import argparse
from pathlib import Path

from .. import _wiring
from .._core.errors import UsageError, one_of
from .._log import reader
from .._report import as_csv, as_html, as_markdown, content
from .._table import readers_language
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
    add("--run", default="last", help="a run's id, or a part of it; the latest if unset")
    add("--format", help="markdown, html or csv; else by the output's name")
    add("-o", "--output", type=Path, metavar="FILE", help="write here, not to the output stream")
    add("--artifact", type=Path, action="append", default=[], metavar="PATH", help="list this too")
    shared.add_force(parser)
    shared.add_json(parser)
    shared.add_folder(parser)


def command(options: argparse.Namespace) -> int:
    magic(options)
    return 0


def magic(options: argparse.Namespace) -> None:
    suffix = options.output.suffix[1:].lower() if options.output else ""
    by_name = "md" if suffix in ("", "txt") or options.json else suffix
    name = one_of("format", options.format or by_name, _FORMATS)
    roots = shared.roots(options)
    # A report is for passing on, so it has of a private question what git has.
    entries = reader.entries(roots, _wiring.current().warn, private=False)
    if not entries:
        raise UsageError(f"There are no decisions in {roots[0]}, so there is nothing to report.")
    entries = shared.of_run(entries, options.run)
    if options.json:
        text = shared.as_json(entries)
    else:
        text = _FORMATS[name].render(content.gather(entries, options.artifact, readers_language()))
    if options.output is None:
        print(text, end="")
    else:
        # Without the mark, Excel reads UTF-8 as the local code page.
        shared.write(
            options.output, text, "utf-8-sig" if name == "csv" else "utf-8", force=options.force
        )
