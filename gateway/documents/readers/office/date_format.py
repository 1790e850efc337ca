"""A spreadsheet's day count as a date, a time or a duration. Month and day names are English."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

DATE_TOKENS = re.compile(r"y+|m+|d+|h+|s+|am/pm|a/p|\[(h+|m+|s+)\]")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY = 86400
_LAST_DAY = 2_958_465
_START, _START_1904 = date(1899, 12, 30), date(1904, 1, 1)


def format_date(value: float, tokens: Sequence[str], *, from_1904: bool) -> str | None:
    """None for a value that is no date."""
    has_day = any(token[0] in "yd" for token in tokens)
    if abs(value) > _LAST_DAY - 1462 * from_1904 + 0.99999 or (value < 1 - from_1904 and has_day):
        return None
    decimals = min(tokens.count("0"), 3)
    seconds, part = divmod(round(abs(value) * _DAY * 10**decimals), 10**decimals)
    days, in_day = divmod(seconds, _DAY)
    # The 1900 system counts a 29 February 1900, which never was.
    day = _START_1904 + timedelta(days) if from_1904 else _START + timedelta(days + (days < 60))
    hour, digits = in_day // 3600, iter(f"{part:0{decimals}}")
    twelve = "am/pm" in tokens or "a/p" in tokens
    out = ["-"] if value < 0 else []
    for at, token in enumerate(tokens):
        size = len(token)
        match token[0]:
            case "[":
                text = f"{seconds // _SECONDS[token[1]]:0{size - 2}}"
            case "y":
                text = str(day.year) if size > 2 else f"{day.year % 100:02}"
            case "m" if size > 2:
                text = _MONTHS[day.month - 1][: {3: 3, 5: 1}.get(size)]
            case "m":
                text = f"{in_day // 60 % 60 if _means_minutes(tokens, at) else day.month:0{size}}"
            case "d":
                text = _DAYS[day.weekday()][: 3 if size == 3 else None] if size > 2 else f"{day.day:0{size}}"
            case "h":
                text = f"{(hour % 12 or 12) if twelve else hour:0{min(size, 2)}}"
            case "s":
                text = f"{in_day % 60:0{min(size, 2)}}"
            case "a" if size > 1:
                text = token.upper().split("/")[hour >= 12]
            case "0":
                text = next(digits, "0")
            case _:
                text = token.removeprefix('"')
        out.append(text)
    return "".join(out).strip()


def _means_minutes(tokens: Sequence[str], at: int) -> bool:
    before, after = (
        [token.lstrip("[")[0] for token in side if DATE_TOKENS.fullmatch(token)]
        for side in (tokens[:at], tokens[at + 1 :])
    )
    return before[-1:] == ["h"] or after[:1] == ["s"]


def day_count(iso: str, *, from_1904: bool) -> float | None:
    """The day count of an ISO date or time, which is how Strict workbooks store them."""
    try:
        if "-" not in iso:
            clock = time.fromisoformat(iso)
            return (clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6) / _DAY
        moment = datetime.fromisoformat(iso).replace(tzinfo=None)
    except ValueError:
        return None
    days = (moment - datetime.combine(_START_1904 if from_1904 else _START, time())) / timedelta(1)
    return days - (1 <= days < 61 and not from_1904)
