"""Judges a call to something that the notebook did not define."""

import ast
import functools
import re
import shlex
from dataclasses import replace

from . import live, marks, pure, sensitive, sql
from .alternatives import element
from .evaluate import Evaluator
from .marks import HOLE, PERSONAL, SECRET
from .model import ABOUT_FILES, Site
from .patterns import fits, into
from .shell import Shell
from .values import UNKNOWN, Call, Function, Items, Object, Ref, Text, Value, name_of, text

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
    "move": r"^(?:os\.(?:renames?|replace)|shutil\.move|pathlib\..*\.(?:rename|replace))",
    "map": r"(?:^|\.)(?:\w*map|imap_unordered|map_async|apply|foreach)",
    "submit": r"\.(?:submit|to_thread|register|run_in_executor|Thread|Process|Timer|apply_async)",
    "inert": r"^(?:help|type|isinstance|callable|functools\.\w+|inspect\.\w+)"
    r"|\.(?:compile|on_click|observe)|(?:^|\.)delayed",
}
_KEEP_ROWS = re.compile(r"\.(?:head|tail|sample|copy|dropna|unique|tolist|to_dict|to_string)$")
_COPIES = ("shutil.copy", "shutil.copy2", "shutil.move")
_AUDITED = re.compile(r"(?:^|\.)(?:remove|removedirs|unlink|rmdir|rmtree|rename|replace|move)$")
_OTHER_STORAGE = re.compile(r"(?i)gfile|cloud|upath|epath|s3|gcs|ftp|smb|fs\b|filesystem")
_CALL_HERE = "map|filter|sorted|threading.Thread|asyncio.to_thread"
_MAKES_FOLDERS = re.compile(r"mkdir|makedirs|copytree|extract|unpack|clone|download|save")
_NO_FILE = re.compile(r"BytesIO|StringIO|open\(\)|ExcelWriter|^sys\.std")


@functools.lru_cache(maxsize=4096)
def _roles(name: str) -> tuple[str, ...]:
    return tuple(role for role, pattern in _ROLES.items() if re.search(f"(?:{pattern})$", name))


def judge(evaluator: Evaluator, name: str, call: Call, node: ast.AST) -> Value:
    """Report what the call does, and give what it returns."""
    roles = _roles(name)
    evaluator.recorder.makes_folders |= bool(_MAKES_FOLDERS.search(name))
    _apply_rules(evaluator, name, call, node)
    for role in roles:
        _apply_role(evaluator, role, name, call, node)
    if not {"inert", "show"}.intersection(roles):
        _callbacks(evaluator, roles, call, node)
    if call.argument("push_to_hub").only == "True":
        evaluator.report("publish", node)
    if (result := pure.result(name, call, evaluator.recorder)) is not None:
        return result
    if "open" in roles and _opens_credentials(call):
        return Ref(f"open(){SECRET}")
    if name.startswith(f"open(){SECRET}.read") or name.endswith("dotenv_values"):
        return text(SECRET)
    if name.endswith(".mode") and call.args:
        return Ref(f"{name}({call.args[0].options[0]})")
    if name.endswith((".option", ".options", ".format", ".partitionBy")) and call.receiver:
        return Ref(name_of(call.receiver))  # Spark's writer keeps its mode
    if name == "os.environ.copy":
        return Ref("os.environ")
    personal = name_of(call.receiver or call).endswith(PERSONAL) and _KEEP_ROWS.search(name)
    return Ref(f"{name.replace(PERSONAL, '')}(){PERSONAL * bool(personal)}")


def shown(evaluator: Evaluator, value: Value, node: ast.AST) -> None:
    """Report a secret or personal data in a value that is printed or exported."""
    whole = name_of(value) in ("os.environ", "os.environ.items()", "os.environ.values()")
    if whole or any(SECRET in one for one in value.all_texts):
        evaluator.report("expose-secret", node)
    elif name_of(value).endswith(PERSONAL):
        evaluator.report("expose-personal-data", node)


def run_shell(evaluator: Evaluator, script: str, site: Site, *, captured: bool = False) -> None:
    site = replace(site, command=script)
    shell = Shell(evaluator.recorder, evaluator.source)
    shell.script(script, lambda *lines: site, captured=captured)


def _apply_rules(evaluator: Evaluator, name: str, call: Call, node: ast.AST) -> None:
    for rule, pattern in evaluator.recorder.rules.calls.match(name, call):
        target = pattern.target_in(call)
        paths = (target or UNKNOWN).all_texts if pattern.target or rule.id == "delete-files" else []
        if rule.id == "overwrite-file" and not (paths and _is_file(target)):
            continue
        if name in _COPIES and len(source := call.argument("0,src").options) == 1:
            paths = [into(source[0], path) for path in paths]
        elif fits(name, "numpy.save|numpy.savez*"):
            suffix = ".npy" if name.endswith("save") else ".npz"
            paths = [path.rstrip(marks.SOME).removesuffix(suffix) + suffix for path in paths]
        elif name.endswith(".savefig"):
            paths = [p if "." in p.rpartition("/")[2] else f"{p}.png" for p in paths]
        site = evaluator.site_of(node)
        if rule.id in ABOUT_FILES and _AUDITED.search(name) and not _OTHER_STORAGE.search(name):
            site = evaluator.audited(site)
        to_production = rule.id == "deploy" and _names_production(call)
        evaluator.recorder.report("deploy-production" if to_production else rule, site, paths)


