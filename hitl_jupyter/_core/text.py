"""Files as people save them."""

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
