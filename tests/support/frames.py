"""A second codec for the long connection's frames, written apart from the product's to check it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

CONTROL = 0
DATA = 1

_VARINT = 0
_BYTES = 2


@dataclass
class Frame:
    seq_id: int
    log_id: int
    service: int
    method: int
    headers: dict[str, str] = field(default_factory=dict)
    payload: bytes = b""

    def encode(self) -> bytes:
        numbers = (self.seq_id, self.log_id, self.service, self.method)
        fields = [_field(number, value) for number, value in enumerate(numbers, start=1)]
        for key, text in self.headers.items():
            fields.append(_field(5, _field(1, key.encode()) + _field(2, text.encode())))
        if self.payload:
            fields.append(_field(8, self.payload))
        return b"".join(fields)

    @classmethod
    def decode(cls, data: bytes) -> "Frame":
        """Raises ValueError where a protobuf library would, a missing required field included."""
        fields = list(_fields(data))
        numbers = {number: value for number, value in fields if isinstance(value, int)}
        if missing := {1, 2, 3, 4} - numbers.keys():
            raise ValueError(f"required fields {sorted(missing)} are missing")
        frame = cls(numbers[1], numbers[2], numbers[3], numbers[4])
        for number, value in fields:
            if number == 5 and isinstance(value, bytes):
                pair = dict(_fields(value))
                key, text = pair.get(1), pair.get(2)
                if not (isinstance(key, bytes) and isinstance(text, bytes)):
                    raise ValueError("a header needs a key and a value")
                frame.headers[key.decode()] = text.decode()
            elif number == 8 and isinstance(value, bytes):
                frame.payload = value
        return frame


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    return _varint(number << 3 | _BYTES) + _varint(len(value)) + value


def _read_varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for offset, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * offset
        if byte < 0x80:
            return value, start + offset + 1
    raise ValueError("a varint does not end")


def _fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    position = 0
    while position < len(data):
        key, position = _read_varint(data, position)
        value, position = _read_varint(data, position)
        if key & 7 == _VARINT:
            yield key >> 3, value
        elif key & 7 == _BYTES and position + value <= len(data):
            yield key >> 3, data[position : position + value]
            position += value
        else:
            raise ValueError(f"field {key >> 3} is cut short, or has a wire type not in Frame")
