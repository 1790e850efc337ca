"""Keep other libraries' logs silent during our calls: they print URLs, and ours hold tokens."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_hushed = ContextVar("hushed", default=False)


def _may_log(record: logging.LogRecord) -> bool:
    return not _hushed.get()


@contextmanager
def hushed(*loggers: str) -> Iterator[None]:
    """Drop what these loggers say on this thread. Other users of the same libraries keep their logs."""
    for name in loggers:
        logging.getLogger(name).addFilter(_may_log)
    token = _hushed.set(True)
    try:
        yield
    finally:
        _hushed.reset(token)
