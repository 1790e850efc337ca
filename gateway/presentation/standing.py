"""A standing approval's bounds in plain words."""

from __future__ import annotations

from decimal import Decimal

from gateway.core.record.standing import Terms, Use
from gateway.core.request.call import SERVER
from gateway.core.times import span
from gateway.text import listing, plural


def terms_in_words(terms: Terms) -> str:
    """Return the object of "approve", such as "later calls of refund where amount is from 0 to 50, for 30 days"."""
    where = f" where {listing(test.in_words for test in terms.tests)}" if terms.tests else ", with any arguments"
    limits = _amounts(terms.calls, dict(terms.totals))
    runner = " on this server" if SERVER in terms.runner else ""
    return f"later calls of {terms.tool}{runner}{where}, for {span(terms.lasts)}" + (
        f", up to {limits}" if limits else ""
    )


def left_in_words(terms: Terms, used: Use) -> str:
    """Say what is left of the counts. Terms that have none give an empty text."""
    return _amounts(None if terms.calls is None else terms.calls - used.calls, terms.totals_left(used))


def _amounts(calls: int | None, totals: dict[str, Decimal]) -> str:
    counted = [] if calls is None else [plural(calls, "call")]
    return listing([*counted, *(f"a total {path} of {total:,f}" for path, total in totals.items())])
