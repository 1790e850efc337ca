"""The printable report in an exported bundle. It is one file, with no script and nothing to fetch."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from gateway.core.audience.context import claim_without_notes
from gateway.core.check.passkey_audit import audit, signed_votes
from gateway.core.gate.passkey_counting import Verifier
from gateway.core.policy import Policy
from gateway.core.record.chain import Record
from gateway.core.record.events import RoundStatus, Vote
from gateway.core.record.proof import Proof
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.errors import Json
from gateway.presentation.colors import readable
from gateway.presentation.events_csv import signed_names
from gateway.presentation.timeline import PLAIN, timeline
from gateway.presentation.uncounted import was_taken_back, why_uncounted
from gateway.services.audit.bundle import Seal
from gateway.services.audit.standing import standings
from gateway.store.logo import logo_at
from gateway.version import VERSION
from gateway.web.templating import Pages


@dataclass(frozen=True, slots=True)
class ListedAnswer:
    """A row in the table of a round's answers."""

    seq: int
    vote: Vote
    remark: str
    """A sentence that says why the answer does not count, or nothing if it does."""


def _answers(settings: Settings, record: Record, round_: Round) -> list[ListedAnswer]:
    """Lists every answer that was given in a round, also those that were taken back."""
    verifier = Verifier.of(settings, record.engagement, record.gate, None, round_.request.call)
    lacks_passkeys = verifier and round_.status is RoundStatus.APPROVED and verifier.count(round_).why_not

    def remark(vote: Vote) -> str:
        if was_taken_back(round_, vote):
            return "Taken back, so it does not count."
        if vote.decision != "approve":
            return ""
        if why := why_uncounted(record, round_, vote):
            return f"It does not count: {why}."
        return "It does not count: the round lacks the passkeys that the policy now requires." if lacks_passkeys else ""

    return [ListedAnswer(seq, vote, remark(vote)) for seq, vote in round_.events_of(Vote)]


def render_report(proof: Proof, seal: Seal, *, settings: Settings) -> str:
    """The settings' names stand in, with a mark, where the records have none."""
    names = {person.id: person.name for person in settings.people.values()}

    def in_order(files: list[str]) -> list[str]:
        return sorted(files, key=lambda name: proof.every_record[name].rounds[0].opened_at)

    signed = signed_names(proof.every_record.values())
    unsigned: dict[str, str] = {}

    def name_of(person: str) -> str:
        if signed(person) != person or names.get(person, person) == person:
            return signed(person)
        unsigned[person] = names[person]
        return f"{names[person]}†"

    latest = max((record.last for record in proof.records.values()), key=lambda round_: round_.opened_at)
    brands = {settings.brand_of(record.last.request) for record in proof.records.values()}
    # An internal policy names no brand, and must not take the client's away.
    brand = next(iter(named)) if len(named := brands - {settings.brand_of()}) == 1 else settings.brand_of()

    def quoted(says: Json, round_: Round) -> Json:
        return says if settings.shows_context(round_.request) else claim_without_notes(says, settings.layout)

    return Pages(now=lambda: datetime.fromisoformat(seal.at)).render(
        "report/report.html",
        proof=proof,
        client=latest.context.client,
        firm=brand,
        logo=logo_at(brand.logo),
        color=readable(brand.color) if brand.color else "",
        standings=standings(proof, settings, datetime.fromisoformat(seal.at)),
        quoted=quoted,
        present=in_order([*proof.records]),
        former=in_order([*proof.formers]),
        timelines={name: timeline(record, name_of, PLAIN) for name, record in proof.every_record.items()},
        name_of=name_of,
        passkeys={
            name: {vote.seq: vote.key for vote in signed_votes(settings, record)}
            for name, record in proof.every_record.items()
        },
        uncounted=[
            problem.message
            for record in proof.records.values()
            if (found := audit(settings, proof.engagement, record))
            for problem in found.problems
        ],
        answers=partial(_answers, settings),
        unsigned=unsigned,
        no_policy=Policy(),
        seal=seal,
        version=VERSION,
    )
