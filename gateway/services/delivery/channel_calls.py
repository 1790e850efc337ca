"""Calling a channel, which may be another package's code and may fail in ways that it did not foresee."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from notifiers.base import Channel, SendError, Unknown
from notifiers.tracebacks import log_unexpected


@contextmanager
def calling(channel: Channel, secrets: Iterable[str], *passing_through: type[Exception]) -> Iterator[None]:
    """Turn what the channel did not sort into `Unknown`, and log its traceback without `secrets`.

    `passing_through` are the errors that the caller handles itself.
    """
    try:
        yield
    except passing_through:
        raise
    except SendError as error:
        if error.__cause__:
            log_unexpected(f"The {channel.label} channel failed: {error}", error.__cause__, secrets)
        raise
    except Exception as error:
        # Its own words could hold the address or the link, and these go to the board.
        what = f"The {channel.label} channel broke with {type(error).__name__}."
        log_unexpected(what, error, secrets)
        raise Unknown(f"{what} The gateway's log has the traceback.") from None
