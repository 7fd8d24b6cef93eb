"""Runs' events, written straight to the log."""

import math
import time
from pathlib import Path

from hitl_jupyter._core.model import Block
from hitl_jupyter._core.runs import Change, Ending, Note, Progress, Stall, Start
from hitl_jupyter._log.events import RunLog
from hitl_jupyter._log.layout import RunFolder

HOUR = 3600
PRIVATE = "patient 4711 has no label"


def logged(run, *events, writer="bbbbb", curves=None):
    """An event may come in a pair with its details."""
    log = RunLog(RunFolder(Path(".hitl", run)), writer)
    (log.run.path / "context").mkdir(parents=True, exist_ok=True)
    for event in events:
        log.append(*event if isinstance(event, tuple) else (event,))
    if curves:
        log.write_curves(curves)
    return log


def steered_night(run="20260301-221500-bbbbb", writer="bbbbb", began=None):
    """It was steered, stalled, diverged, and ran out of memory."""
    at = began or time.time() - 9 * HOUR
    last = Progress(740, 1000, {"loss": "nan", "accuracy": 0.91512})
    output = Block("code", "Last output", "\n".join([*map(str, range(40)), PRIVATE]))
    return logged(
        run,
        Start(at, "sft", "python train.py --seed 1", "0123abc", "gpu7"),
        Change("set", at + HOUR, "lr", 1e-4, 5e-5, "ada", "dialog", 300),
        Change("pause", at + 2 * HOUR, by="ada", channel="cli", step=340),
        Change("resume", at + 2.5 * HOUR, channel="code", step=340),
        Note(at + 3 * HOUR, "epoch", "Epoch 1 is done"),
        (Stall(at + 4 * HOUR, 720, 512, "batch = next(loader)"), [Block("code", "Stack", PRIVATE)]),
        (Ending("died", at + 5 * HOUR, "memory", "", "loss.backward()", 3, at, last), [output]),
        writer=writer,
        curves={
            "loss": [(n, None if n > 720 else 4 * math.exp(-n / 120)) for n in range(0, 741, 4)],
            "accuracy": [(n, 1 - math.exp(-n / 300)) for n in range(0, 741, 20)],
        },
    )
