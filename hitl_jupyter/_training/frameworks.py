"""The error for a framework that is not installed."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs(module: str, install: str) -> Iterator[None]:
    """Around the import. A framework that is there but broken keeps its own error."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != module:
            raise
        advice = f"This integration needs {module}. Install it with: pip install {install}"
        raise ModuleNotFoundError(advice, name=module) from None
