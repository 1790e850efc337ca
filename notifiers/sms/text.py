"""Fit a message into two SMS segments."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from notifiers import wording
from notifiers.base import Message

_EXTENSION = frozenset("^{}\\[~]|€\f")
_SEGMENT = 153
_LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛′`´‹›ʼ", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–—―−•·‣", "-"),
        "…": "...",
        "→": "->",
        "←": "<-",
        "↔": "<->",
        "⇒": "=>",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "≈": "~",
        "×": "x",
        "÷": "/",
        "±": "+/-",
        "™": "(TM)",
        "®": "(R)",
        "©": "(c)",
        "°": " deg ",
        "№": "No.",
        **dict.fromkeys("✅✔✓☑", "(OK)"),
        **dict.fromkeys("❌❎✖✗✘☒", "(X)"),
        "⚠": "(warning)",
        "👍": "(thumbs up)",
        "👎": "(thumbs down)",
        "❗": "!",
        "❓": "?",
        "➕": "+",
        "➖": "-",
        "➡": "->",
        "⬅": "<-",
        "⬆": "(up)",
        "⬇": "(down)",
        "℃": " deg C",
        "℉": " deg F",
        # The only signs that are dropped: they decorate, and say nothing.
        **dict.fromkeys("🚀✨🎉🎊", ""),
    }
)
_EMOJI_PARTS = re.compile("[\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_STRAY_JOINERS = re.compile(r"(?<![^\x00-\x7f])[\u200c\u200d]+")


def simplify(text: str) -> str:
    """Spell out the signs that would more than double the cost. Letters of every script stay as they are."""
    text = _EMOJI_PARTS.sub("", unicodedata.normalize("NFC", wording.lines(text)).translate(_LOOKALIKES))
    if text.isascii():
        return wording.lines(text)
    text = _FLAG.sub(lambda flag: f"({''.join(unicodedata.name(char)[-1] for char in flag[0])})", text)
    return wording.lines(_STRAY_JOINERS.sub("", "".join(map(_spelled, text))))


def _spelled(char: str) -> str:
    if unicodedata.category(char) != "So":
        return char
    plain = unicodedata.normalize("NFKC", char)
    return plain if plain != char else f"({unicodedata.name(char, 'sign').lower()})"


def fits(text: str) -> bool:
    """Whether `text` takes two GSM-7 segments at most. Text that GSM-7 can't hold is allowed the same length."""
    segments, used = 1, 0
    for char in text:
        size = 2 if char in _EXTENSION else 1
        # An extension character is never split between segments.
        if used + size > _SEGMENT:
            segments, used = segments + 1, 0
        used += size
    return segments <= 2


def compose(message: Message, sender_name: str = "") -> str:
    """The first text to a number also says who sends it and how to stop it, which may take a third segment."""
    if not message.introduce:
        return _fitted(message)
    sender = wording.shorten(wording.line(simplify(sender_name or message.introduce)), 60).removesuffix(".")
    return f"{_fitted(message)}\nFrom {sender}. {wording.OPT_OUT}"


def _fitted(message: Message) -> str:
    # Cut before spelling out and after, since each wording below reads them again.
    typed = ("name", "client", "title", "requester", "brand", "on_behalf_of", "text")
    simple: dict[str, Any] = {name: simplify(getattr(message, name)[:1000])[:1000] for name in typed}
    message = replace(message, **simple)
    full, terse = (wording.guidance(message, replies=True, terse=terse) for terse in (False, True))

    arguments = wording.summary(message, 2 * _SEGMENT) if message.is_call else ""

    def worded(limit: int, guidance: str) -> str:
        if wording.is_request(message):
            head = wording.headline(message, title_limit=limit, name_limit=max(limit * 2 // 3, 12))
        else:
            head = wording.opening(message, limit) or wording.subject(message)
        return "\n".join(filter(None, [head, arguments, message.link, guidance]))

    def from_first_fit(limits: range, guidance: str) -> Iterator[str]:
        first = bisect_left(limits, True, key=lambda limit: fits(worded(limit, guidance)))
        yield from (worded(limit, guidance) for limit in limits[first:])

    # A long title gives way first, then the explanation of replies, and only then the names.
    wordings = chain(from_first_fit(range(2 * _SEGMENT, 47, -3), full), from_first_fit(range(90, 14, -3), terse))
    if message.arguments:
        # Arguments are never respelled or cut, and neither is the tool's name beside them.
        whole = (text for text in wordings if fits(text) and wording.shows_call(message, text))
        return next(whole, None) or _fitted(wording.link_only(message))
    # When even the shortest wording needs a third segment, that segment may as well say something.
    return next(filter(fits, wordings), None) or worded(60, full)
