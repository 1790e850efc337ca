"""Keeps Approve off a page until the reviewer has chosen to read the version that is on it.

A version is a request's digest together with the values that an approval would agree to. A posted form names the
version that it was shown with. For a page that is only fetched again, a cookie does, or else the link itself.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from fastapi import Request, Response

from gateway.core.answers.answer import Outcome
from gateway.core.record.events import Vote
from gateway.core.record.rounds import Round
from gateway.core.request.model import canonical, hash_of
from gateway.web.cookies import cookie, cookie_name
from gateway.web.review.form import READ_ON, TypedForm
from gateway.web.review.visit import Visit

_COOKIE = "hitl_read"


@dataclass(frozen=True, slots=True)
class LastRead:
    round: int
    """The number of the round that the reviewer had before them."""
    is_outdated: bool
    """Whether the page now shows another version, which they have not chosen to read."""


def agreed_mark(round_: Round) -> str:
    """Returns a mark of the values that an earlier approval has set, or nothing if there are none."""
    if not ((round_.request.fields or round_.request.accepts_edits) and round_.approvals):
        return ""
    return hash_of(canonical({**round_.signed_values}))[-16:]


def read_before_posting(visit: Visit, sent: TypedForm, refusal: Outcome | None) -> LastRead:
    round_ = visit.shown.round
    differs = sent.digest != round_.digest or sent.agreed != agreed_mark(round_)
    was_told = refusal is not None and refusal.kind == "changed"
    has_yet_to_choose = sent.last_read is not None and sent.decision != READ_ON
    return LastRead(sent.last_read or sent.round or visit.link.round, differs or was_told or has_yet_to_choose)


def read_before_fetching(visit: Visit, request: Request) -> LastRead:
    shown, round_ = visit.shown, visit.shown.round
    remembered = request.cookies.get(cookie_name(_COOKIE, request, shown.snapshot.settings), "")
    if found := re.fullmatch(r"([0-9]{1,9})-(\w*)", remembered):
        number, agreed = int(found[1]), found[2]
    else:
        has_answered = any(vote.person == visit.person.id for _, vote in round_.events_of(Vote))
        number, agreed = round_.number if has_answered else visit.link.round, agreed_mark(round_)
    read = shown.record.round(number)
    is_outdated = read is None or read.digest != round_.digest or agreed != agreed_mark(round_)
    # They may never have opened that round, so one that they did answer is the better one to compare with.
    answered = shown.since if shown.since and shown.since.vote_of(visit.person.id) else None
    return LastRead(answered.number if answered else number, is_outdated)


def remember_as_read(visit: Visit, request: Request, response: Response) -> None:
    """Notes in the browser which version this link has offered for approval."""
    round_, settings = visit.shown.round, visit.shown.snapshot.settings
    where = cookie(_COOKIE, request, settings, f"/r/{visit.link.token}")
    response.set_cookie(value=f"{round_.number}-{agreed_mark(round_)}", **where)
