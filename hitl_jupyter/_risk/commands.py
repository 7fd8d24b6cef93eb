"""Judges one command, and follows it into any that it runs in turn."""

import itertools
import os
import posixpath
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from . import marks, sensitive, sql
from .marks import HOLE, SECRET, SOME, STAR
from .model import Site
from .patterns import copies_in, fits, flag_values, has_flag, into, operands_of
from .recorder import Recorder

DOWNLOAD = HOLE + "\ue020"  # the output of curl or wget
FROM_FILE = HOLE + "\ue021"  # the content of the file whose name follows
SHELLS = "sh|bash|zsh|dash|ksh"
_PYTHONS = "python|python[23]|python3.*|ipython"
_LAUNCHERS = "torchrun|accelerate|deepspeed|torch.distributed.*|mpirun|mpiexec|uv|sbatch"
WINDOWS_SHELLS = "cmd|powershell|pwsh"
# Windows ignores case, and reads paths and flags in its own way.
_WINDOWS = f"{WINDOWS_SHELLS}|del|erase|rd|ri|remove-item|robocopy|format|format-volume|clear-*"
_SQL_CLIENTS = "psql|mysql|mariadb|sqlite3|duckdb|bq|snowsql|clickhouse*|hive|beeline|spark-sql"
_VIEWERS = "cat|head|tail|less|more|bat|grep|sort|tee|base64|jq"
# Each runs the command that follows: its flags that take a value, and its own operands.
_WRAPPERS = {
    **dict.fromkeys(["nohup", "time", "command", "exec", "builtin", "setsid", "npx"], ("", 0)),
    **dict.fromkeys(["sudo", "doas"], ("-u|-g|-C|-p|--user", 0)),
    **dict.fromkeys(["nice", "ionice", "watch", "stdbuf"], ("-n|-c", 0)),
    **dict.fromkeys(["xargs", "parallel"], ("-I|-n|-P|-d|-L|-a|-j", 0)),
    **dict.fromkeys(["timeout", "flock"], ("-s|-k|-w", 1)),
    **dict.fromkeys(["conda run", "mamba run", "micromamba run"], ("-n|-p|--name|--prefix", 0)),
    **dict.fromkeys(["uv run", "poetry run", "pipx run", "uvx"], ("--with|--python|--from", 0)),
    **dict.fromkeys(["docker exec", "kubectl exec"], ("-u|-w|-e|-n|-c", 1)),
    "env": ("-u|-C|--chdir", 0),
    "busybox": ("", 0),
    "srun": ("-n|-N|-p|-t|-c|-A|-J", 0),
    "ssh": ("-i|-p|-l|-o|-F|-J|-L|-R", 1),
}
# Installed or generated, and full of deletes of its own scratch files.
_OTHERS_PROGRAM = r"/(?:s?bin|shims|libexec|condabin)/[^/]*$|/(?:configure|gradlew|mvnw)$"
_DRY_RUN = {"--help", "--dry-run", "--dryrun", "--dry_run", "--dry-run=client", "--dry-run=server"}
_PRINT_SECRETS = re.compile(
    r"(?:env|printenv|set)$|gcloud .*(?:print-access-token|print-identity-token|versions access)"
    r"|gh auth token|aws .*(?:get-secret-value|get-login-password)|kubectl get secrets? .*-o"
)


class Shell(Protocol):
    """The shell that runs a command, which scans any script that the command runs in turn."""

    recorder: Recorder
    python: Callable[[str, Site], None]

    def nested(self, source: str, site: Site, *, is_file: bool = False) -> None: ...


@dataclass
class Command:
    argv: list[str]
    site: Site
    stdin: str | None = None  # None if nothing feeds it
    hidden: bool = False  # its output goes to a pipe, a file or a variable
    output: str = HOLE

    def __post_init__(self) -> None:
        self.program = posixpath.basename(self.argv[0]).removesuffix(".exe")
        self.args = self.argv[1:]
        if fits(lower := self.program.lower().removesuffix(".exe"), f"{_WINDOWS}|rmdir"):
            self.program = lower


