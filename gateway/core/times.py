"""Times and durations as they are written in records and settings."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d{1,6})?)\s*(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?)\s*"
LONGEST = timedelta(days=3650)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_duration(text: str) -> timedelta | None:
    """`30s`, `15m`, `4h`, `2d`, `1h30m` or `2 days`; None for anything else, or beyond ten years."""
    text = text.strip().lower()
    if text == "0":
        return timedelta()
    if not re.fullmatch(f"(?:{_PART})+", text):
        return None
    seconds = sum(float(count) * _UNITS[unit[0]] for count, unit in re.findall(_PART, text))
    return timedelta(seconds=seconds) if seconds <= LONGEST.total_seconds() else None


def duration_text(given: object) -> str | None:
    """A caller's seconds, `timedelta` or text, as text that `parse_duration` reads. Raises `ValueError`."""
    if given is None:
        return None
    if isinstance(given, timedelta):
        given = given.total_seconds()
    if isinstance(given, int | float) and not isinstance(given, bool) and abs(given) <= LONGEST.total_seconds():
        given = f"{given:.3f}".rstrip("0").rstrip(".")
    for text in (given, f"{given}s") if isinstance(given, str) else ():
        if (parse_duration(text) or timedelta()) >= timedelta(seconds=1):
            return text.strip()
    raise ValueError("give seconds, or a duration such as 90s, 15m or 2h, between one second and ten years")


def span(duration: timedelta) -> str:
    """`30 s`, `4 min`, `36 h`, or from two days on the nearest day. static/time.js says the same."""
    seconds = max(0, int(duration.total_seconds()))
    if seconds >= 2 * 86400:
        return f"{(seconds + 43200) // 86400} days"
    for size, unit in ((3600, "h"), (60, "min")):
        if seconds >= size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"
