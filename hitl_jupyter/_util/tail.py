"""Keeps the last lines of a program's output, in a form that a person can read."""

import codecs
import re
import threading

_LINES = 20
_CHARACTERS = 3000
_WIDTH = 1000  # characters of one line
_HEIGHT = 100  # rows that the cursor can climb
_BATCH = 65536  # bytes that may wait to be drawn

_CONTROL = re.compile(
    r"(\x1b\[[0-?]*[ -/]*[@-~]"  # colour and cursor
    r"|\x1b\][^\x07\x1b\n]*"  # a title or a link, whose terminator is a code of its own
    r"|\x1b[ -/]*[0-~]"
    r"|[\a\b\r\x1b])"
)
_UNSEEN = bytes(code for code in (*range(0x20), 0x7F) if code not in b"\a\b\t\n\r\x1b")
_UNFINISHED_CODE = re.compile(r"\x1b(?:\[[0-?]{0,99}|\][^\x07\x1b\n]{0,2000}|[ -/])?\Z")
_CURSOR_UP = re.compile(r"\x1b\[(\d{0,4})[AF]")
_WORD_CHARACTERS = "".join(map(chr, range(0x21, 0x7F)))


class Tail:
    """The last lines of a stream, as a terminal would have left them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting = bytearray()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""
        self._rows = [""]
        self._row = 0
        self._at_start = True  # so the next text replaces the row

    def add(self, data: bytes) -> None:
        with self._lock:
            self._waiting += data
            if len(self._waiting) > _BATCH:
                self._draw()

    def text(self) -> str:
        with self._lock:
            self._draw()
            lines = [_shorten(row) for row in self._rows if row.strip()][-_LINES:]
        while len(text := "\n".join(lines)) > _CHARACTERS:
            del lines[0]
        return text

    def _draw(self) -> None:
        text = self._unfinished + self._decoder.decode(self._waiting.translate(None, _UNSEEN))
        self._waiting.clear()
        cut = _UNFINISHED_CODE.search(text)
        self._unfinished = cut[0] if cut else ""
        for index, part in enumerate(_CONTROL.split(text.removesuffix(self._unfinished))):
            if index % 2:
                self._obey(part)
            elif part:
                self._write(part)
        if self._row > _HEIGHT:
            gone = self._row - _HEIGHT
            kept = [row for row in self._rows[:gone] if row.strip()][-_LINES:]
            self._rows[:gone] = kept
            self._row = len(kept) + _HEIGHT
        del self._rows[self._row + _HEIGHT + 1 :]

    def _write(self, text: str) -> None:
        for index, piece in enumerate(text.split("\n")):
            if index:
                self._row, self._at_start = self._row + 1, True
                if self._row == len(self._rows):
                    self._rows.append("")
            if piece:
                before = "" if self._at_start else self._rows[self._row]
                self._rows[self._row], self._at_start = (before + piece)[: _WIDTH + 1], False

    def _obey(self, code: str) -> None:
        if code in ("\r", "\x1b[G", "\x1b[0G", "\x1b[1G"):
            self._at_start = True
        elif code == "\x1b[2K" or (self._at_start and code in ("\x1b[K", "\x1b[0K")):
            self._rows[self._row] = ""
        elif code == "\b" and not self._at_start and len(self._rows[self._row]) <= _WIDTH:
            self._rows[self._row] = self._rows[self._row][:-1]
        elif up := _CURSOR_UP.fullmatch(code):
            self._row, self._at_start = max(0, self._row - int(up[1] or 1)), True


def _shorten(row: str) -> str:
    """Keep the start, and whole words: a secret is known by its form, or by the name before it."""
    return row.rstrip(_WORD_CHARACTERS) + "…" if len(row) > _WIDTH else row.rstrip()
