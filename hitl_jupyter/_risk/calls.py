"""Judges a call to something that the notebook did not define."""

from __future__ import annotations

import ast
import functools
import re
import shlex
from dataclasses import replace
from typing import TYPE_CHECKING

from . import live, marks, pure, sensitive, sql
from .marks import HOLE, PERSONAL, SECRET
from .model import Site
from .patterns import fits, into
from .recorder import Recorder
from .shell import Shell
from .values import (
    Call,
    Function,
    Items,
    Object,
    Ref,
    Table,
    Text,
    Value,
    all_texts,
    name_of,
    text,
    texts,
)

if TYPE_CHECKING:
    from .python import Walker

# What a call does with its arguments, by the end of its name.
_ROLES = {
    "shell": r"^(?:os\.(?:system|popen|exec[lv]p?e?)|subprocess\.(?:run|call|check_call|Popen"
    r"|check_output|getoutput|getstatusoutput)|asyncio\.create_subprocess_\w+"
    r"|pexpect\.(?:run|spawn)|invoke\.run|pip\.main)",
    "remote": r"\.exec_command|^fabric.*\.(?:run|sudo)",
    "python": r"^(?:exec|eval)",
    "sql": r"(?:^|\.)(?:\w*(?:sql|query|execute|statement)\w*|exec|run|command|raw|read_gbq|fetch)",
    "show": r"^(?:print|(?:\w+\.)*(?:display|pprint|pp))|^(?:sys\.std\w+|open\(\))\.write"
    r"|(?i:log)[\w()]*\.(?:debug|info|warning|error|critical|log)|^(?:json|yaml)\.dump"
    r"|\.write_text",
    "export": r"\.to_(?:csv|json|excel|parquet|pickle|clipboard|html|gbq|sql)",
    "open": r"^(?:io\.)?open",
    "connect": r"(?:^|\.)(?:connect|create_engine|create_async_engine|MongoClient|Redis|from_url)",
    "chdir": r"^os\.chdir",
    "map": r"(?:^|\.)(?:\w*map|imap_unordered|map_async|apply|foreach)",
    "submit": r"\.(?:submit|to_thread|register|run_in_executor|Thread|Process|Timer|apply_async)",
    "inert": r"^(?:help|type|isinstance|callable|functools\.\w+|inspect\.\w+)"
    r"|\.(?:compile|on_click|observe)|(?:^|\.)delayed",
}
_KEEP_ROWS = re.compile(r"\.(?:head|tail|sample|copy|dropna|unique|tolist|to_dict|to_string)$")
_COPIES = ("shutil.copy", "shutil.copy2", "shutil.move")
_NO_FILE = re.compile(r"BytesIO|StringIO|open\(\)|ExcelWriter|^sys\.std")


@functools.lru_cache(maxsize=4096)
def _roles(name: str) -> tuple[str, ...]:
    return tuple(role for role, pattern in _ROLES.items() if re.search(f"(?:{pattern})$", name))


def judge(walker: Walker, name: str, call: Call, node: ast.AST) -> Value:
    """Report what the call does, and give what it returns."""
    recorder, roles = walker.recorder, _roles(name)
    _apply_rules(walker, name, call, node)
    for role in roles:
        _play(walker, role, name, call, node)
    if not {"inert", "show"}.intersection(roles):
        _callbacks(walker, roles, call, node)
    if texts(call.keywords.get("push_to_hub")) == ("True",):
        recorder.report("publish", walker.site_of(node))
    if (result := pure.result(name, call, recorder)) is not None:
        return result
    if "open" in roles and _opens_credentials(call):
        return Ref(f"open(){SECRET}")
    if name.startswith(f"open(){SECRET}.read") or name.endswith("dotenv_values"):
        return text(SECRET)
    if name.endswith(".mode") and call.args:
        return Ref(f"{name}({texts(call.args[0])[0] if texts(call.args[0]) else ''})")
    if name.endswith((".option", ".options", ".format", ".partitionBy")) and call.receiver:
        return Ref(name_of(call.receiver))  # Spark's writer keeps its mode
    if name == "os.environ.copy":
        return Ref("os.environ")
    personal = name_of(call.receiver or call).endswith(PERSONAL) and _KEEP_ROWS.search(name)
    return Ref(f"{name.replace(PERSONAL, '')}(){PERSONAL * bool(personal)}")


def shown(walker: Walker, value: Value, node: ast.AST) -> None:
    """The value is printed, or leaves the process."""
    whole = name_of(value) in ("os.environ", "os.environ.items()", "os.environ.values()")
    if whole or any(SECRET in one for one in all_texts(value)):
        walker.recorder.report("expose-secret", walker.site_of(node))
    elif name_of(value).endswith(PERSONAL):
        walker.recorder.report("expose-personal-data", walker.site_of(node))


def run_shell(walker: Walker, script: str, site: Site, *, captured: bool = False) -> None:
    site = replace(site, command=script)
    Shell(walker.recorder, walker.source).script(script, lambda *lines: site, captured=captured)


