"""A timeline as a PNG, drawn without an imaging library."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Mapping

_WIDTH, _LEFT, _TOP, _ROW, _DOT = 720, 124, 56, 52, 2
_PAPER, _GRID, _INK, _FIRST_BAR = range(4)
_PALETTE = bytes.fromhex("ffffff e2e8f0 334155 2563eb f59e0b 059669")
# Seven rows of five dots, each row a digit in base 32.
_GLYPHS = {
    "0": "ehjlphe", "1": "4c4444e", "2": "eh1248v", "3": "v2421he", "4": "26aiv22",
    "5": "vgu11he", "6": "68guhhe", "7": "v124888", "8": "ehhehhe", "9": "ehhf12c",
    "B": "uhhuhhu", "D": "sihhhis", "E": "vgguggv", "I": "e44444e", "K": "hikokih", "L": "ggggggv", "O": "ehhhhhe",
    "P": "uhhuggg", "R": "uhhukih", "T": "v444444", "U": "hhhhhhe", "W": "hhhllla",
}  # fmt: skip


class _Canvas:
    def __init__(self, height: int) -> None:
        self.rows = [bytearray([_PAPER]) * _WIDTH for _ in range(height)]

    def box(self, x: int, y: int, width: int, height: int, colour: int) -> None:
        for row in self.rows[y : y + height]:
            row[x : x + width] = bytes([colour]) * width

    def write(self, x: int, y: int, text: str) -> None:
        for place, letter in enumerate(text):
            for down, dots in enumerate(_GLYPHS[letter]):
                for across in range(5):
                    if int(dots, 32) & (16 >> across):
                        self.box(x + (place * 6 + across) * _DOT, y + down * _DOT, _DOT, _DOT, _INK)

    def png(self) -> bytes:
        chunks = (
            b"IHDR" + struct.pack(">IIBBBBB", _WIDTH, len(self.rows), 8, 3, 0, 0, 0),
            b"PLTE" + _PALETTE,
            b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in self.rows)),
            b"IEND",
        )
        framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
        return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def timeline(weeks: Mapping[str, int]) -> bytes:
    """Up to three stretches, one after another, by label."""
    canvas = _Canvas(_TOP + _ROW * len(weeks) + 16)
    total = sum(weeks.values())
    step = (_WIDTH - _LEFT - 20) // total
    canvas.write(20, 22, "WEEK")
    for week in range(total + 1):
        canvas.box(_LEFT + week * step, _TOP - 8, 1, _ROW * len(weeks) + 4, _GRID)
    for week in range(0, total, -(-30 // step)):
        canvas.write(_LEFT + week * step + step // 2 - 6 * len(str(week + 1)), 22, str(week + 1))
    start = 0
    for index, (label, length) in enumerate(weeks.items()):
        canvas.write(20, _TOP + index * _ROW + 11, label)
        canvas.box(_LEFT + start * step, _TOP + index * _ROW, length * step + 1, _ROW - 16, _FIRST_BAR + index)
        start += length
    return canvas.png()
