"""Put a backup back where it was. With no id, list the backups.

A file that has changed since is left as it is, and the exit status is then 1.

examples:
  hitl restore
  hitl restore k7m2p-1
  hitl restore k7m2p-1 --to recovered
  hitl restore k7m2p-1 --prune
  hitl restore --prune --older-than 30d
"""

import argparse
import time
from pathlib import Path

from .._app import App
from .._core.errors import HitlError, UsageError, suggest
from .._core.model import Json
from .._core.text import printable
from .._core.times import seconds, to_iso
from .._guard import preview, saved
from .._guard.saved import Saved
from .._log import layout
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", nargs="?", metavar="ID", help="the id of the question that made the backup")
    add("--to", type=Path, metavar="FOLDER", help="put the files under this folder instead")
    add("--force", action="store_true", help="also write over files that have changed")
    add("--prune", action="store_true", help="delete this backup, or those --older-than")
    add("--older-than", metavar="T", help="only backups older than this, such as 30d")
    shared.add_flags(parser, "--json", "--dir")


def magic(app: App, options: argparse.Namespace) -> None:
    if command(app, options):
        raise HitlError("Not everything was restored.")


def command(app: App, options: argparse.Namespace) -> int:
    restores = options.id and not (options.prune or options.json)
    if (options.to or options.force) and not restores:
        raise UsageError("--to and --force are for restoring one backup: give its id alone.")
    if options.prune and not (options.id or options.older_than):
        raise UsageError("Say what to prune: give a backup's id, or --older-than 30d.")
    if options.id and options.older_than:
        raise UsageError("Give a backup's id or --older-than, and not both.")
    found = _find(app, options)
    if restores:
        return _restore(found[-1], options, "hitl" if app.env.is_command else "%hitl")
    rows = list(map(_row, found))
    for backup in found if options.prune else ():
        try:
            saved.remove(backup.folder)
        except OSError as error:
            raise HitlError(f"{backup.folder} cannot be deleted: {error.strerror}.") from None
    if options.json:
        shared.print_json(rows)
        return 0
    for backup, row in zip(found, rows, strict=True):
        print(printable(f"{'Deleted ' * options.prune}{_line(backup, row)}"))
    if not found:
        print(f"There are no backups{' that old' * bool(options.older_than)}.")
    return 0


def _find(app: App, options: argparse.Namespace) -> list[Saved]:
    roots = shared.roots(app, options)
    if options.id and options.dir is None and (run := layout.locate(options.id, None)):
        roots = [*roots, run.path.parent]  # so that the command works from any folder
    found = saved.within([*roots, *map(layout.spare_for, roots)])
    if options.older_than:
        latest = time.time() - seconds(options.older_than, "--older-than")
        return [each for each in found if each.at <= latest]
    if options.id and options.id not in (ids := [each.id for each in found]):
        advice = suggest(options.id, ids) if ids else f"There are none in {roots[0]}."
        raise UsageError(f"There is no backup {options.id!r}. {advice}")
    return [each for each in found if options.id in (None, each.id)]


def _row(backup: Saved) -> dict[str, Json]:
    found, record = backup.measure(), backup.record
    return {
        "id": backup.id,
        "at": to_iso(backup.at),
        "files": found.files,
        "size": found.size,
        "folder": str(backup.folder),
        "paths": record.paths if record and record.base else None,
    }


def _line(backup: Saved, row: dict[str, Json]) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(backup.at))
    amount = f"{_files(row['files'])}, {preview.size(row['size'])}"
    what = (
        preview.few(row["paths"], "en") if row["paths"] else f"in {backup.folder}; {_flaw(backup)}"
    )
    return f"{backup.id}  {when}  {amount}  {what}"


def _flaw(backup: Saved) -> str:
    return "it was cut short" if backup.record else "it does not record where its files were"


def _restore(backup: Saved, options: argparse.Namespace, program: str) -> int:
    record, work = backup.record, saved.Restoring(options.force)
    if options.to is not None:
        place = options.to.expanduser().absolute()
    elif record and record.base:
        place = Path(record.base)
        work.links = {backup.folder / name: link for name, link in record.links.items()}
    else:
        raise UsageError(
            f"Backup {backup.id} needs a folder to go to, since {_flaw(backup)}. Look in "
            f"{backup.folder}, then run: {program} restore {backup.id} --to FOLDER"
        )
    try:
        place.mkdir(parents=True, exist_ok=True)
        work.folder(backup.folder, place)
    except OSError as error:
        raise UsageError(f"Nothing can be restored to {place}: {error.strerror}.") from None
    lines = [f"Restored {_files(work.restored)} under {place}."]
    lines += [f"Already there: {_files(work.same)}."] if work.same else []
    lines += [f"Could not restore {path}: {why}." for path, why in work.failed[:10]]
    lines += [f"{len(work.failed) - 10:,} more failed."] if work.failed[10:] else []
    if work.kept:
        again = f"{program} restore {backup.id}"
        lines.append(f"Changed since, and left alone: {preview.few([*map(str, work.kept)], 'en')}")
        lines += [] if options.force else [f"To write over them: {again} --force"]
        lines.append(f"To get the old ones elsewhere: {again} --to FOLDER")
    print(printable("\n".join(lines)))
    return int(bool(work.kept or work.failed))


def _files(count: int) -> str:
    return f"{count:,} file{'s' * (count != 1)}"
