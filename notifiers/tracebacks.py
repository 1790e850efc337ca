"""Logging an unexpected exception with its traceback, though its words may quote a secret, a link or a code."""

from __future__ import annotations

import logging
import re
import traceback
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote

_log = logging.getLogger("notifiers")
_HIDDEN = "[hidden]"
_SHORTEST_PIECE = 4
# What looks like a secret, for those that the caller cannot name.
_SUSPECT = re.compile(
    r"""(?<=://)[^\s'"<>]+                           # the rest of a URL
    | (?=[\w+=-]*[A-Z0-9])[\w+=-]{20,}               # a token, but not a long name_in_lower_case
    | \b[A-Z2-9]{5}\b                                # a reply code
    | (?i:(?<=approve\ )|(?<=reject\ )|(?<=changes\ ))\w{5}\b""",
    re.VERBOSE | re.ASCII,
)


def log_unexpected(what: str, error: BaseException, secrets: Iterable[str] = ()) -> None:
    # Not `exc_info`, with which every handler would print the exception's words as they are.
    _log.error(what, extra={"trace": safe_trace(error, secrets)})


def safe_trace(error: BaseException, secrets: Iterable[str] = ()) -> str:
    """The frames of `error` and of what led to it, in Python's order, each followed by its words without secrets."""
    forms = {form for secret in secrets for form in _forms(secret)}
    return "\nThat led to:\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(link.__traceback__))
        + f"{type(link).__name__}: {_without(forms, link)}"
        for link in reversed(_chain(error))
    )


def _chain(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return chain


def _without(forms: set[str], error: BaseException) -> str:
    words = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    for form in sorted(forms, key=len, reverse=True):
        words = words.replace(form, _HIDDEN)
    return _SUSPECT.sub(_HIDDEN, words)


def _forms(secret: str) -> Iterator[str]:
    """A library may quote a secret encoded, or only the password or token inside a URL."""
    pieces = re.split(r"[/:@?&=#]", secret.partition("://")[2])
    for text in filter(None, [secret, *(piece for piece in pieces if len(piece) >= _SHORTEST_PIECE)]):
        raw = text.encode(errors="replace")
        yield from (text, unquote(text), quote(raw, safe=""), quote_plus(raw), repr(text)[1:-1], repr(raw)[2:-1])
