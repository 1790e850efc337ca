"""Times, sizes, counts and names as the pages say them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta, tzinfo

from gateway.core import times
from gateway.text import plural


def span(length: timedelta) -> str:
    """A page does not tick by the second, so it names none."""
    return "under a minute" if abs(length) < timedelta(minutes=1) else times.span(abs(length))


def relative(moment: datetime, now: datetime) -> str:
    if abs(now - moment) < timedelta(minutes=1):
        return "just now" if moment <= now else "in under a minute"
    return f"{span(now - moment)} ago" if moment < now else f"in {span(now - moment)}"


def exact(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"


def local_time(moment: datetime, zone: tzinfo | None) -> str:
    """`Tue 3 Mar, 17:00 EST`, for a message, which cannot ask its reader's device. None is the gateway's zone."""
    moment = moment.astimezone(zone)
    name = f"{moment:%Z}"
    return f"{moment:%a} {moment.day} {moment:%b, %H:%M} {name if name.isalpha() else f'UTC{name}'}"


def size(count: int) -> str:
    if count < 1000:
        return plural(count, "byte")
    amount = count / 1000
    for unit in ("kB", "MB"):
        if amount < 999.5:
            return f"{amount:.1f} {unit}" if amount < 9.95 else f"{amount:.0f} {unit}"
        amount /= 1000
    return f"{amount:.1f} GB"


def initials(name: str) -> str:
    words = re.findall(r"[^\W_]+", name)
    return "".join(word[0] for word in words[:1] + words[1:][-1:]).upper() or "?"
