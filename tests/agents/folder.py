"""The files of the test's project."""

import json
import os
from pathlib import Path

import yaml
from support.files import all_text

REQUEST = Path("results/needs_human.json")
HISTORY = Path("results/needs_human_history.jsonl")
LEDGER = Path("auto_research/state/hitl_decisions.yaml")

QUOTA = {
    "urgency": "blocker",
    "summary": "The GPU quota is used up",
    "stage": "Sweep 2",
    "what_failed": "sbatch train.sh",
    "evidence": {"tested_commands": [{"cmd": "quota -g", "exit_code": 1, "output": "0 h left"}]},
    "options": [
        {"id": "7", "title": "Raise the quota", "consequence": "A day's wait"},
        {"id": "1", "title": "Use the small model", "consequence": "Weaker results"},
        {"id": "9", "title": "Defer the sweep", "consequence": "No sweep in the paper"},
    ],
}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name("draft")
    draft.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    draft.replace(path)


def records():
    return yaml.safe_load(LEDGER.read_text("utf-8"))["decisions"]


def history():
    return [json.loads(line) for line in HISTORY.read_text("utf-8").splitlines()]


def everything_written():
    return all_text(Path())


def configure(settings):
    put(Path(os.environ["XDG_CONFIG_HOME"], "hitl", "config.yaml"), yaml.safe_dump(settings))