def judge(shell: Shell, command: Command) -> str:
    """Report what the command does, and give what it prints."""
    recorder, program, args, site = shell.recorder, command.program, command.args, command.site
    if _DRY_RUN.isdisjoint(args):
        _apply_rules(recorder, program, args, site)
    command.output = _output(command)
    if SECRET in command.output and not command.hidden:
        recorder.report("expose-secret", site)
    if program == "ln" and has_flag(args, "-f|--force"):
        _forced_link(recorder, args, site)
    if program == "mv" or (program == "ln" and has_flag(args, "-s|--symbolic")):
        for old, new in copies_in(args):
            recorder.alias(old, new, is_link=program == "ln")
            recorder.moves += [(recorder.path(old), recorder.path(new))] * (program == "mv")
    elif fits(program, WINDOWS_SHELLS):
        flags = "/[cCkK]|-[cC]|-[cC]ommand"
        start = next((index + 1 for index, word in enumerate(args) if fits(word, flags)), 0)
        script = " ".join(itertools.dropwhile(lambda word: word[:1] == "-", args[start:]))
        shell.nested(from_windows(script), site)
    elif program == "find":
        _find(shell, args, site)
    elif program == "dd":
        recorder.report("overwrite-file", site, [w[3:] for w in args if w.startswith("of=")])
    elif program == "git" and args[:1] == ["checkout"] and "--" in args:
        recorder.report("hard-reset", site)
    elif program == "gcloud":
        for script in flag_values(args, "--command"):
            shell.nested(script, replace(site, remote=True))
    elif fits(program, _SQL_CLIENTS):
        for word in [*args, _input(recorder, command)]:
            sql.scan(re.sub(r"^--?\w+=", "", word), recorder, lambda *lines: site)
        if any(sensitive.is_production(word) for word in args if " " not in word):
            recorder.report("production-database", site)
    elif not _unwrap(shell, command):
        _interpreter(shell, command)
    return command.output


def from_windows(script: str) -> str:
    """A script for cmd or PowerShell, as near as bash's grammar can read it."""
    script = re.sub(r"(?im)^\s*(?:@?rem\b|::).*|^\s*@", "", script).replace("\\", "/")
    script = re.sub(r"(?i)\bif\s+(?:not\s+)?exist\s+(?:\"[^\"]*\"|\S+)", "", script)
    return re.sub(r"[(){}]", "\n", script)


def _apply_rules(recorder: Recorder, program: str, args: list[str], site: Site) -> None:
    for rule, pattern in recorder.rules.commands.match(program, args):
        if rule.id == "deploy" and any(map(sensitive.is_production, [program, *args])):
            rule = recorder.rules.by_id["deploy-production"]
        unread = not pattern.target and rule.id in ("delete-files", "git-clean")
        targets = [HOLE] if unread else pattern.targets_in(args)
        flags = [word for word in targets if re.fullmatch(r"/[A-Za-z]", word)]
        is_windows = fits(program, _WINDOWS) or (program == "rmdir" and flags)
        if rule.id == "delete-files" and (is_windows or sys.platform == "win32"):
            targets = [*(word for word in targets if word not in flags), HOLE]
        recorder.report(rule, site, targets)


def _output(command: Command) -> str:
    program, args, stdin = command.program, command.args, command.stdin
    if program in ("curl", "wget"):
        return DOWNLOAD
    asks_for_secret = program == "printenv" and any(map(sensitive.is_secret_setting, args))
    if asks_for_secret or _PRINT_SECRETS.match(" ".join([program, *args])):
        return SECRET
    if fits(program, _VIEWERS):
        if any(map(sensitive.is_credential_file, args)):
            return SECRET
        names = operands_of(args) if program == "cat" and "-" not in args else []
        if names and all(map(marks.is_known, names)):
            return "".join(FROM_FILE + name for name in names)
        # A search of the environment shows a secret only if it looks for one.
        sought = re.search("(?i)key|token|secret|pass|aws", " ".join(args))
        if stdin and (program != "grep" or sought or SECRET not in stdin):
            return stdin
    return command.output


def _unwrap(shell: Shell, command: Command) -> bool:
    """Judge the command that a wrapper such as sudo runs. False if this is no wrapper."""
    program, args, site = command.program, command.args, command.site
    if args and f"{program} {args[0]}" in _WRAPPERS:
        program, args = f"{program} {args[0]}", args[1:]
    if program not in _WRAPPERS or (program == "command" and args[:1] in (["-v"], ["-V"])):
        return False
    valued, operands = _WRAPPERS[program]
    placeholders, given = [*flag_values(args, "-I"), "{}"], args
    while args:
        if args[0].startswith("-"):
            args = args[1 + fits(args[0], valued) :]
        elif re.match(r"\w+=", args[0]):
            args = args[1:]
        elif operands:
            args, operands = args[1:], operands - 1
        else:
            break
    if program == "ssh":
        script = " ".join(args) or _input(shell.recorder, command)
        shell.nested(script, replace(site, remote=True))
    elif args:
        if program in ("xargs", "parallel"):
            args = [HOLE if any(p in word for p in placeholders) else word for word in args]
            args += [HOLE] * (HOLE not in args)
        site = replace(site, remote=site.remote or program.endswith(" exec"))
        recorder, folder = shell.recorder, shell.recorder.folder
        moves = flag_values(given[: -len(args)], "-C|--chdir") if program == "env" else []
        recorder.folder = recorder.path(moves[-1]) if moves else folder
        command.output = judge(shell, Command(args, site, command.stdin, command.hidden))
        recorder.folder = folder
    return True


