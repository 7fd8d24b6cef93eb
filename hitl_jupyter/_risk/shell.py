"""Walks a shell script, as tree-sitter's bash grammar parses it."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from . import commands, marks, sensitive
from .commands import Command
from .marks import HOLE
from .model import Site
from .recorder import Recorder
from .shell_words import Words, output_of, source_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

SiteAt = Callable[[int, int], Site]
Python = Callable[[str, Site], None]
_DEEPEST = 8
_MAKE_FOLDERS = ("mkdir", "git", "tar", "unzip", "cp", "mv", "python", "python3")


@functools.cache
def _grammar() -> Language:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


class Shell:
    """One shell process. `python` scans the code of a `python -c`."""

    def __init__(self, recorder: Recorder, python: Python, depth: int = 0) -> None:
        self.recorder, self.python, self._depth = recorder, python, depth
        self._words = Words(recorder, self._substitution)
        self._functions: dict[str, Node] = {}
        self._conditional = self._captured = self._makes_folders = False

    def script(self, source: str, site_at: SiteAt, *, captured: bool = False) -> None:
        """`site_at` takes a command's first and last lines, from 0."""
        from tree_sitter import Parser

        self._site_at, self._captured = site_at, captured
        source = re.sub(r"\\\s*$", "", source).replace(marks.SOME, "") + "\n"
        root = Parser(_grammar()).parse(source.encode(errors="replace")).root_node
        folder = self.recorder.folder
        try:
            self._walk(root)
        finally:
            self.recorder.folder = folder
        if root.has_error:
            # A shell runs the lines above an error, and the grammar refuses some valid scripts.
            self.recorder.give_up(site_at(0, 0), "bad_shell")

    def nested(self, source: str, site: Site) -> None:
        if self._depth < _DEEPEST:
            child = Shell(self.recorder, self.python, self._depth + 1)
            child._words.variables = dict(self._words.variables)
            child.script(source, lambda first, last: site, captured=self._captured)
        else:
            self.recorder.give_up(site)

    def _site(self, node: Node) -> Site:
        site = self._site_at(node.start_point[0], node.end_point[0])
        notes = (*site.notes, *(("unset", name) for name in dict.fromkeys(self._words.unset)))
        return replace(site, notes=notes, conditional=site.conditional or self._conditional)

    def _walk(
        self, node: Node, given: Command | None = None, hidden: bool = False
    ) -> Command | None:
        """`given` is what feeds its input; `hidden`, that its output is not shown."""
        field = node.child_by_field_name
        match node.type:
            case "command":
                return self._command(node, given, hidden)
            case "redirected_statement":
                return self._redirected(node, given, hidden)
            case "pipeline":
                parts = [part for part in node.named_children if part.type != "comment"]
                for part in parts:
                    given = self._walk(part, given, hidden or part != parts[-1])
                return given
            case "variable_assignment":
                self._words.variables[source_of(field("name"))] = self._words.whole(field("value"))
                return None
            case "function_definition":
                self._functions[source_of(field("name"))] = field("body") or node.children[-1]
                return None
            case "for_statement":
                listed = node.children_by_field_name("value")
                words = [word for each in listed for word in self._words.fields(each)]
                self._words.variables[source_of(field("variable"))] = words or [HOLE]
                return self._walk(field("body") or node.children[-1])
            case "command_substitution":
                self._substitution(node)
                return None
        outer, folder, last = self._conditional, self.recorder.folder, None
        self._conditional |= node.type in ("if_statement", "case_statement", "while_statement")
        for child in node.named_children:
            last = self._walk(child, given, hidden)
        self._conditional = outer
        if node.type == "subshell":
            self.recorder.folder = folder
        return last

    def _substitution(self, node: Node) -> str:
        folder, last = self.recorder.folder, None
        unset = self._words.unset
        for child in node.named_children:
            last = self._walk(child, None, True)
        self.recorder.folder, self._words.unset = folder, unset
        return last.output if last else HOLE

    def _redirected(self, node: Node, given: Command | None, hidden: bool) -> Command | None:
        redirects = node.children_by_field_name("redirect")
        redirects += [r for each in redirects for r in each.children_by_field_name("redirect")]
        written, spilled, following = [], [], []
        for redirect in redirects:
            operator = next((c.type for c in redirect.children if not c.is_named), "")
            # The grammar gives a redirection every word after it, though only the first is its own.
            place, *rest = redirect.children_by_field_name("destination") or [redirect]
            spilled += rest
            if redirect.type == "heredoc_redirect":
                parts = {child.type: child for child in redirect.named_children}
                body = self._words.whole(parts.get("heredoc_body"))[0]
                given = Command([], output=body)
                following += [parts[kind] for kind in ("pipeline",) if kind in parts]
                following += redirect.children_by_field_name("right")
            elif redirect.type == "herestring_redirect":
                given = Command([], output=self._words.whole(redirect.named_children[-1])[0])
            elif operator in (">", ">|", "&>", ">>", "&>>"):
                hidden |= source_of(redirect.child_by_field_name("descriptor")) != "2"
                written += [place] if ">>" not in operator else []
        body_node, last = node.child_by_field_name("body"), None
        if body_node is not None and body_node.type == "command":
            last = self._command(body_node, given, hidden, spilled)
        elif body_node is not None:
            last = self._walk(body_node, given, hidden)
        for place in written:
            self.recorder.report("overwrite-file", self._site(node), self._words.fields(place))
        for part in following:
            last = self._walk(part, last)
        return last

    def _command(
        self, node: Node, given: Command | None, hidden: bool, more: list[Node] | None = None
    ) -> Command | None:
        self._words.unset = []
        argv: list[str] = []
        for child in [*node.named_children, *(more or ())]:
            if child.type == "herestring_redirect":
                given = Command([], output=self._words.whole(child.named_children[-1])[0])
            elif child.type == "variable_assignment":
                self._words.whole(child.child_by_field_name("value"))
            elif child.type == "subshell":
                self._walk(child)
            elif child.type not in ("file_redirect", "comment"):
                argv += self._words.fields(child)
        if not argv:
            return None
        site = self._site(node)
        if (body := self._functions.pop(argv[0], None)) is not None:
            site_at = self._site_at
            self._site_at = lambda first, last: replace(site_at(first, last), via=argv[0])
            self._walk(body)
            self._functions[argv[0]], self._site_at = body, site_at
            return None
        self._builtin(argv, node, site)
        command = Command(argv, given, hidden or self._captured, output_of(argv, self.recorder))
        commands.judge(self, command, site)
        return command

    def _builtin(self, argv: list[str], node: Node, site: Site) -> None:
        self._makes_folders |= argv[0] in _MAKE_FOLDERS
        if argv[0] in ("read", "mapfile"):
            self._words.variables.update(dict.fromkeys(argv[1:], [HOLE]))  # noqa: RUF024
        elif argv[0] in ("source", "."):
            self._words.sourced = True
            if any(map(sensitive.is_credential_file, argv[1:])):
                self.recorder.report("load-credentials", site)
        elif argv[0] == "popd" or argv == ["cd", "-"]:
            self.recorder.folder = HOLE
        elif argv[0] in ("cd", "pushd"):
            self._change_folder(argv[-1] if argv[1:] else self.recorder.home("~"), node)

    def _change_folder(self, given: str, node: Node) -> None:
        recorder = self.recorder
        folder = recorder.path(given)
        checked = node.next_sibling is not None and node.next_sibling.type in ("&&", "||")
        known = recorder.live and marks.is_known(folder) and not marks.is_wild(folder)
        if checked or not known or os.path.isdir(folder):  # noqa: PTH112
            recorder.folder = folder
        elif self._makes_folders:
            recorder.folder = HOLE
        else:  # the classic accident: what follows runs where it stood
            site_at, note = self._site_at, ("cd", folder)
            self._site_at = lambda first, last: _noted(site_at(first, last), note)


def _noted(site: Site, note: tuple[str, str]) -> Site:
    return replace(site, notes=(*site.notes, note))
