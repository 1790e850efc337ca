"""What the review page needs where the policy requires a passkey."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from gateway.core.gate.passkey_counting import ANSWER, RETRACT, Verifier, retraction_statement, statement
from gateway.core.passkeys.assertion import challenge_of
from gateway.core.passkeys.keys import Passkey, encode, origin_of
from gateway.core.record.events import Retracted, Vote
from gateway.core.record.rounds import Round
from gateway.core.request.model import canonical, hash_of
from gateway.core.settings import Person, Settings
from gateway.core.times import stamp
from gateway.errors import Json
from gateway.web.review.round_files import Shown


@dataclass(frozen=True, kw_only=True)
class ShownToSign(Shown):
    """Anyone with the gateway's key could write an earlier round, and so have files folded away as unchanged."""

    verifier: Verifier

    @property
    def earlier(self) -> list[Round]:
        return [round_ for round_ in super().earlier if self.verifier.has_signed(round_, self.person)]


def usable_keys(settings: Settings, person: Person) -> list[Passkey]:
    """A passkey works only at the address where it was made."""
    return [key for key in person.passkeys if not key.retired and key.origin == origin_of(settings.url)]


def page_mark(round_: Round, agreed: Mapping[str, Json]) -> str:
    """Of what the page shows beyond the digest, so that a record swapped while it is read gets no signature."""
    return hash_of(canonical({"opened": round_.events[0].data, "agreed": agreed}))


@dataclass(frozen=True, slots=True)
class Signing:
    """For the template."""

    origin: str
    has_key: bool
    mark: str

    @classmethod
    def of(cls, settings: Settings, person: Person, round_: Round) -> Signing:
        mark = page_mark(round_, round_.signed_values)
        return cls(origin_of(settings.url), bool(usable_keys(settings, person)), mark)


def options(settings: Settings, round_: Round, event: Vote | Retracted, now: datetime) -> dict[str, Json]:
    """For the browser's call to the passkey. Nothing is kept: the challenge is made again from what comes back."""
    nonce = secrets.token_urlsafe(16)
    is_vote = isinstance(event, Vote)
    said = statement(round_, event) if isinstance(event, Vote) else retraction_statement(round_, event) or {}
    return {
        "challenge": encode(challenge_of(ANSWER if is_vote else RETRACT, said, now, nonce)),
        "signed_at": stamp(now),
        "nonce": nonce,
        "ids": [key.id for key in usable_keys(settings, settings.people[event.person])],
    }
