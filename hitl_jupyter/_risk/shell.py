"""Walks a shell script, as tree-sitter's bash grammar parses it."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from . import commands, marks, sensitive
from .commands import FROM_FILE, Command
from .marks import HOLE
from .model import Site
from .patterns import has_flag, operands_of
from .recorder import Recorder
from .shell_words import Words, output_of, source_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

SiteAt = Callable[[int, int], Site]
Python = Callable[[str, Site], None]
_DEEPEST = 8
_MAKE_FOLDERS = ("mkdir", "git", "tar", "unzip", "cp", "mv", "python", "python3")
_LEAVES = re.compile(r"(?:exit|return)\b|\{.*\b(?:exit|return)\b[^;}]*;?\s*\}$", re.DOTALL)


class _State(NamedTuple):
    folder: str
    no_folder: tuple[str, ...]
    variables: dict[str, list[str]]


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
        self._conditional = self._captured = False
        self._last: list[str] = []  # the command that was walked last
        self._wanted = ""  # where the last cd was to go
        self._exits: list[_State] = []  # where an `&&` or `||` may cut this statement short

    def script(self, source: str, site_at: SiteAt, *, captured: bool = False) -> str:
        """`site_at` takes a command's first and last lines, from 0. Gives the folder it ends in."""
        from tree_sitter import Parser

        self._site_at, self._captured = site_at, captured
        source = re.sub(r"\\\s*$", "", source).replace(marks.SOME, "") + "\n"
        root = Parser(_grammar()).parse(source.encode(errors="replace")).root_node
        before = self.recorder.folder, self.recorder.no_folder
        try:
            self._walk(root)
            end = self.recorder.folder
        finally:
            self.recorder.folder, self.recorder.no_folder = before
        if root.has_error:
            # A shell runs the lines above an error, and the grammar refuses some valid scripts.
            self.recorder.give_up(site_at(0, 0), "bad_shell")
        return end

    def nested(self, source: str, site: Site, *, is_file: bool = False) -> None:
        lines, in_place = source.split("\n"), self._last[:1] in (["source"], ["."], ["eval"])

        def site_at(first: int, last: int) -> Site:
            return replace(site, code="\n".join(lines[first : last + 1])) if is_file else site

        if self._depth < _DEEPEST:
            child = Shell(self.recorder, self.python, self._depth + 1)
            child._words.variables = dict(self._words.variables)
            end = child.script(source, site_at, captured=self._captured)
            if in_place:
                self.recorder.folder, self._words.variables = end, child._words.variables
        else:
            self.recorder.give_up(site)

    def _site(self, node: Node) -> Site:
        site = self._site_at(node.start_point[0], node.end_point[0])
        site = site.noting("unset", *dict.fromkeys(self._words.unset))
        return replace(site, conditional=site.conditional or self._conditional)

    def _walk(self, node: Node, stdin: str | None = None, hidden: bool = False) -> str | None:
        """Gives what it prints, or None if it is no command. With `hidden`, that is not shown."""
        field = node.child_by_field_name
        match node.type:
            case "command":
                return self._command(node, stdin, hidden)
            case "redirected_statement":
                return self._redirected(node, stdin, hidden)
            case "pipeline":
                parts = [part for part in node.named_children if part.type != "comment"]
                for part in parts:
                    before = self._state()
                    stdin = self._walk(part, stdin, hidden or part != parts[-1])
                    if part.type == "command":  # it runs in a subshell
                        self._merge([before])
                self._last = []
                return stdin
            case "variable_assignment":
                self._last = ["="]
                self._words.assign(node)
                return None
            case "unset_command":
                self._words.variables.update({source_of(n): [""] for n in node.named_children})
                return None
            case "list":
                return self._list(node, stdin, hidden)
            case "if_statement" | "case_statement" | "while_statement":
                self._branches(node, stdin, hidden)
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
        before, last = self._state(), None
        for child in node.named_children:
            last = self._statement(child, stdin, hidden)
        if node.type == "subshell":
            self._merge([before])
        self._last = []
        return last

    def _state(self) -> _State:
        return _State(self.recorder.folder, self.recorder.no_folder, dict(self._words.variables))

    def _merge(self, states: list[_State]) -> None:
        """Go on from any of these. Nothing checks a shell's acts, so no guess may pass as fact."""
        failed = {folder for state in states for folder in state.no_folder}
        states = [state for state in states if state.folder not in failed] or states
        folders = {state.folder for state in states}
        self.recorder.folder = folders.pop() if len(folders) == 1 else HOLE
        self.recorder.no_folder = states[0].no_folder
        self._words.merge([state.variables for state in states])

    def _statement(self, node: Node, stdin: str | None, hidden: bool) -> str | None:
        """Its lists end here, since the grammar puts `a && b` within a pipe that follows it."""
        outer, self._exits = self._exits, []
        last = self._walk(node, stdin, hidden)
        if self._exits:
            self._merge([*self._exits, self._state()])
        self._exits = outer
        return last

    def _list(self, node: Node, stdin: str | None, hidden: bool) -> str | None:
        left, *_, right = node.named_children
        self._walk(left, stdin, hidden)
        is_or = any(child.type == "||" for child in node.children)
        leaves = is_or and _LEAVES.match(source_of(right))
        is_cd = self._last[:1] in (["cd"], ["pushd"])
        wanted, after = self._wanted, self._state()
        has_worked = after.folder == wanted if is_cd else self._last[:1] in (["mkdir"], ["="])
        if is_or or not has_worked:
            self._exits.append(after)
        if is_or:
            self._merge(self._exits)
        elif is_cd:
            self.recorder.folder, self.recorder.no_folder = wanted, ()
        last = self._walk(right, stdin, hidden)
        if leaves:  # what follows runs only if all before it has worked
            self._exits.clear()
            self._merge([after._replace(folder=wanted, no_folder=()) if is_cd else after])
        elif is_or:
            self._merge([*self._exits, self._state()])
            self._last = []
        return last

    def _branches(self, node: Node, stdin: str | None, hidden: bool) -> None:
        outer, self._conditional = self._conditional, True
        before, ends = self._state(), []
        for child in node.children:
            if child.type == "then":
                before = self._state()
            elif child.type in ("elif_clause", "else_clause", "case_item"):
                ends.append(self._state())
                self._merge([before])
            if child.is_named:
                self._statement(child, stdin, hidden)
        is_complete = any(child.type == "else_clause" for child in node.children)
        self._merge([*ends, self._state(), *[before] * (not is_complete)])
        self._conditional, self._last = outer, []

    def _substitution(self, node: Node) -> str:
        before, unset, command, last = self._state(), self._words.unset, self._last, None
        for child in node.named_children:
            last = self._statement(child, None, True)
        self._merge([before])
        self._words.unset, self._last = unset, command
        return HOLE if last is None or FROM_FILE in last else last

    def _redirected(self, node: Node, stdin: str | None, hidden: bool) -> str | None:
        redirects = node.children_by_field_name("redirect")
        redirects += [r for each in redirects for r in each.children_by_field_name("redirect")]
        written, arguments, following = [], [], []
        for redirect in redirects:
            operator = next((c.type for c in redirect.children if not c.is_named), "")
            # The grammar gives a redirection every word after it, though only the first is its own.
            place, *rest = redirect.children_by_field_name("destination") or [redirect]
            arguments += rest
            if redirect.type == "heredoc_redirect":
                parts = {child.type: child for child in redirect.named_children}
                stdin = self._words.whole(parts.get("heredoc_body"))[0]
                following += [parts["pipeline"]] if "pipeline" in parts else []
                following += redirect.children_by_field_name("right")
            elif redirect.type == "herestring_redirect":
                stdin = self._words.whole(redirect.named_children[-1])[0]
            elif operator == "<" and place.type != "process_substitution":
                stdin = FROM_FILE + self._words.whole(place)[0]
            elif operator in (">", ">|", "&>", ">>", "&>>"):
                hidden |= source_of(redirect.child_by_field_name("descriptor")) != "2"
                written += [place] if ">>" not in operator else []
        body_node, last = node.child_by_field_name("body"), None
        if body_node is not None and body_node.type == "command":
            last = self._command(body_node, stdin, hidden, *arguments)
        elif body_node is not None:
            last = self._walk(body_node, stdin, hidden)
        for place in written:
            self.recorder.report("overwrite-file", self._site(node), self._words.fields(place))
        for part in following:
            last = self._walk(part, last)
        return last

    def _command(self, node: Node, stdin: str | None, hidden: bool, *more: Node) -> str | None:
        self._words.unset = []
        argv: list[str] = []
        for child in [*node.named_children, *more]:
            if child.type == "herestring_redirect":
                stdin = self._words.whole(child.named_children[-1])[0]
            elif child.type == "variable_assignment":
                self._words.whole(child.child_by_field_name("value"))
            elif child.type == "subshell":
                self._walk(child)
            elif child.type not in ("file_redirect", "comment"):
                argv += self._words.fields(child)
        if not argv:
            return None
        site, self._last = self._site(node), argv
        if (body := self._functions.pop(argv[0], None)) is not None:
            site_at = self._site_at
            self._site_at = lambda first, last: replace(site_at(first, last), via=argv[0])
            self._walk(body)
            self._functions[argv[0]], self._site_at = body, site_at
            return None
        self._builtin(argv, site)
        output = output_of(argv, self.recorder)
        return commands.judge(self, Command(argv, site, stdin, hidden or self._captured, output))

    def _builtin(self, argv: list[str], site: Site) -> None:
        recorder, operands = self.recorder, operands_of(argv[1:])
        recorder.makes_folders |= argv[0] in _MAKE_FOLDERS
        if argv[0] == "mkdir" and not (site.conditional or self._exits):
            for name in operands:
                recorder.expect_folder(name, parents=has_flag(argv, "-p|--parents"))
        elif argv[0] == "trap" and operands[1:]:
            self.nested(operands[0], site)
        elif argv[:2] == ["shopt", "-s"]:
            self._words.options.update(operands)
        elif argv[0] in ("read", "mapfile"):
            self._words.variables.update(dict.fromkeys(argv[1:], [HOLE]))  # noqa: RUF024
        elif argv[0] in ("source", "."):
            self._words.sourced = True
            if any(map(sensitive.is_credential_file, argv[1:])):
                recorder.report("load-credentials", site)
        elif argv[0] in ("cd", "pushd", "popd"):
            # There are several operands where a variable may have several values.
            is_known = argv[0] != "popd" and "-" not in argv and len(operands) < 2
            given = (operands or [recorder.home("~")])[0] if is_known else HOLE
            self._wanted = recorder.path(given)
            recorder.change_folder(given)
