"""Text on its way in from people's files, and out to their terminals."""

import codecs


def encoding_of(data: bytes) -> str:
    """How the file ends: UTF-16 by its mark, else UTF-8, else Chinese Windows' "ANSI"."""
    if data.startswith(codecs.BOM_UTF16_BE):
        return "utf-16-be"
    if data.startswith(codecs.BOM_UTF16_LE) or b"\0" in data:
        return "utf-16-le"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "gb18030"
    return "utf-8"


def decode(data: bytes) -> str:
    text = data.decode(encoding_of(data), "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or reorder what it shows."""
    return text.translate(_CONTROLS)


_CONTROLS = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "\ufffd",
)
