"""Asks through the public calls, and waits on what the log says."""

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from .._api import log, questions
from .._log.decisions import Decision

T = TypeVar("T")
OPTIONS = ["adam", "sgd", "lion"]


def until(condition: Callable[[], T | None], timeout: float = 45) -> T:
    """The condition's first true value."""
    end = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < end, f"still false after {timeout} s: {condition}"
        time.sleep(0.02)
    return value


def in_background(function: Callable[..., T], *args: Any, **kwargs: Any) -> Future[T]:
    """Its thread is a daemon, so a failed test cannot hang the run."""
    future: Future[T] = Future()

    def call() -> None:
        try:
            future.set_result(function(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


def row(text: str) -> Decision | None:
    return next((each for each in log.decisions() if each.question == text), None)


def logged(text: str) -> Decision:
    return until(lambda: row(text))


def delivered(text: str) -> str:
    """The question's id, once some channel has it."""
    until(lambda: any(not each["error"] for each in logged(text).deliveries))
    return logged(text).id


def failure(text: str) -> str:
    return str(until(lambda: next(filter(None, (d["error"] for d in logged(text).deliveries)), "")))


def start(text: str, options: Any = OPTIONS, **arguments: Any) -> Future[Any]:
    return in_background(questions.ask, text, options, **arguments)


def ask(text: str, options: Any = OPTIONS, **arguments: Any) -> tuple[Future[Any], str]:
    """The answer's future, and the question's id."""
    return start(text, options, **arguments), delivered(text)


def arrival(rig: Any, containing: str) -> str:
    return str(until(lambda: next((text for text in rig.arrived() if containing in text), None)))


def events(kind: str) -> list[dict[str, Any]]:
    journals = (path.read_text(encoding="utf-8") for path in Path().rglob("*.jsonl"))
    lines = (line for journal in journals for line in journal.split("\n")[:-1])
    return [event for event in map(json.loads, lines) if event["event"] == kind]
