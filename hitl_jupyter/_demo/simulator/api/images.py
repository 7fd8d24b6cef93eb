"""Image upload. The format is read from the bytes, whatever the file is called."""

import struct

from ..errors import ApiError
from ..model import Json
from .base import Endpoint, endpoint, success

MAX_BYTES = 10 * 1024 * 1024


class Images(Endpoint):
    @endpoint("image")
    def post(self) -> Json:
        self.admit("im:resource")
        # The official SDK gives the part no file name, so tornado takes it for a plain field.
        files = [file.body for file in self.request.files.get("image", [])]
        files += self.request.body_arguments.get("image", [])
        if not files or self.get_body_argument("image_type", "") != "message":
            raise ApiError(234001, "send multipart image_type=message and image")
        data = files[0]
        if not data:
            raise ApiError(234010)
        if len(data) > MAX_BYTES:
            raise ApiError(234006)
        try:
            kind, width, height = _identify(data)
        except struct.error:
            raise ApiError(234011) from None
        if max(width, height) > (2000 if kind == "gif" else 12000):
            raise ApiError(234039)
        key = self.tenant.new_id("img_v3_")
        self.tenant.images[key] = (f"image/{kind}", data)
        return success({"image_key": key})


def _identify(data: bytes) -> tuple[str, int, int]:
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        width, height = struct.unpack_from(">II", data, 16)
        return "png", width, height
    if data.startswith((b"GIF87a", b"GIF89a")):
        width, height = struct.unpack_from("<HH", data, 6)
        return "gif", width, height
    if data.startswith(b"\xff\xd8"):
        return "jpeg", *_jpeg_size(data)
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return "webp", *_webp_size(data)
    raise ApiError(234011)


def _jpeg_size(data: bytes) -> tuple[int, int]:
    position = 2
    while True:
        marker, length = struct.unpack_from(">xBH", data, position)
        if marker in (0xC0, 0xC1, 0xC2):  # start of frame
            height, width = struct.unpack_from(">HH", data, position + 5)
            return width, height
        position += 2 + length


def _webp_size(data: bytes) -> tuple[int, int]:
    if data[12:16] == b"VP8X":
        return int.from_bytes(data[24:27], "little") + 1, int.from_bytes(data[27:30], "little") + 1
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", data, 26)
    return width & 0x3FFF, height & 0x3FFF
