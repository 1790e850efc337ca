"""Characters of symbol fonts, which a phone doesn't have, as Unicode."""

from __future__ import annotations

_SYMBOL = {
    **dict(zip("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip("£¥«¬\xad®¯°±³´·¸¹º»ÒÓÔÖÞå-", "≤∞↔←↑→↓°±≥×•÷≠≡≈®©™√⇒∑−", strict=True)),
    **{same: same for same in " !#%&()+,./0123456789:;<=>?[]_{|}"},
}
_WINGDINGS = dict(zip("JKLlnoqv§¨Øßàáâèûüýþ", "☺😐☹●■☐❑❖▪☐➢←→↑↓➔✗✓☒☑", strict=True))
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS, "wingdings 2": dict(zip("OPQRST£", "✗✓☒☑☒☒☐", strict=True))}
_PRIVATE = range(0xF000, 0xF100)


def symbol(character: str, font: str, unknown: str = "\ufffd") -> str:
    code = ord(character)
    if code not in _PRIVATE and (code > 0xFF or not font.lower().startswith(("symbol", "wingdings", "webdings"))):
        return character
    return _FONTS.get(font.lower(), {}).get(chr(code & 0xFF), unknown)


def with_symbols(text: str, font: str) -> str:
    return "".join(symbol(one, font, one) if ord(one) in _PRIVATE else one for one in text)


def bullet(text: str, font: str) -> str:
    return "◦" if text == "o" else "".join(symbol(one, font, "•") for one in text)
