"""Characters of symbol fonts, which a phone doesn't have, as Unicode."""

from __future__ import annotations

import re
from functools import lru_cache

_SYMBOL = {
    **dict(zip("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip("\"$'*-@\\^~", "∀∃∋∗−≅∴⊥∼", strict=True)),
    **dict(zip(map(chr, range(0xA0, 0xC0)), "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵", strict=True)),
    **dict(zip(map(chr, range(0xC0, 0xE0)), "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", strict=True)),
    **dict(zip("àáâãäåñò", "◊⟨®©™∑⟩∫", strict=True)),
    **{same: same for same in "!#%&()+,./0123456789:;<=>?[]_{|}"},
}
_WINGDINGS = {
    **dict(zip("JKLlnoqv§¨Øßàáâèûüýþ", "☺😐☹●■☐❑❖▪☐➢←→↑↓➔✗✓☒☑", strict=True)),
    **dict(zip("(*CDFmprtux¡«çéêïðñò", "☎✉👍👎☞○☐❒◆◆☒○★←↑↓⇦⇨⇧⇩", strict=True)),
    **dict(zip("ãäåæëìíî", "↖↗↙↘↖↗↙↘", strict=True)),
}
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings2": dict(zip("OPQRST£", "✗✓☒☑☒☒☐", strict=True)),
    "wingdings3": dict(zip("fghipqtu", "←→↑↓▲▼◀▶", strict=True)),
    "webdings": dict(zip("acgnr3456", "✓☐■●✗◀▶▲▼", strict=True)),
}
_PRIVATE = range(0xF000, 0xF100)


@lru_cache(maxsize=256)
def _table(font: str) -> dict[str, str] | None:
    return _FONTS.get(re.sub("[ -]|mt$|regular$", "", font.lower()))


def symbol(character: str, font: str, unknown: str = "\ufffd") -> str:
    code, table = ord(character), _table(font)
    if code not in _PRIVATE and (code > 0xFF or table is None):
        return character
    return chr(code & 0xFF) if chr(code & 0xFF) in " \t\n" else (table or {}).get(chr(code & 0xFF), unknown)


def with_symbols(text: str, font: str) -> str:
    """Text as its font draws it. A symbol that isn't known is marked, since its letter would read as a letter."""
    return text if _table(font) is None else "".join(symbol(character, font) for character in text)


def with_private_symbols(text: str, font: str) -> str:
    """Only the private characters are taken as this font's, and ordinary letters stay."""
    return re.sub("[\uf000-\uf0ff]", lambda found: symbol(found[0], font, found[0]), text)


def as_in_a_pdf(text: str, font: str) -> str:
    """A PDF often gives a symbol as the letter that was typed for it, though its font has no such letter."""
    if font == "OpenSymbol":
        # LibreOffice draws both Symbol and Wingdings with this font. These few are seldom meant as Symbol's.
        text = re.sub("[\uf06c\uf06e\uf06f\uf071\uf076\uf0a7\uf0a8\uf0d8\uf0fb-\uf0fe]", _as_wingdings, text)
        font = "Symbol"
    if _table(font) is _SYMBOL:
        return re.sub("[A-Za-z£¥³¹»´¸º]", lambda found: _SYMBOL[found[0]], with_private_symbols(text, font))
    return with_symbols(text, font)


def _as_wingdings(found: re.Match[str]) -> str:
    return symbol(found[0], "Wingdings")


def bullet(text: str, font: str) -> str:
    return "◦" if text == "o" else "".join(symbol(letter, font, "•") for letter in text)
