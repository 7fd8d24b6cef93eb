"""Scans cells in order, with IPython's own syntax: `!`, magics and aliases."""

import ast
import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from . import calls, live, marks, sensitive, sql
from .commands import SHELLS, WINDOWS_SHELLS, from_windows
from .evaluate import Frame
from .expansion import expand
from .marks import HOLE
from .model import Report, Site
from .patterns import fits
from .python import Walker
from .recorder import Recorder
from .rulebook import Rulebook
from .shell import Shell
from .values import UNKNOWN, Call, Value

_CELL_MAGIC = re.compile(r"\s*%%(\S+)[ \t]*(.*)")
# Datalab ran a cell magic that was written with one percent sign.
_DATALAB = re.compile(r"\s*%(bash|sh|writefile|sql(?=\s*$))(?:\s+(.*))?")
_COMMANDS = ("rm", "rmdir", "mv", "cp", "cat", "pip", "conda", "mamba", "micromamba", "uv")
_AUTOMAGIC = re.compile(rf"({'|'.join(_COMMANDS)}|cd|env)(?:$|[ \t]+(?![=(,]|[-+*/]=))")
_SQL = "*sql*|bigquery|bq"
_IN_THE_KERNEL = ("hitl", "time", "timeit", "prun", "capture", "debug")
_RUN_PYTHON = (*_IN_THE_KERNEL[1:], "memit", "px", "pyspark", "spark")
_NOT_CODE = ("html", "markdown", "latex", "svg", "javascript", "js", "raw", "md")


