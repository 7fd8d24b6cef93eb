"""How this process was started."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import shlex
import socket
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._core.redaction import MARK, Redactor, is_secret_name, secrets_in

if TYPE_CHECKING:
    from .._core.model import Origin

# `hitl run` sets it for its program: the name of its own record, a slash, and its run's id.
WRAPPER = "HITL_WATCHED_BY"
_RUNNERS = {"papermill", "jupyter-execute", "execute", "jupyter-nbconvert", "nbconvert"}
_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish"}
_SCRIPTS = {".py", ".ipynb", ".sh", ".R", ".jl"}
Process = tuple[list[str], Path]  # its arguments, and its working folder


def notebook_path(shell: Any) -> Path | None:
    namespace = shell.user_ns if shell else {}
    by_runner = map(namespace.get, ("PAPERMILL_INPUT_PATH", "__vsc_ipynb_file__"))
    for name in (*by_runner, os.environ.get("JPY_SESSION_NAME")):
        # The variable is inherited, so `!hitl log` in a cell finds the notebook's log too.
        if isinstance(name, str) and name.endswith(".ipynb") and Path(name).is_file():
            return Path(name).absolute()
    return None


def origin(shell: Any, notebook: Path | None, root: Path, is_command: bool) -> Origin:
    """With `is_command`, this is `hitl …`, whose arguments may hold a question's context."""
    from .._core.model import Origin

    words, script = [], ""
    if shell is not None:
        path = _run_by(next(_ancestors(), ([], Path()))) or notebook_path(shell) or notebook
        words = ["papermill", path.name, f"{path.stem}-replayed.ipynb"] if path else []
    elif is_command:
        path, script = _caller()
    elif sys.argv[:1] in (["-c"], ["-"], [""], []):  # the code is not the log's to keep
        digest = hashlib.sha256(os.fsencode(shlex.join(sys.orig_argv[1:]))).hexdigest()
        path, script = None, f"-c {digest[:12]}" if sys.argv[:1] == ["-c"] else ""
    else:
        path = Path(getattr(sys.modules.get("__main__"), "__file__", None) or sys.argv[0])
        words = ["python", *_without_secrets(sys.orig_argv[1:])]
    if path is not None:
        script = str(path.resolve())
        with contextlib.suppress(ValueError):  # it is on another drive
            script = os.path.relpath(script, root.resolve().parent)  # so that the project may move
    name = path.name if path and path.name != "__main__.py" else ""
    redact = Redactor()
    host, command = socket.gethostname(), shlex.join(words)
    return Origin(host, redact(name), command=command, script=redact(script))


def origin_of(program: list[str]) -> Origin:
    """Named after the script or module that it runs, if it is an interpreter or a launcher."""
    from .._core.model import Origin

    words = itertools.takewhile(lambda word: word != "-c", program)  # what follows is code
    scripts = [Path(word).name for word in words if Path(word).suffix in _SCRIPTS]
    modules = [f"{word}.py" for flag, word in itertools.pairwise(program) if flag == "-m"]
    name = next(iter([*scripts, *modules]), Path(program[0]).name)
    command = shlex.join(_without_secrets(program))
    return Origin(socket.gethostname(), Redactor()(name), command=command)


def commit(folder: Path, when: Callable[[], float]) -> str:
    """The git commit that was checked out there at that time, or nothing."""
    from .._util import files, programs

    if not any(files.exists(each / ".git") for each in (folder, *folder.parents)):
        return ""
    with contextlib.suppress(OSError):
        for name in (f"HEAD@{{@{int(when())}}}", "HEAD"):  # the first needs the reflog
            found = programs.run(
                ["git", "rev-parse", "--verify", "-q", name], 1, whole=True, cwd=folder
            )
            if found.status == 0:
                return found.output.strip()
    return ""


def _ancestors() -> Iterator[Process]:
    import psutil

    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            yield parent.cmdline(), Path(parent.cwd())


def _run_by(parent: Process) -> Path | None:
    """papermill and nbclient do not tell the kernel which notebook they run."""
    words, folder = parent
    runners = _RUNNERS & {Path(word).stem for word in words[:4]}
    # Not the value of a flag, as in papermill's `-p NAME VALUE`.
    given = [
        folder / word
        for before, last, word in zip(["", "", *words], ["", *words], words, strict=False)
        if word.endswith(".ipynb") and before not in ("-p", "-r") and last != "--output"
    ]
    given = [path for path in given if path.is_file()]
    # papermill's second is its output. The others run each in turn, and we cannot tell which.
    return given[0] if runners and given and ("papermill" in runners or len(given) == 1) else None


def _caller() -> tuple[Path | None, str]:
    """The script or notebook that ran the `hitl` command, or else a name for what did."""
    from .._util import files

    ancestors = _ancestors()
    for words, folder in ancestors:  # past any `timeout`, `srun` or `sh -c`
        program = Path(words[0]).name.lstrip("-") if words else ""
        if any("ipykernel" in word for word in words[:4]):
            return _run_by(next(ancestors, ([], folder))) or notebook_path(None), ""
        is_interpreter = program in _SHELLS or program.startswith("python")
        if is_interpreter and not {"-c", "-m"} & set(words[:3]):
            if script := next((w for w in words[1:] if files.exists(folder / w)), None):
                return folder / script, ""
            if program in _SHELLS:  # someone typed it
                break
    return None, "hitl"


def _without_secrets(arguments: list[str]) -> list[str]:
    redact, kept, hide = Redactor(secrets_in(os.environ)), [], False
    for word in arguments:
        name, equals, _ = word.partition("=")
        secret = is_secret_name(name) and bool(equals or name.startswith("-"))
        kept.append(MARK if hide else f"{name}={MARK}" if secret and equals else redact(word))
        hide = secret and not equals
    return kept
