"""What each process really saw, written beside the product's log and out of the faults' reach."""

import json
import os


class Ledger:
    def __init__(self, path):
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def note(self, event, **fields):
        # One write, so that a kill leaves a line whole or absent.
        os.write(self._descriptor, json.dumps({"event": event, **fields}).encode() + b"\n")

    def close(self):
        os.close(self._descriptor)


class Tail:
    """Reads what has been added since the last call."""

    def __init__(self, path):
        self._path, self._position = path, 0

    def read(self):
        with self._path.open("rb") as file:
            file.seek(self._position)
            whole = file.read().rpartition(b"\n")[0]
        self._position += len(whole) + bool(whole)
        return [json.loads(line) for line in whole.splitlines()]
