"""A sample agent that asks before one tool call. Each run asks again, and the refund is still made only once."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

SLUG = "sample-shop"
_ARGS = {"order": "SAMPLE-1042", "amount_eur": 249.9, "reason": "The parcel arrived damaged."}


def run(config: Path, tell: Callable[[str], None]) -> int:
    from gateway import Client  # It loads slowly, and the other sample runs do without it.

    permit = Client.local(config=config).permit(SLUG, "refund", _ARGS, id="refund-1042")
    said = f' The comment was: "{permit.comment}"' if permit.comment else ""
    match permit.next:
        case "proceed":
            tell(f"The call was approved, so the sample order is refunded, once.{said}")
        case "wait":
            tell("A support agent wants to call refund, and asks first. It needs no manifest for that. Exiting.")
        case "already_taken":
            tell("This approval was used before, so nothing is refunded again.")
        case _:
            tell(f"The call was not approved, so nothing is refunded.{said}")
    return permit.exit_code
