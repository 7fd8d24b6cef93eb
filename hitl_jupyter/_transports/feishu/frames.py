"""The long connection's frames: one small proto2 message, so no protobuf library."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

CONTROL, DATA = 0, 1
_PARTS_LAST = 5.0
_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


@dataclass(frozen=True)
class Frame:
    seq_id: int = 0
    log_id: int = 0
    service: int = 0
    method: int = CONTROL
    headers: tuple[tuple[str, str], ...] = ()
    payload_encoding: bytes | None = None
    payload_type: bytes | None = None
    payload: bytes | None = None
    log_id_new: bytes | None = None

    def header(self, key: str) -> str:
        return next((value for name, value in self.headers if name == key), "")


def encode(frame: Frame) -> bytes:
    # The first four fields are required, even when zero.
    numbers = (frame.seq_id, frame.log_id, frame.service, frame.method)
    out = [_varint(field << 3) + _varint(value) for field, value in enumerate(numbers, 1)]
    out += [_chunk(5, _chunk(1, k.encode()) + _chunk(2, v.encode())) for k, v in frame.headers]
    rest = (frame.payload_encoding, frame.payload_type, frame.payload, frame.log_id_new)
    out += [_chunk(field, value) for field, value in enumerate(rest, 6) if value is not None]
    return b"".join(out)


def decode(data: bytes) -> Frame:
    """Raises ValueError for anything but a frame. Unknown fields are skipped."""
    numbers: dict[int, int] = {}
    chunks: dict[int, bytes] = {}
    headers = []
    for field, value in _fields(data):
        if isinstance(value, int):
            numbers[field] = value
        elif field == 5:
            pair = {n: part.decode() for n, part in _fields(value) if isinstance(part, bytes)}
            headers.append((pair.get(1, ""), pair.get(2, "")))
        else:
            chunks[field] = value
    if not numbers.keys() >= {1, 2, 3, 4}:
        raise ValueError("a required field is missing")
    service, method = _int32(numbers[3]), _int32(numbers[4])
    rest = map(chunks.get, (6, 7, 8, 9))
    return Frame(numbers[1], numbers[2], service, method, tuple(headers), *rest)


class Joiner:
    """Puts together a push that came in several frames, in any order."""

    def __init__(self) -> None:
        self._parts: dict[str, tuple[float, dict[int, bytes]]] = {}

    def add(self, frame: Frame, now: float) -> Frame | None:
        """The frame with the whole payload, once the last part is in."""
        total = int(frame.header("sum") or 1)
        if total <= 1:
            return frame
        self._parts = {k: v for k, v in self._parts.items() if now - v[0] <= _PARTS_LAST}
        key, seq = frame.header("message_id"), int(frame.header("seq") or 0)
        if not 0 <= seq < total:
            raise ValueError("a part is out of range")
        _, parts = self._parts.setdefault(key, (now, {}))
        parts[seq] = frame.payload or b""
        if len(parts) < total:
            return None
        del self._parts[key]
        return replace(frame, payload=b"".join(parts[index] for index in sorted(parts)))


def _varint(value: int) -> bytes:
    value &= 2**64 - 1
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*out, value])


def _chunk(field: int, value: bytes) -> bytes:
    return _varint(field << 3 | _BYTES) + _varint(len(value)) + value


def _int32(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value % 2**64, at + index + 1
    raise ValueError("a number does not end")


def _fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    at = 0
    while at < len(data):
        key, at = _read_varint(data, at)
        field, wire_type = key >> 3, key & 7
        if wire_type == _VARINT:
            number, at = _read_varint(data, at)
            yield field, number
            continue
        if wire_type == _BYTES:
            size, at = _read_varint(data, at)
        elif wire_type in (_FIXED64, _FIXED32):
            size = 8 if wire_type == _FIXED64 else 4
        else:
            raise ValueError("an unknown wire type")
        if at + size > len(data):
            raise ValueError("a field runs past the end")
        if wire_type == _BYTES:
            yield field, data[at : at + size]
        at += size
