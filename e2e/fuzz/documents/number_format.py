"""Any format code shows any number, and any formula can be copied or translated."""

import struct

from gateway.documents.readers.office.date_format import day_count
from gateway.documents.readers.office.number_format import format_number, format_text
from gateway.documents.readers.sheets.references import from_open_formula, moved
from tests.documents.readers.test_number_format import CASES


def seeds():
    yield from (struct.pack("d", value) + code.encode() for value, code, _ in CASES)
    yield from (bytes(8) + text for text in (b"SUM($A1:B$2,C:C)", b"of:=[$'a'.A1:.B2]", b"2026-03-01T10:00:00Z"))


def check(data):
    [value], code = struct.unpack("d", data[:8].ljust(8, b"\0")), data[8:].decode(errors="replace")
    for from_1904 in (False, True):
        assert len(format_number(value, code, from_1904=from_1904)) < 100_000
        day_count(code, from_1904=from_1904)
    format_text("text", code)
    assert moved(code, 1, 1).count('"') == code.count('"')
    assert from_open_formula(code).startswith("=")
