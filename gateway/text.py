"""Small rules for names and for text that people typed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def keyword(text: str) -> str:
    """Compare words ignoring case and width, with space and hyphen read as underscore."""
    return _short_keyword(text) if len(text) < 64 else _keyword(text)


def _keyword(text: str) -> str:
    return "_".join(unicodedata.normalize("NFKC", text).casefold().replace("-", " ").split())


_short_keyword = lru_cache(maxsize=4096)(_keyword)


def clean(text: str) -> str:
    """One kind of line ending, no control characters, no outer space."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def humanize(name: str) -> str:
    words = " ".join(name.replace("_", " ").replace("-", " ").split())
    return words[:1].upper() + words[1:]


def listing(names: Iterable[str], joiner: str = "and") -> str:
    *first, last = [*names] or [""]
    return f"{', '.join(first)} {joiner} {last}" if first else last


def plural(count: int, singular: str, many: str = "") -> str:
    return f"{count:,} {singular if count == 1 else many or singular + 's'}"


def nearest(word: str, known: Iterable[str], *, cutoff: float = 0.5) -> str | None:
    import difflib  # Only errors need it, and `hitl check` has to start fast.

    matches = difflib.get_close_matches(word, list(known), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def suggestion(word: str, known: Iterable[str], what: str) -> str:
    """The cure for a name that is not one of `known`."""
    names = list(known)
    if close := nearest(word, names, cutoff=0.6):
        return f"Did you mean `{close}`?"
    more = ", ..." if len(names) > 20 else ""
    return f"Known {what}: {', '.join(names[:20])}{more}." if names else f"There are no {what}."


def some_of(names: Sequence[str], most: int = 3) -> str:
    """List the first few names and count the rest, as in "a, b, c and 4 more"."""
    return listing([*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else names)
