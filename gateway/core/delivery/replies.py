"""Reading a typed reply. The whole message must match, so that talk about a request never decides it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from gateway.core.record.events import Decision

SIGNATURES = (
    "Sent from my iPhone",
    "Sent from my iPad",
    "Sent from my Apple Watch",
    "Sent from my Android",
    "Sent from my Android phone",
    "Sent from my Galaxy",
    "Sent from my phone",
    "Sent with Siri",
    "Get Outlook for iOS",
    "Get Outlook for Android",
)
"""What a phone adds on a line of its own. The list is fixed, since any other last line could be a condition."""
HINT = (
    "Nothing was recorded. To answer, use the request's link, or send one of these with its code:"
    " APPROVE <code>, REJECT <code> <why>, CHANGES <code> <what>, ASK <code> <question>."
)
_FORM_HINT = "Nothing was recorded. A question or a condition decides nothing. Send just one of these: "
_FORM_HINT_END = " and your question."
_DECISIONS: dict[str, Decision] = {
    **dict.fromkeys(("approve", "approved"), "approve"),
    **dict.fromkeys(("reject", "rejected"), "reject"),
    "changes": "request_changes",
}
# Only ASCII letters: with case ignored, Unicode would let look-alikes spell a word or a code.
_OPENING = re.compile(rf"(?ai:({'|'.join(_DECISIONS)}))\s+([A-Za-z0-9]{{3,8}})")
_ASKING = re.compile(r"(?ai:ask)\s+([A-Za-z0-9]{3,8})")
_SEPARATOR = re.compile(r"\s*[:,;.!]\s+|\s*[:,]|\s+(?:[-–—]\s+)?")
# Not the mark that starts a URL's query.
_QUESTION = re.compile(r"\?(?![\w.%-]+=)|[¿？؟‽⁇⁈⁉❓❔]")
_UNDECIDED: dict[Decision, re.Pattern[str]] = {
    "reject": re.compile(r"(?i)(or|if|unless)\b"),
    "request_changes": re.compile(r"(?i)or\b"),
}


@dataclass(frozen=True, slots=True)
class Reply:
    decision: Decision | Literal["question"]
    code: str = field(repr=False)
    comment: str = ""


def parse_reply(text: str) -> Reply | None:
    """`APPROVE <code>`, `REJECT <code> [why]`, `CHANGES <code> <what>` or `ASK <code> <text>`; else None."""
    text = without_signature(text)
    if asking := _ASKING.match(text):
        rest = text[asking.end() :]
        separator = _SEPARATOR.match(rest)
        if rest and not separator:
            return None
        return Reply("question", asking[1].upper(), rest[separator.end() :].strip() if separator else "")
    if not (opening := _OPENING.match(text)):
        return None
    decision, code, rest = _DECISIONS[opening[1].lower()], opening[2].upper(), text[opening.end() :]
    if re.fullmatch(r"\.?|!+", rest.strip()):
        return Reply(decision, code)
    # "APPROVE K7Q2X if the price drops" is no approval.
    if decision == "approve" or not (separator := _SEPARATOR.match(rest)):
        return None
    comment = rest[separator.end() :].strip()
    if _QUESTION.search(comment) or _UNDECIDED[decision].match(comment):
        return None
    # Two answers in one message, as in a piece of our own instructions.
    if any(other[2].upper() == code for other in _OPENING.finditer(comment)):
        return None
    return Reply(decision, code, comment)


def without_signature(text: str) -> str:
    above, _, last = text.strip().rpartition("\n")
    signed = " ".join(last.split()).removesuffix(".").lower() in map(str.lower, SIGNATURES)
    return (above if signed else text).strip()


def form_hint(code: str, *, needs_form: bool) -> str:
    """For a message that has a live code and is no reply."""
    approve = "" if needs_form else f"APPROVE {code}, "
    return f"{_FORM_HINT}{approve}REJECT {code}, or CHANGES {code} and what to change. Or ASK {code}{_FORM_HINT_END}"


def is_hint(text: str) -> bool:
    text = " ".join(text.split())
    return text == HINT or (text.startswith(_FORM_HINT) and text.endswith(_FORM_HINT_END))
