"""Hand an answer to the gateway and say its words back, the same way in every listener."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from notifiers.base import Inbound, Passing, ReplyHandler, SendError
from notifiers.tracebacks import log_unexpected

_log = logging.getLogger("notifiers")


def offer(reply_handler: ReplyHandler, inbound: Inbound) -> str | None:
    """Raises `Passing` when the gateway failed, so that the listener keeps its place and is started again."""
    try:
        return reply_handler.receive(inbound)
    except Exception as error:
        log_unexpected("An answer could not be recorded.", error, [inbound.code, inbound.text])
        raise Passing("The gateway could not record an answer. Its log says why.") from None


@contextmanager
def courtesy() -> Iterator[None]:
    """For words said back: the answer is already recorded, and their loss must not hold up the next one."""
    try:
        yield
    except SendError as error:
        _log.warning("A confirmation was not sent: %s", error)
