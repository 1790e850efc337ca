"""Reading a typed reply. The whole message must match, so that talk about a request never decides it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from gateway.core.record.events import Decision

_DECISIONS: dict[str, Decision] = {"approve": "approve", "reject": "reject", "changes": "request_changes"}
# Only ASCII letters: with case ignored, Unicode would let look-alikes spell a word or a code.
_OPENING = re.compile(r"(?ai:(approve|reject|changes))\s+([A-Za-z0-9]{3,8})")
_SEPARATOR = re.compile(r"\s*[:,;.]\s+|\s*[:,]|\s+(?:[-–—]\s+)?")


@dataclass(frozen=True, slots=True)
class Reply:
    decision: Decision
    code: str = field(repr=False)
    comment: str = ""


def parse_reply(text: str) -> Reply | None:
    """`APPROVE <code>`, `REJECT <code> [why]` or `CHANGES <code> <what>`; None for anything else."""
    text = text.strip()
    if not (opening := _OPENING.match(text)):
        return None
    decision, code, rest = _DECISIONS[opening[1].lower()], opening[2].upper(), text[opening.end() :]
    if rest.strip() in ("", "."):
        return Reply(decision, code)
    # "APPROVE K7Q2X if the price drops" is no approval.
    if decision == "approve" or not (separator := _SEPARATOR.match(rest)):
        return None
    comment = rest[separator.end() :].strip()
    # Two answers in one message, as in a piece of our own instructions.
    if any(other[2].upper() == code for other in _OPENING.finditer(comment)):
        return None
    return Reply(decision, code, comment)
