"""Reading a folder that the product may still be writing in."""

import contextlib
import glob
import os
from pathlib import Path


def found(folder, pattern):
    """As `Path.glob`, which raises if a folder goes while it looks. It skips hidden names."""
    return [Path(folder, name) for name in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207


def all_text(*folders):
    texts = _of_each(folders, lambda path: path.is_file() and path.read_text("utf-8", "replace"))
    return "".join(filter(None, texts.values()))


def modes(*folders):
    return _of_each(folders, lambda path: path.stat().st_mode)


def _of_each(folders, read):
    results = {}
    for parent, _, names in (each for folder in folders for each in os.walk(folder)):
        for path in (Path(parent, name) for name in [".", *names]):
            # A draft or a posting can go between the listing and the read.
            with contextlib.suppress(FileNotFoundError):
                results[path] = read(path)
    return results
