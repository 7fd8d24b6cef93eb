"""Text on its way in from people's files, and out to their terminals."""


def encoding_of(data: bytes) -> str:
    """What people's editors save in. Given every encoding, the guess is mostly wrong."""
    import charset_normalizer

    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"],
        threshold=1.0,
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else "utf_8"


def decode(data: bytes, encoding: str | None = None) -> str:
    text = data.decode(encoding or encoding_of(data), "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or reorder what it shows."""
    return text.translate(_CONTROLS)


_CONTROLS = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "\ufffd",
)