def _is_file(target: Value | None) -> bool:
    if isinstance(target, Text):
        return target.kind != "number"
    return target is not None and not _NO_FILE.search(name_of(target))


def _names_production(call: Call) -> bool:
    return any(map(sensitive.is_production, Items(call.values).all_texts))


def _opens_credentials(call: Call) -> bool:
    reads = all(mode[:1] not in "wax" for mode in call.argument("1,mode").options)
    return reads and any(map(sensitive.is_credential_file, call.argument("0,file").options))


def _apply_role(evaluator: Evaluator, role: str, name: str, call: Call, node: ast.AST) -> None:
    recorder = evaluator.recorder
    match role:
        case "shell" | "remote":
            site = replace(evaluator.site_of(node), remote=role == "remote")
            is_child = fits(name, "os.system|os.popen|subprocess.*|asyncio.*|pexpect.*")
            _process(evaluator, name, call, evaluator.audited(site) if is_child else site)
        case "python":
            for source in filter(marks.is_known, call.argument("0").options):
                evaluator.source(source, evaluator.site_of(node))
        case "sql":
            for source in Items(call.values).all_texts:
                sql.scan(source, recorder, lambda *lines: evaluator.site_of(node))
        case "show":
            for value in call.args:
                shown(evaluator, value, node)
        case "export" if call.receiver is not None:
            shown(evaluator, call.receiver, node)
        case "open" if _opens_credentials(call):
            evaluator.report("load-credentials", node)
        case "connect" if _names_production(call):
            evaluator.report("production-database", node)
        case "move":
            owner = call.receiver if name.startswith("pathlib") else None
            old = owner or call.argument("0,src,old")
            recorder.alias(old.only, call.argument("0,target" if owner else "1,dst,new").only)
        case "chdir":
            recorder.folder = recorder.path(call.argument("0,path").only)


def _process(evaluator: Evaluator, name: str, call: Call, site: Site) -> None:
    recorder, given = evaluator.recorder, call.argument("0,args,cmd,command")
    if name.endswith("_exec") or name.startswith("os.execl"):
        given = Items(call.args[name.startswith("os.") :])
    elif name.startswith("os.execv"):
        given = call.argument("1")
    scripts = list(given.options)
    if isinstance(given, Items):
        words = [" ".join(map(quoted, item.options)) for item in given.items]
        scripts = [" ".join(["pip"] * (name == "pip.main") + words)]
        if call.argument("shell").only == "True" and given.items:
            scripts = list(given.items[0].options)
    folder, environment = recorder.folder, recorder.environment
    if (env := call.find("env")) and env != Ref("os.environ"):
        recorder.environment = {marks.STAR: HOLE}  # no variable is known
    if "cwd" in call.keywords:
        recorder.folder = recorder.path(call.keywords["cwd"].only)
    captured = "output" in name or "popen" in name or call.find("capture_output,stdout") is not None
    for script in scripts:
        run_shell(evaluator, script, site, captured=captured)
    recorder.folder, recorder.environment = folder, environment


def quoted(word: str) -> str:
    return word if re.fullmatch(r"[\w@%+=:,./\ue000-\ue007-]+", word) else shlex.quote(word)


def _callbacks(evaluator: Evaluator, roles: tuple[str, ...], call: Call, node: ast.AST) -> None:
    """Assume that a function passed as an argument gets called."""
    kinds = (Function, Call, Ref) if "map" in roles or "submit" in roles else (Function, Call)
    hooks = call.keywords.get("callbacks")
    for hook in hooks.items if isinstance(hooks, Items) else ():
        names = [*live.methods_of(hook), *hook.attributes] if isinstance(hook, Object) else []
        for name in dict.fromkeys(name for name in names if name.startswith("on_")):
            evaluator.invoke(Call(evaluator.attribute(hook, name)), node)
    for index, value in enumerate(call.values):
        if not isinstance(value, kinds):
            continue
        args = call.args[index + 1 :] if "submit" in roles else ()
        if "map" in roles:
            args = tuple(map(element, call.args[index + 1 :]))
        elif isinstance(packed := call.keywords.get("args"), Items):
            args = packed.items
        with evaluator.handed_over(not fits(name_of(call.callee), _CALL_HERE)):
            evaluator.invoke(Call(value, args), node)
