"""Reading a folder that the product may still be writing in."""

import contextlib


def all_text(*folders):
    texts = []
    for path in (path for folder in folders for path in folder.rglob("*")):
        # A draft or a posting can go between the listing and the read.
        with contextlib.suppress(FileNotFoundError):
            texts += [path.read_text("utf-8", "replace")] if path.is_file() else []
    return "".join(texts)