class Scanner:
    """Remembers what earlier cells defined. With a kernel's namespace, it also looks at files."""

    def __init__(self, rules: Rulebook, namespace: Mapping[str, object] | None = None) -> None:
        self._recorder = Recorder(rules, live=namespace is not None)
        self._walker = Walker(self._recorder, namespace)
        self._walker.magic, self._walker.source = self._shell_method, self._embedded
        self._start = 1

    def scan(self, source: str, first_line: int = 1, start: int = 1) -> Report:
        """Statements that end above the line `start` have run already, and are passed over."""
        walker, self._start = self._walker, start
        walker.steps = 0
        walker.guarded = walker.conditional = walker.elsewhere = False
        lines = source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        walker.frame = Frame(lines, walker.globals, first_line - 1)
        try:
            self._cell(0)
        except Exception as error:
            walker.give_up(1, error)
        return self._recorder.take()

    def command(
        self,
        script: str,
        site: Site,
        folder: str,
        environment: Mapping[str, str],
        *,
        stdin: str | None = None,
        captured: bool = False,
    ) -> Report:
        """A shell command that is about to run, so that nothing in it is left to expand."""
        walker, recorder = self._walker, self._recorder
        recorder.folder, recorder.environment = folder, dict(environment)
        walker.frame = Frame([script], walker.globals, caller=site)
        try:
            if stdin is None:
                calls.run_shell(walker, script, replace(site, code=script), captured=captured)
            else:
                self._embedded(f"%%script {script}\n{stdin}", site)
        except Exception as error:
            walker.give_up(1, error)
        return recorder.take()

    def _cell(self, start: int) -> None:
        """From this line of the frame on, counting from 0."""
        lines = self._walker.frame.lines
        code = (i for i in range(start, len(lines)) if lines[i].strip()[:1] not in ("", "#"))
        first = next(code, None)
        if first is None:
            return
        if magic := _CELL_MAGIC.fullmatch(lines[first]) or _DATALAB.fullmatch(lines[first]):
            self._cell_magic(magic[1], magic[2] or "", first)
            return
        body = list(lines[first:])
        alias = _AUTOMAGIC.match(body[0])
        alone = not any(map(str.strip, body[1:]))
        if alias and alone and not self._walker.is_defined(alias[1]):
            body[0] = f"%{body[0]}"
        self._python("\n".join(body), first)

    def _python(self, source: str, skipped: int) -> None:
        walker = self._walker
        try:
            tree = self._tree(source, skipped)
        except (SyntaxError, ValueError) as error:
            count = len(walker.frame.lines)
            line = min(max(getattr(error, "lineno", None) or 1, skipped + 1), count)
            reason = getattr(error, "msg", None) or str(error)
            self._recorder.problem(walker.site(line, line).first, reason)
            self._run_readable_lines(source, skipped)
            return
        if walker.frame.caller is not None:
            walker.run(tree.body)
            return
        value: Value = UNKNOWN
        for statement in tree.body:
            if (statement.end_lineno or self._start) >= self._start:
                value = walker.attempt(statement)
        if tree.body and not source.rstrip().endswith(";"):
            calls.shown(walker, value, tree.body[-1])

    def _tree(self, source: str, skipped: int) -> ast.Module:
        try:
            return _parse(source, skipped)
        except SyntaxError:
            from IPython.core.getipython import get_ipython

            shell = get_ipython() if self._recorder.live else None
            if shell is None:
                raise
        # The kernel knows more: its magics and aliases without a %, and extensions' syntax.
        return _parse(shell.transform_cell(source), skipped)

    def _run_readable_lines(self, source: str, skipped: int) -> None:
        """One bad line, or Python 2's print, need not hide the lines that can be read alone."""
        for index, line in enumerate(source.split("\n")[:2000]):
            if tree := _readable(line.strip(), skipped + index):
                self._walker.run(tree.body)

    def _embedded(self, source: str, site: Site) -> None:
        """Code in a string, all of which happens at one site."""
        walker, outer = self._walker, self._walker.frame
        caller = replace(site, call=site.call or site.code)
        lines = source.replace(HOLE, "_").split("\n")
        walker.frame = Frame(lines, dict(outer.scope), caller=caller)
        try:
            self._cell(0)
        finally:
            walker.frame = outer

    def _cell_magic(self, name: str, line: str, index: int) -> None:
        walker, recorder = self._walker, self._recorder
        body, header = "\n".join(walker.frame.lines[index + 1 :]), walker.site(index + 1, index + 1)

        def site_at(first: int, last: int) -> Site:
            return walker.audited(walker.site(index + 2 + first, index + 2 + last))

        words = line.split()
        if name == "script":
            name = next((word.rpartition("/")[2] for word in words if word[0] != "-"), "")
            if name in ("false", "true", "echo", ":"):  # the usual way to disable a cell
                return
        if fits(name, SHELLS):
            Shell(recorder, self._embedded).script(body, site_at)
        elif fits(name.removesuffix(".exe"), WINDOWS_SHELLS):
            Shell(recorder, self._embedded).script(from_windows(body), site_at)
        elif name in ("sx", "system", "!", "shell"):
            scripts, site = expand(walker, body, header)
            for script in scripts.options:
                whole = replace(site_at(0, body.count("\n")), notes=site.notes)
                calls.run_shell(walker, script, whole)
        elif fits(name, _SQL):
            self._connection(line, header)
            sql.scan(line, recorder, lambda *lines: header)
            sql.scan(body, recorder, site_at)
        elif name in ("writefile", "file"):
            self._writefile(line, body, header)
        elif name not in _NOT_CODE:
            walker.guarded |= name == "hitl"
            walker.elsewhere |= name not in _IN_THE_KERNEL
            if name in (*_RUN_PYTHON, "hitl") or name.startswith("python") or _readable(body):
                self._cell(index + 1)

    def _writefile(self, line: str, body: str, site: Site) -> None:
        lines, site = expand(self._walker, line, site)
        for words in (each.split() for each in lines.options):
            if words and not {"-a", "--append"} & {*words}:
                path = self._recorder.home(" ".join(words).strip("\"'"))
                self._recorder.report("overwrite-file", site, [path], content=body)

    def _connection(self, line: str, site: Site) -> None:
        if any("://" in word and sensitive.is_production(word) for word in line.split()):
            self._recorder.report("production-database", site)

    def _shell_method(self, method: str, call: Call, node: ast.AST) -> None:
        site = self._walker.site_of(node)
        first, second, third = (call.argument(str(i)).options[0] for i in range(3))
        if method in ("system", "getoutput", "system_raw", "system_piped"):
            for line in call.argument("0").options:
                self._system(line, site, captured=method == "getoutput")
        elif method == "run_line_magic":
            self._line_magic(first, second, site)
        elif method == "magic":
            self._line_magic(*first.lstrip("%").partition(" ")[::2], site)
        elif method == "run_cell_magic":
            self._embedded(f"%%{first} {second}\n{third}", site)
        elif method == "run_cell":
            self._embedded(first, site)

    def _system(self, line: str, site: Site, *, captured: bool = False) -> None:
        scripts, site = expand(self._walker, line, self._walker.audited(site))
        for script in scripts.options:
            calls.run_shell(self._walker, script, site, captured=captured)

    def _line_magic(self, name: str, line: str, site: Site) -> None:
        recorder = self._recorder
        if name in _COMMANDS:
            self._system(f"{name} {line}", site)
        elif name in ("sx", "system", "sc"):
            self._system(line, site, captured=True)
        elif name in _RUN_PYTHON:
            self._embedded(re.sub(r"^(?:-[nrpsl] ?\w+\s+|--?[\w-]+\s+)*", "", line), site)
        elif fits(name, _SQL):
            self._connection(line, site)
            for statement in expand(self._walker, line, site)[0].options:
                statement = re.sub(r"^\s*(?:\S+://\S+|\w+\s*<<)", "", statement)
                sql.scan(statement, recorder, lambda *lines: site)
        elif name in ("cd", "pushd", "popd"):
            folder = expand(self._walker, re.sub(r"^-q\s+", "", line), site)[0].only
            known = name != "popd" and not line.startswith("-")
            given = recorder.home(folder.strip("\"' ") or "~") if known else HOLE
            recorder.change_folder(given)
        elif name in ("env", "set_env"):
            self._environment(line, site)
        elif name == "dotenv":
            recorder.report("load-credentials", site)

    def _environment(self, line: str, site: Site) -> None:
        name, *value = re.split(r"[=\s]+", line.strip(), maxsplit=1)
        if not name or sensitive.is_secret_setting(name):  # %env echoes what it sets
            self._recorder.report("expose-secret", site)
        elif value:
            given = expand(self._walker, value[0], site)[0].only
            self._recorder.environment[name] = given if marks.is_known(given) else HOLE


def _readable(source: str, skipped: int = 0) -> ast.Module | None:
    try:
        return _parse(source, skipped)
    except (SyntaxError, ValueError):
        return None


def _parse(source: str, skipped: int) -> ast.Module:
    with live.parsing():
        try:
            return ast.parse("\n" * skipped + source)
        except SyntaxError:
            return ast.parse("\n" * skipped + _translated(source))


def _translated(source: str) -> str:
    """As IPython would make it Python, but with each line at its own number."""
    from IPython.core.inputtransformer2 import TransformerManager, leading_indent

    manager: Any = TransformerManager()
    lines = leading_indent([f"{line}\n" for line in textwrap.dedent(source).split("\n")])
    for transform in manager.cleanup_transforms[2:]:  # pasted prompts
        lines = transform(lines)
    for _ in range(len(lines) + 1):
        changed, after = manager.do_one_token_transform(lines)
        if not changed:
            break
        pairs = enumerate(zip(lines, after, strict=False))
        at = next((index for index, (old, new) in pairs if old != new), 0)
        lines = [*after[: at + 1], *["\n"] * (len(lines) - len(after)), *after[at + 1 :]]
    return "".join(lines)
