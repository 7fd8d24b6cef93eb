"""How this process was started."""

from __future__ import annotations

import os
import shlex
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._core.redaction import MARK, Redactor, is_secret_name, secrets_in

if TYPE_CHECKING:
    from ._core.model import Origin


def notebook_path(shell: Any) -> Path | None:
    namespace = shell.user_ns if shell else {}
    for name in (
        namespace.get("PAPERMILL_INPUT_PATH"),
        namespace.get("__vsc_ipynb_file__"),
        os.environ.get("JPY_SESSION_NAME"),
    ):
        # The variable is inherited, so `!hitl log` in a cell finds the notebook's log too.
        if isinstance(name, str) and name.endswith(".ipynb") and Path(name).is_file():
            return Path(name).absolute()
    return None


def origin(shell: Any, notebook: Path | None, now: float) -> Origin:
    from ._core.model import Origin

    if shell is not None:
        name = notebook.name if notebook else ""
        words = ["papermill", name, f"{Path(name).stem}-replayed.ipynb"] if name else []
    else:
        name = Path(sys.argv[0]).name if sys.argv else ""
        name = "" if name in ("-c", "-", "__main__.py") else name
        inline = sys.argv[:1] in (["-c"], ["-"], [""])  # the code is not the log's to keep
        words = [] if inline else ["python", *_without_secrets(sys.orig_argv[1:])]
    return Origin(socket.gethostname(), name, now, shlex.join(words))


def _without_secrets(arguments: list[str]) -> list[str]:
    redact, kept, hide = Redactor(secrets_in(os.environ)), [], False
    for word in arguments:
        name, equals, _ = word.partition("=")
        secret = is_secret_name(name) and bool(equals or name.startswith("-"))
        kept.append(MARK if hide else f"{name}={MARK}" if secret and equals else redact(word))
        hide = secret and not equals
    return kept
