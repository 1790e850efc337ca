"""A sample support agent that asks before each refund. It keeps no state, and still makes each refund only once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gateway.core.check.verdict import Next

if TYPE_CHECKING:
    from gateway import Client, Permit

SLUG = "sample-shop"


@dataclass(frozen=True)
class _Refund:
    order: int
    amount_eur: float
    why: str


_LARGE = (_Refund(1042, 249.9, "One of the two lamps arrived broken, and the customer asks for all her money back."),)
_SMALL = (
    _Refund(1043, 12, "The express delivery came two days late."),
    _Refund(1044, 8.5, "A discount code was not applied."),
    _Refund(1045, 19, "The wrong size was sent."),
)
_QUEUES = {
    _LARGE: "You can lower the amount before you approve.",
    _SMALL: 'Tick "also approve" on its page, and the next small refunds need nobody.',
}


def run(config: Path, tell: Callable[[str], None]) -> int:
    from gateway import Client  # It loads slowly, and the other sample runs do without it.

    client, code = Client.local(config=config), Next.PROCEED
    for queue, hint in _QUEUES.items():
        for refund in queue:
            permit = _try(client, refund, tell)
            if permit.next == "wait":
                if permit.changed:
                    tell(f"A support agent asks before it refunds {refund.amount_eur:.2f} euros. {hint}")
                code = Next.WAIT
                break
    return code


def _try(client: Client, refund: _Refund, tell: Callable[[str], None]) -> Permit:
    args = {"order": f"SAMPLE-{refund.order}", "amount_eur": refund.amount_eur}
    permit = client.permit(SLUG, "refund", args, id=f"refund-{refund.order}", summary=refund.why, accept_edits=True)
    said = f' The comment was: "{permit.comment}"' if permit.comment else ""
    if permit:
        client.report(SLUG, permit.id, True)
        tell(f"{_how_approved(permit)}, so {permit.args['amount_eur']:.2f} euros are refunded, once.{said}")
    elif permit.next in ("stop", "revise"):
        tell(f"{permit.id} was not approved, so nothing is refunded.{said}")
    return permit


def _how_approved(permit: Permit) -> str:
    if permit.covered_by:
        return f"The standing approval covers {permit.id}"
    return f"{permit.id} was approved{' with an edit' if permit.edited else ''}"
