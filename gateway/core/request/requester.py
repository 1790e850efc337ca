"""Which of the people a halt's `requested_by` means. A doubtful match counts, since it only bars someone."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

_SEPARATORS = re.compile(r"[,;&<>()\[\]|]| and | via | for ")
_SCHEME = re.compile(r"^(mailto:|tel:|sms:|whatsapp:|@)+")
_PHONE = re.compile(r"\+?[0-9 ()./-]{7,}")
_LEAST_DIGITS = 7


def means(requested_by: str, spellings: Iterable[str]) -> bool:
    """`spellings` are one person's id, name and addresses."""
    text = _folded(requested_by)
    said = {_SCHEME.sub("", part.strip()) for part in (text, *_SEPARATORS.split(text))} - {""}
    numbers = [_digits(number) for number in _PHONE.findall(text)]
    for spelling in (_SCHEME.sub("", _folded(spelling)) for spelling in spellings):
        if spelling in said:
            return True
        if _PHONE.fullmatch(spelling) and any(_same_number(_digits(spelling), number) for number in numbers):
            return True
    return False


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number.replace("(0)", "")).lstrip("0")


def _same_number(number: str, other: str) -> bool:
    """Either may lack its country code."""
    shorter, longer = sorted((number, other), key=len)
    return len(shorter) >= _LEAST_DIGITS and longer.endswith(shorter)
