"""The folders through which this user's processes share what one of them has heard."""

from pathlib import Path

from .._core.protocols import ChannelError
from .._util import files

_KEPT = 600.0  # a message may hold a typed secret, so it stays only until all have read it


def prepare(folder: Path) -> None:
    try:
        files.make_folder(folder)
    except OSError as error:
        cause = f"{folder} cannot be written ({error.strerror})"
        raise ChannelError(f"{cause}. Set XDG_STATE_HOME") from None
    prune(folder)


def prune(folder: Path) -> None:
    files.prune(folder, _KEPT)
