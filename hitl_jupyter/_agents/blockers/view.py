"""What a person is shown of a blocker."""

from ..._core.model import Block, Json
from ..._core.words import Wording
from ..fields import Fields, as_list, as_text
from .request import Blocker

_TITLES = {
    "stage": ("Stage", "阶段"),
    "what_failed": ("What failed", "失败的步骤"),
    "needed": ("What is needed", "需要的操作"),
    "risk": ("Risk", "风险"),
    "tried": ("Commands tried", "已尝试的命令"),
    "error_output": ("Error output", "错误输出"),
    "freeform": ("Evidence", "证据"),
    "fallback": ("The program's own fallback", "程序自己的备选方案"),
}
_COMMANDS = ("tested_commands", "commands_tried", "tested_cmd")


def blocks(blocker: Blocker, language: str) -> list[Block]:
    def title(name: str) -> str:
        return Wording(_TITLES)(language, name) if name in _TITLES else name

    evidence = blocker.evidence
    tried = [_command(item) for name in _COMMANDS for item in as_list(evidence.get(name))]
    shown = [
        Block("text", title("risk"), blocker.danger.words),
        Block("text", title("needed"), blocker.needed),
        Block("code", title("what_failed"), blocker.what_failed),
        Block("code", title("tried"), "\n".join(tried)),
        *(
            Block("text" if name == "freeform" else "code", title(name), as_text(value))
            for name, value in evidence.items()
            if name not in _COMMANDS
        ),
        Block("text", title("fallback"), blocker.fallback),
    ]
    stage = [Block("fields", rows=((title("stage"), blocker.stage),))] if blocker.stage else []
    return [*stage, *(block for block in shown if block.text)]


def _command(item: Json) -> str:
    if not isinstance(item, dict):
        return f"$ {as_text(item)}"
    run = Fields(item)
    if not (command := run.text("cmd", "command")):
        return as_text(item)
    status = run.text("exit_code", "returncode")
    lines = [f"$ {command}", *map(run.text, ("output", "stdout", "stderr"))]
    return "\n".join(filter(None, [*lines, status and f"[exit {status}]"]))
