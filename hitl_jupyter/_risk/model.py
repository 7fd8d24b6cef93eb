"""What a scan gives."""

from __future__ import annotations

from dataclasses import dataclass, replace

LEVELS = ("medium", "high", "critical")
ABOUT_FILES = ("delete-files", "overwrite-file", "change-permissions")


@dataclass(frozen=True)
class Rule:
    """One kind of harm. patterns.py has the grammar of `calls` and `commands`."""

    id: str
    risk: str
    messages: tuple[str, str]  # English and Chinese; each goes on from "This code…"
    calls: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()

    def message(self, language: str = "en") -> str:
        return self.messages[language == "zh"]


# Where the scanner fails or gives up, the code may do anything. A note of its site says why.
UNCHECKED = Rule("unchecked", "high", ("runs code that could not be checked", "运行无法检查的代码"))


@dataclass(frozen=True)
class Site:
    """Where something happens."""

    first: int  # the cell's lines, from 1; within a function, those of the call
    last: int
    code: str  # the lines that do it, which may be a function's
    via: str = ""  # the function that the cell calls
    call: str = ""  # the lines that call it
    guarded: bool = False  # under %%hitl, hitl.guard or hitl.confirm
    conditional: bool = False
    remote: bool = False  # its paths are another machine's
    command: str = ""  # what the shell will get
    audited: bool = False  # the kernel can check it again, as it happens
    notes: tuple[tuple[str, str], ...] = ()  # surprises: a kind, and the name at fault

    @property
    def within(self) -> str:
        """Names `via`, which is a function or a script."""
        return self.via if self.via.endswith((".py", ".sh")) or "/" in self.via else f"{self.via}()"

    def noting(self, kind: str, *names: str) -> Site:
        return replace(self, notes=(*self.notes, *((kind, name) for name in names)))


@dataclass(frozen=True)
class Finding:
    rule: Rule
    site: Site
    targets: tuple[str, ...] = ()  # paths, with the marks of marks.py
    subject: str = ""  # what is not a path: a table, a bucket
    content: str | None = None  # what %%writefile will write
    folder: str = ""  # the working folder


@dataclass(frozen=True)
class Problem:
    """A syntax error, which will also keep the code from running."""

    line: int
    reason: str


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    problems: tuple[Problem, ...] = ()
    moves: tuple[tuple[str, str], ...] = ()  # by `mv`: from, and to