def _apply_rules(walker: Walker, name: str, call: Call, node: ast.AST) -> None:
    recorder = walker.recorder
    for index in recorder.rules.calls:
        for rule, pattern in index.find(name):
            if not pattern.holds(call):
                continue
            target = pattern.target_in(call)
            writes = rule.id == "overwrite-file"
            if not rule.risk or (writes and not _is_file(target)):
                break
            if rule.id == "deploy" and _names_production(call):
                rule = recorder.rules["deploy-production"]
            paths = all_texts(target) if pattern.target or rule.id == "delete-files" else []
            if name in _COPIES and len(source := texts(call.argument("0,src"))) == 1:
                paths = [into(source[0], path) for path in paths]
            elif fits(name, "numpy.save|numpy.savez*"):
                suffix = ".npy" if name.endswith("save") else ".npz"
                paths = [path.rstrip(marks.SOME).removesuffix(suffix) + suffix for path in paths]
            elif name.endswith(".savefig"):
                paths = [p if "." in p.rpartition("/")[2] else f"{p}.png" for p in paths]
            if paths or not writes:
                recorder.report(rule, walker.site_of(node), paths)
            break


def _is_file(target: Value | None) -> bool:
    if isinstance(target, Text):
        return target.kind != "number"
    return target is not None and not _NO_FILE.search(name_of(target))


def _names_production(call: Call) -> bool:
    words = (one for value in call.values for one in all_texts(value))
    return any(map(sensitive.is_production, words))


def _opens_credentials(call: Call) -> bool:
    reads = all(mode[:1] not in "wax" for mode in texts(call.argument("1,mode")))
    return reads and any(map(sensitive.is_credential_file, texts(call.argument("0,file"))))


def _play(walker: Walker, role: str, name: str, call: Call, node: ast.AST) -> None:
    recorder = walker.recorder
    match role:
        case "shell" | "remote":
            _process(walker, name, call, replace(walker.site_of(node), remote=role == "remote"))
        case "python":
            for source in filter(marks.is_known, texts(call.argument("0"))):
                walker.source(source, walker.site_of(node))
        case "sql":
            for source in (one for value in call.values for one in all_texts(value)):
                sql.scan(source, recorder, lambda *lines: walker.site_of(node))
        case "show":
            for value in call.args:
                shown(walker, value, node)
        case "export" if call.receiver is not None:
            shown(walker, call.receiver, node)
        case "open" if _opens_credentials(call):
            recorder.report("load-credentials", walker.site_of(node))
        case "connect" if _names_production(call):
            recorder.report("production-database", walker.site_of(node))
        case "chdir":
            change_folder(recorder, call)


def change_folder(recorder: Recorder, call: Call) -> None:
    folder = texts(call.argument("0,path"))
    recorder.folder = recorder.path(folder[0]) if len(folder) == 1 else HOLE


def _process(walker: Walker, name: str, call: Call, site: Site) -> None:
    recorder, given = walker.recorder, call.argument("0,args,cmd,command")
    if name.endswith("_exec") or name.startswith("os.execl"):
        given = Items(call.args[name.startswith("os.") :])
    elif name.startswith("os.execv"):
        given = call.argument("1")
    scripts = list(texts(given))
    if isinstance(given, Items):
        words = [" ".join(map(_quoted, texts(item))) for item in given.items]
        scripts = [" ".join(["pip"] * (name == "pip.main") + words)]
        if texts(call.keywords.get("shell")) == ("True",) and given.items:
            scripts = list(texts(given.items[0]))
    folder, environment = recorder.folder, recorder.environment
    if (given := call.keywords.get("env")) not in (None, Ref("os.environ")):
        pairs = given.pairs if isinstance(given, Table) else ()
        known = {key: texts(item)[0] for key, item in pairs if len(texts(item)) == 1}
        # Whatever else it holds was not read, so no variable is known to be unset.
        recorder.environment = {marks.STAR: HOLE, **known}
    if "cwd" in call.keywords:
        place = texts(call.keywords["cwd"])
        recorder.folder = recorder.path(place[0]) if len(place) == 1 else HOLE
    captured = (
        "output" in name or "popen" in name or {"capture_output", "stdout"} & {*call.keywords}
    )
    for script in scripts:
        run_shell(walker, script, site, captured=bool(captured))
    recorder.folder, recorder.environment = folder, environment


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"[\w@%+=:,./\ue000-\ue007-]+", word) else shlex.quote(word)


def _callbacks(walker: Walker, roles: tuple[str, ...], call: Call, node: ast.AST) -> None:
    """A function that is handed over will be called."""
    kinds = (Function, Call, Ref) if "map" in roles or "submit" in roles else (Function, Call)
    values = call.values
    hooks = call.keywords.get("callbacks")
    for hook in hooks.items if isinstance(hooks, Items) else ():
        names = [*live.methods_of(hook), *hook.attributes] if isinstance(hook, Object) else []
        for name in dict.fromkeys(name for name in names if name.startswith("on_")):
            walker.invoke(Call(walker.attribute(hook, name)), node)
    for index, value in enumerate(values):
        if not isinstance(value, kinds):
            continue
        args = call.args[index + 1 :] if "submit" in roles else ()
        if "map" in roles:
            args = tuple(map(pure.element, call.args[index + 1 :]))
        elif isinstance(packed := call.keywords.get("args"), Items):
            args = packed.items
        walker.invoke(Call(value, args), node)
