"""A count as a list shows it: 4, d, IV or fourth."""

from __future__ import annotations

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
    "y": "ieth",
}
_ALPHABETS = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "chicago": "*†‡§",
}
_HAN = "〇一二三四五六七八九"
_LARGEST_SPELLED = 4000


def counter(count: int, style: str) -> str | None:
    """`style` is one of Word's names. None if it is not known."""
    if style == "none":
        return ""
    if style in ("decimal", "decimalHalfWidth", "decimalFullWidth") or not 0 < count < _LARGEST_SPELLED:
        return f"{count:02}" if style == "decimalZero" else str(count)
    if letters := _ALPHABETS.get(style):
        rounds, at = divmod(count - 1, len(letters))
        return letters[at] * (rounds + 1)
    match style:
        case "decimalZero":
            return f"{count:02}"
        case "lowerRoman":
            return _roman(count)
        case "upperRoman":
            return _roman(count).upper()
        case "ordinal":
            ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < count % 100 < 14 else count % 10, "th")
            return f"{count}{ending}"
        case "cardinalText" if count < 100:
            return _words(count).capitalize()
        case "ordinalText" if count < 100:
            words = _words(count)
            end = next((end for end in _ORDINAL_ENDS if words.endswith(end)), "")
            return (words.removesuffix(end) + _ORDINAL_ENDS.get(end, "th")).capitalize()
        case "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" if count <= 20:
            return chr(ord("①") + count - 1)
        case "chineseCounting" | "chineseCountingThousand" | "japaneseCounting" | "taiwaneseCounting" if count < 100:
            tens, ones = divmod(count, 10)
            return _HAN[tens] * (tens > 1) + "十" * (tens > 0) + _HAN[ones] * (ones > 0)
    return None


def _roman(count: int) -> str:
    out = ""
    for worth, letters in _ROMAN:
        times, count = divmod(count, worth)
        out += letters * times
    return out


def _words(count: int) -> str:
    if count < len(_SMALL):
        return _SMALL[count]
    return _TENS[count // 10 - 2] + (f"-{_SMALL[count % 10]}" if count % 10 else "")
