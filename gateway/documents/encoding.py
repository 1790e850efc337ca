"""Bytes as text. No byte is dropped or replaced, so different files never read as the same."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a]")
_FOREIGN_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\x00-\x7f][A-Za-z\x80-\U0010ffff]*")
_SIGNS = "€£¥¢§©®™°±×–—‘’‚“”„«»…•·№\xa0"
_WESTERN = ("àâçéèêëîïôùûüœ", "äöüßé", "áéíñóúüºª¿¡", "áàâãçéêíóôõúºª", "àèéìòù", "åäöé", "æøåé", "áðéíóúýþæö")
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "čćđšž", "ăâîşţ")
_CYRILLIC = re.compile(r"[А-ЯЁЄІЇЎҐ]?[а-яёєіїўґ]+|[А-ЯЁЄІЇЎҐ]+")


class Text(NamedTuple):
    text: str
    encoding: str
    guessed: bool = False


def decode(content: bytes) -> Text | None:
    """None if it isn't text."""
    tries = [(mark, name) for mark, name in _MARKS if content.startswith(mark)]
    if re.match(rb"(?:[^\0]\0){4}", content):
        tries.append((b"", "utf-16-le"))
    for mark, name in [*tries, (b"", "utf-8")]:
        with suppress(UnicodeDecodeError):
            text = content[len(mark) :].decode(name)
            return Text(text, name.upper() + (" with a byte order mark" if mark else "")) if _is_text(text) else None
    return _guess(content) if _is_text(content[:8000].decode("latin-1")) else None


def _is_text(text: str) -> bool:
    sample = text[:8000]
    return len(_CONTROLS.findall(sample)) <= max(1, len(sample) // 100)


def _guess(content: bytes) -> Text:
    """The encoding in which the most words are spelt as one language would spell them.

    Detectors that count letter frequencies need more text than a short price list has.
    """
    first = found.start() if (found := re.search(rb"[\x80-\xff]", content)) else 0
    sample = content[max(0, first - 40) : first + 20_000]

    def fit(legacy: _Legacy) -> float:
        words = [word.strip(_SIGNS) for word in _FOREIGN_WORD.findall(sample.decode(legacy.codec, "replace"))][:500]
        return max(sum(not word or spells(word) for word in words) for spells in legacy.languages) / max(1, len(words))

    for legacy in sorted(_LEGACY, key=fit, reverse=True):
        with suppress(UnicodeError):
            if (text := content.decode(legacy.codec)).encode(legacy.codec) == content:
                return Text(text, legacy.name, guessed=True)
    return Text(content.decode("latin-1"), "Latin-1", guessed=True)


def _latin(letters: str, word: str) -> bool:
    accented = [char for char in word.lower() if not char.isascii() and char not in _SIGNS]
    return set(accented) <= set(letters) and (len(accented) < len(word) or len(word) == 1)


def _cyrillic(word: str) -> bool:
    return bool(_CYRILLIC.fullmatch(word))


def _everyday(codec: str, leads: bytes, word: str) -> bool:
    """Whether it keeps to the characters of daily use, which each of these standards puts in rows of their own."""
    return all(
        char.isascii() or (len(code := char.encode(codec, "replace")) == 2 and code[0] in leads) for char in word
    )


def _rows(*bounds: int) -> bytes:
    return b"".join(bytes(range(first, last + 1)) for first, last in zip(bounds[::2], bounds[1::2], strict=True))


class _Legacy(NamedTuple):
    codec: str
    name: str
    languages: tuple[Callable[[str], bool], ...]


# Of two that fit equally well, the first is taken.
_LEGACY = (
    _Legacy("cp1252", "Windows-1252", tuple(partial(_latin, letters) for letters in _WESTERN)),
    _Legacy("cp1250", "Windows-1250", tuple(partial(_latin, letters) for letters in _CENTRAL)),
    _Legacy("cp1251", "Windows-1251", (_cyrillic,)),
    _Legacy("gb18030", "GBK", (partial(_everyday, "gb2312", _rows(0xA1, 0xA3, 0xB0, 0xD7)),)),
    _Legacy("cp932", "Shift JIS", (partial(_everyday, "cp932", _rows(0x81, 0x83, 0x88, 0x98)),)),
    _Legacy("cp950", "Big5", (partial(_everyday, "cp950", _rows(0xA1, 0xC6)),)),
)