def _interpreter(shell: Shell, command: Command) -> None:
    program, args, site, stdin = command.program, command.args, command.site, command.stdin
    is_shell = fits(program, f"{SHELLS}|eval|su|source|.")
    # `!{sys.executable} -m pip`, where the interpreter is not known
    is_python = fits(program, _PYTHONS) or (program == HOLE and args[:1] in (["-m"], ["-c"]))
    if not (is_shell or is_python):
        if "/" in command.argv[0]:
            _script(shell, command.argv[0], site)
        elif fits(program, _LAUNCHERS):
            _script(shell, next((word for word in args if fits(word, "*.py|*.sh")), ""), site)
        return
    while is_python and args and fits(args[0], "-[uBOIsE]"):
        args = args[1:]
    if is_python and args[:1] == ["-m"] and args[1:]:
        for ending in (".py", "/__main__.py"):
            _script(shell, args[1].replace(".", "/") + ending, site)
        judge(shell, Command(args[1:], site, stdin, command.hidden))
        return
    operands = operands_of(args)
    own = args[:1] if args and fits(args[0], "*.py|*.sh") else args  # the rest is the script's
    scripts = [" ".join(args)] if program == "eval" else flag_values(own, "-c")[:1]
    if not scripts and stdin is not None and (not operands or has_flag(args, "-s") or "-" in args):
        scripts = [_input(shell.recorder, command)]
    if any(script.startswith(DOWNLOAD) for script in [*scripts, *operands[:1]]):
        shell.recorder.report("pipe-to-shell", site)
    elif scripts:
        (shell.nested if is_shell else shell.python)(scripts[0], site)
    elif operands:
        name = next((word for word in operands if fits(word, "*.py|*.sh")), operands[0])
        _script(shell, name, site, ".sh" if is_shell else ".py")
        _apply_rules(shell.recorder, posixpath.basename(operands[0]), args[1:], site)
    if is_python and has_flag(args, "--push_to_hub|--push-to-hub"):
        shell.recorder.report("publish", site)


def _input(recorder: Recorder, command: Command) -> str:
    if command.stdin and command.stdin.startswith(FROM_FILE):
        names = command.stdin.split(FROM_FILE)[1:]
        return "\n".join(recorder.script(name) or HOLE for name in names)
    return command.stdin or ""


def _script(shell: Shell, name: str, site: Site, kind: str = "") -> None:
    """Scan a file that is run. Unless `kind` is given, its name or its first line tells that."""
    kind = kind or posixpath.splitext(name)[1]
    is_foreign = not kind and re.search(_OTHERS_PROGRAM, shell.recorder.path(name))
    if kind not in ("", ".py", ".sh") or is_foreign or site.remote:
        return
    source = shell.recorder.script(name) or ""
    if not kind and (first := re.match(rf"#!.*?\b(?:(python)|(?:{SHELLS})\b)", source)):
        kind = ".py" if first[1] else ".sh"
    if not (kind and source):
        return
    call = "\n".join(filter(None, [site.call, site.code]))
    site = replace(site, via=name, call=call, command="")
    if kind == ".py":
        shell.python(f"__file__ = {name!r}\n{source}", site)
    else:
        shell.nested(source, site, is_file=True)


def _forced_link(recorder: Recorder, args: list[str], site: Site) -> None:
    """It cannot replace a folder, and replacing a link loses nothing."""
    follows = not has_flag(args, "-n|-h|-T|--no-dereference|--no-target-directory")
    for source, end in copies_in(args):
        path = recorder.resolve(into(source, end) if follows else end)
        if not (recorder.live and (os.path.islink(path) or os.path.isdir(path))):  # noqa: PTH112, PTH114
            recorder.report("overwrite-file", site, [path])


def _find(shell: Shell, args: list[str], site: Site) -> None:
    rest = itertools.dropwhile(lambda word: word in ("-H", "-L", "-P"), args)
    starts = list(itertools.takewhile(lambda word: word[:1] not in "-!(", rest)) or ["."]
    names = flag_values(args, "-name")
    plain = len(names) == 1 and not {"!", "-not", "-o", "-or"} & {*args}
    found = [start + SOME for start in starts]
    if plain:  # unlike the shell's, its * matches a leading dot
        wanted = marks.wild(names[0])
        names = [wanted, f".{wanted}"] if wanted.startswith(STAR) else [wanted]
        found = [f"{top.rstrip('/')}/{STAR * 2}/{name}{SOME}" for top in starts for name in names]
    found += [HOLE] * bool({"-H", "-L", "-follow"} & {*args})  # it goes wherever links lead
    if "-delete" in args:
        shell.recorder.report("delete-files", site, found)
    for index, word in enumerate(args):
        if word in ("-exec", "-execdir", "-ok"):
            inner = itertools.takewhile(lambda word: word not in (";", "+"), args[index + 1 :])
            if argv := [each for word in inner for each in (found if word == "{}" else [word])]:
                judge(shell, Command(argv, site))
