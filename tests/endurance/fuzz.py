"""Fuzzes one parser with atheris, which is not among the project's dependencies.

usage: PYTHONPATH=tests python -m endurance.fuzz frame|reply|inbox|magic_line|journal [SECONDS]
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import atheris

# Changing bytes seldom leaves a journal's line valid JSON, so whole values are changed too.
_ODD = [None, True, -1, 1e308, float("nan"), 10**30, "", "\0", "\ud800", "../x", [], [[]], {}]
_ODD += ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00", "asked", "decided", "reviewed"]


def change_a_value(data, most, seed):
    rng = random.Random(seed)
    try:
        place = lines = [json.loads(line) for line in data.splitlines()]
        while True:
            key = rng.choice(list(place) if isinstance(place, dict) else range(len(place)))
            inner = place[key]
            if not (inner and isinstance(inner, dict | list)) or rng.random() < 0.1:
                break
            place = inner
    except (ValueError, IndexError, RecursionError):
        return atheris.Mutate(data, most)
    place[key] = rng.choice(_ODD)
    changed = "".join(json.dumps(line) + "\n" for line in lines).encode()
    return changed[:most] if rng.random() < 0.8 else atheris.Mutate(data, most)


def main(name, seconds="60"):
    with atheris.instrument_imports(include=["hitl_jupyter"]):
        from endurance.parsers import CHECKS
    check = next(check for check in CHECKS if check.__name__ == name)
    corpus = Path(tempfile.mkdtemp(prefix="fuzz-"))
    for number, seed in enumerate(CHECKS[check]):
        (corpus / str(number)).write_bytes(seed)
    flags = [f"-max_total_time={seconds}", "-timeout=10", "-seed=1", f"-artifact_prefix={corpus}/"]
    mutator = {"custom_mutator": change_a_value} if name == "journal" else {}
    atheris.Setup([sys.argv[0], str(corpus), *flags], check, **mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
