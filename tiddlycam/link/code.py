"""The one code by which a table joins. It holds the hub's address, so nothing else need be typed."""

from __future__ import annotations

import re
import struct
import zlib
from base64 import b32decode, b32encode
from dataclasses import dataclass
from ipaddress import IPv4Address

from tiddlycam.model.errors import Refusal

SECRET_BYTES = 7
_LAYOUT = struct.Struct(f"!{SECRET_BYTES}sIH")
_CHECK_BYTES = 2
_BASE_32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # no I, O, 0 or 1


@dataclass(frozen=True)
class JoinCode:
    host: IPv4Address
    port: int
    secret: bytes  # which also tells the hub which table this is

    def __str__(self) -> str:
        packed = _LAYOUT.pack(self.secret, int(self.host), self.port)
        return spelt(packed + _check(packed))

    @classmethod
    def read(cls, typed: str) -> JoinCode:
        """Letter case, spaces and hyphens do not matter."""
        letters = re.sub(r"[\s-]", "", typed.upper())
        if re.fullmatch(f"[{_LETTERS}]{{{(_LAYOUT.size + _CHECK_BYTES) * 8 // 5}}}", letters):
            data = b32decode(letters.translate(str.maketrans(_LETTERS, _BASE_32)))
            if _check(data[: _LAYOUT.size]) == data[_LAYOUT.size :]:
                secret, host, port = _LAYOUT.unpack_from(data)
                return cls(IPv4Address(host), port, secret)
        raise Refusal("That code is mistyped. It is six groups of four, and is on the hub's Tables page.")


def spelt(data: bytes) -> str:
    """Each five bytes as two groups of four letters."""
    return "-".join(re.findall("....", b32encode(data).decode().translate(str.maketrans(_BASE_32, _LETTERS))))


def _check(packed: bytes) -> bytes:
    return zlib.crc32(packed).to_bytes(4)[:_CHECK_BYTES]
