"""The inbox on disk. It is only ever appended to, and opened afresh, since editors replace it."""

import codecs
import contextlib
from collections.abc import Callable
from pathlib import Path

from ..._core.text import decode, encoding_of
from . import lines
from .lines import Line


class InboxFile:
    def __init__(self, path: Path, is_writer: Callable[[str], bool]) -> None:
        self.path, self._is_writer = path, is_writer
        self.headings: set[str] = set()
        self.last_heading: str | None = None
        self.answers: list[Line] = []
        self._read_at: object = None
        self._encoding, self._newline, self._ends_line = "utf-8", "\n", True

    def version(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_size, status.st_mtime_ns, status.st_ino

    @property
    def has_changed(self) -> bool:
        return self.version() != self._read_at

    def refresh(self) -> None:
        if not self.has_changed:
            return
        self._read_at, data = self.version(), b""
        with contextlib.suppress(FileNotFoundError):
            data = self.path.read_bytes()
            with contextlib.suppress(PermissionError):
                self.path.chmod(0o600)  # an editor may have made a new file, by the umask
        self._encoding = encoding_of(data) if data else "utf-8"
        text = decode(data, self._encoding)
        headings, self.answers = lines.read(text, self._is_writer)
        self.headings, self.last_heading = set(), None
        self._saw(headings)
        if self._encoding == "utf_16":  # what is appended must have no mark of its own
            self._encoding += "_be" if data.startswith(codecs.BOM_UTF16_BE) else "_le"
        self._newline = "\r\n" if "\r\n".encode(self._encoding) in data else "\n"
        self._ends_line = text[-1:] in ("", "\n")

    def append(self, text: str) -> None:
        """In the encoding and line ends that the file was last saved with."""
        self.refresh()
        text = (text if self._ends_line else f"\n{text}").replace("\n", self._newline)
        text = text.replace(lines.OURS, "¦") if self._encoding == "cp1252" else text
        data, before = text.encode(self._encoding, "replace"), self.version()
        if before is None:
            self.path.touch(0o600)
        with self.path.open("ab") as file:
            file.write(data)
        # If nobody else wrote meanwhile, a long inbox need not be parsed again.
        after = self.version()
        if before == self._read_at and after and after[0] == (before or [0])[0] + len(data):
            self._read_at, self._ends_line = after, True
            self._saw(lines.read(text.replace("\r", ""))[0])

    def _saw(self, headings: list[str]) -> None:
        self.headings.update(headings)
        self.last_heading = headings[-1] if headings else self.last_heading
