"""Log lines with named fields, as text or as JSON. Nothing secret is ever passed here."""

from __future__ import annotations

import json
import logging
from datetime import UTC, datetime

_log = logging.getLogger("gateway")
# Their lines hold URLs, and so link tokens and bot tokens.
_CHATTY = ("uvicorn.access", "httpx", "httpcore", "urllib3", "twilio", "apprise", "slack_sdk", "watchdog")


def log_event(event: str, /, *, warning: bool = False, **fields: object) -> None:
    _log.log(logging.WARNING if warning else logging.INFO, event, extra={"fields": fields})


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {key: value for key, value in getattr(record, "fields", {}).items() if value not in (None, "", {})}
        trace = self.formatException(record.exc_info) if record.exc_info else getattr(record, "trace", "")
        moment = datetime.fromtimestamp(record.created, UTC)
        if self.as_json:
            head = {"time": moment.isoformat(timespec="milliseconds"), "level": record.levelname.lower()}
            tail = {"trace": trace} if trace else {}
            return json.dumps({**head, "event": record.getMessage(), **fields, **tail}, default=str)
        pairs = "".join(f" {key}={_word(value)}" for key, value in fields.items())
        level = "" if record.levelno <= logging.INFO else f"{record.levelname.lower()}: "
        message = "".join(c if c.isprintable() else " " for c in record.getMessage())
        return f"{moment.astimezone():%H:%M:%S} {level}{message}{pairs}\n{trace}".rstrip()


def _word(value: object) -> str:
    plain = isinstance(value, str) and value.isprintable() and not {" ", '"', "="} & set(value)
    return str(value) if plain else json.dumps(value, default=str)


def configure(*, as_json: bool = False, level: int = logging.INFO) -> None:
    """Send the log to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for name in ("gateway", "notifiers"):
        logging.getLogger(name).setLevel(level)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(logging.CRITICAL)
