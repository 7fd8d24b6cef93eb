"""Judges one command, and follows it into any that it runs in turn."""

from __future__ import annotations

import itertools
import posixpath
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from . import marks, sensitive, sql
from .marks import HOLE, SECRET, SOME, STAR
from .model import Site
from .patterns import fits, flag_values, has_flag, operands_of

if TYPE_CHECKING:
    from .shell import Shell

DOWNLOAD = HOLE + "\ue020"  # the output of curl or wget
SHELLS = "sh|bash|zsh|dash|ksh"
_PYTHONS = "python|python[23]|python3.*|ipython"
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
    "env": ("-u", 0),
    "busybox": ("", 0),
    "srun": ("-n|-N|-p|-t|-c|-A|-J", 0),
    "ssh": ("-i|-p|-l|-o|-F|-J|-L|-R", 1),
}
_PRINT_SECRETS = re.compile(
    r"(?:env|printenv|set)$|gcloud .*(?:print-access-token|print-identity-token|versions access)"
    r"|gh auth token|aws .*(?:get-secret-value|get-login-password)|kubectl get secrets? .*-o"
)


@dataclass
class Command:
    argv: list[str]
    given: Command | None = None  # what feeds its input
    hidden: bool = False  # its output goes to a pipe, a file or a variable
    output: str = HOLE


def judge(shell: Shell, command: Command, site: Site) -> None:
    program, args = posixpath.basename(command.argv[0]).removesuffix(".exe"), command.argv[1:]
    rehearsal = {"--help", "--dry-run", "--dryrun", "--dry_run", "--dry-run=client"} & {*args}
    if not (rehearsal or "--dry-run=server" in args):
        _apply_rules(shell, program, args, site)
    _watch_output(shell, command, program, site)
    if program == "find":
        _find(shell, args, site)
    elif program == "dd":
        outputs = [word[3:] for word in args if word.startswith("of=")]
        shell.recorder.report("overwrite-file", site, outputs)
    elif program == "git" and args[:1] == ["checkout"] and "--" in args:
        shell.recorder.report("hard-reset", site)
    elif fits(program, _SQL_CLIENTS):
        _database(shell, command, site)
    elif not _unwrap(shell, command, program, site):
        _interpreter(shell, command, program, site)


def _apply_rules(shell: Shell, program: str, args: list[str], site: Site) -> None:
    for index in shell.recorder.rules.commands:
        rule, pattern = next(
            ((r, p) for r, p in index.find(program) if p.holds(args)), (None, None)
        )
        if rule is None or pattern is None or not rule.risk:
            continue
        if rule.id == "deploy" and any(map(sensitive.is_production, [program, *args])):
            rule = shell.recorder.rules["deploy-production"]
        unread = not pattern.target and rule.id in ("delete-files", "git-clean")
        shell.recorder.report(rule, site, [HOLE] if unread else pattern.targets_in(args))


def _watch_output(shell: Shell, command: Command, program: str, site: Site) -> None:
    args, given = command.argv[1:], command.given.output if command.given else ""
    if program in ("curl", "wget"):
        command.output = DOWNLOAD
    elif _PRINT_SECRETS.match(" ".join([program, *args])) or (
        program == "printenv" and any(map(sensitive.is_secret_setting, args))
    ):
        command.output = SECRET
    elif fits(program, _VIEWERS):
        # A search of the environment shows a secret only if it looks for one.
        sought = re.search("(?i)key|token|secret|pass|aws", " ".join(args))
        if any(map(sensitive.is_credential_file, args)):
            command.output = SECRET
        elif given and (program != "grep" or sought or SECRET not in given):
            command.output = given
    if SECRET in command.output and not command.hidden:
        shell.recorder.report("expose-secret", site)


def _unwrap(shell: Shell, command: Command, program: str, site: Site) -> bool:
    args = command.argv[1:]
    if args and f"{program} {args[0]}" in _WRAPPERS:
        program, args = f"{program} {args[0]}", args[1:]
    if program not in _WRAPPERS or (program == "command" and args[:1] in (["-v"], ["-V"])):
        return False
    valued, operands = _WRAPPERS[program]
    placeholders = [*flag_values(args, "-I"), "{}"]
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
        script = " ".join(args) or (command.given.output if command.given else "")
        shell.nested(script, replace(site, remote=True))
    elif args:
        if program in ("xargs", "parallel"):
            args = [HOLE if any(p in word for p in placeholders) else word for word in args]
            args += [HOLE] * (HOLE not in args)
        site = replace(site, remote=site.remote or program.endswith(" exec"))
        inner = Command(args, command.given, command.hidden)
        judge(shell, inner, site)
        command.output = inner.output
    return True


def _interpreter(shell: Shell, command: Command, program: str, site: Site) -> None:
    args = command.argv[1:]
    is_shell = fits(program, f"{SHELLS}|eval|su|source|.")
    # `!{sys.executable} -m pip`, where the interpreter is not known
    is_python = fits(program, _PYTHONS) or (program == HOLE and args[:1] in (["-m"], ["-c"]))
    if program == "gcloud":
        for script in flag_values(args, "--command"):
            shell.nested(script, replace(site, remote=True))
    if not (is_shell or is_python):
        return
    if is_python and args[:1] == ["-m"] and args[1:]:
        judge(shell, Command(args[1:], command.given, command.hidden), site)
        return
    operands = operands_of(args)
    scripts = [" ".join(args)] if program == "eval" else flag_values(args, "-c")[:1]
    if not scripts and command.given and (not operands or has_flag(args, "-s") or "-" in args):
        scripts = [command.given.output]
    if any(script.startswith(DOWNLOAD) for script in [*scripts, *operands[:1]]):
        shell.recorder.report("pipe-to-shell", site)
    elif scripts:
        (shell.nested if is_shell else shell.python)(scripts[0], site)
    elif operands:  # a script, known only by its name
        _apply_rules(shell, posixpath.basename(operands[0]), args[1:], site)
    if is_python and has_flag(args, "--push_to_hub|--push-to-hub"):
        shell.recorder.report("publish", site)


def _database(shell: Shell, command: Command, site: Site) -> None:
    args = command.argv[1:]
    for word in [*args, command.given.output if command.given else ""]:
        sql.scan(re.sub(r"^--?\w+=", "", word), shell.recorder, lambda first, last: site)
    if any(sensitive.is_production(word) for word in args if " " not in word):
        shell.recorder.report("production-database", site)


def _find(shell: Shell, args: list[str], site: Site) -> None:
    starts = list(itertools.takewhile(lambda word: word[:1] not in "-!(", args)) or ["."]
    names = flag_values(args, "-name")
    plain = len(names) == 1 and not {"!", "-not", "-o", "-or"} & {*args}
    below = f"/{STAR * 2}/{marks.wild(names[0])}" if plain else ""
    found = [f"{start.rstrip('/') if below else start}{below}{SOME}" for start in starts]
    if "-delete" in args:
        shell.recorder.report("delete-files", site, found)
    for index, word in enumerate(args):
        if word in ("-exec", "-execdir", "-ok"):
            inner = itertools.takewhile(lambda word: word not in (";", "+"), args[index + 1 :])
            if argv := [each for word in inner for each in (found if word == "{}" else [word])]:
                judge(shell, Command(argv), site)
