"""The one write path for answers, from every channel."""

from __future__ import annotations

import time
from collections.abc import Callable
from datetime import UTC, datetime

from gateway.core.errors import HitlError
from gateway.core.gate.voting import Answer, Outcome, judge_answer, receipt_words
from gateway.logs import log_event
from gateway.services.context import Gateway
from gateway.services.reconcile import advance, changed
from gateway.services.snapshot import Survey

# An answer that was given in time beats the timeout, so expiry is left to `judge_answer` and to reconcile.
_NEVER = datetime.max.replace(tzinfo=UTC)


def decide(gateway: Gateway, answer: Answer, objection: Callable[[Survey], Outcome | None] = lambda _: None) -> Outcome:
    """Blocks on the disk. When it says `accepted`, the vote is durable; the manifest entry follows.

    `objection` is the channel's own check, made on the same reading under the same lock.
    """
    try:
        with gateway.right_of_way.taken(), gateway.locked(answer.engagement) as survey:
            if refusal := objection(survey):
                return refusal
            outcome = _decide(gateway, _up_to_date(gateway, survey, answer.gate), answer)
    except (OSError, HitlError) as error:
        log_event("answer not recorded", warning=True, engagement=answer.engagement, gate=answer.gate, cause=str(error))
        return Outcome("unavailable", "Nothing was recorded: the gateway cannot save right now. Please try again soon.")
    changed(gateway, answer.engagement)
    return outcome


def _up_to_date(gateway: Gateway, survey: Survey, gate: str) -> Survey:
    """Do now what the watcher would do in a moment, so that the answer meets the files as they are."""
    survey = gateway.restored(survey)
    state = survey.state(gate)
    if not state.current and (rest := gateway.settle - survey.quiet_for()) > 0:
        time.sleep(rest)
        survey = gateway.survey(survey.slug)
        state = survey.state(gate)
        if not state.current and survey.quiet_for() < gateway.settle:
            return survey
    return gateway.survey(survey.slug) if advance(gateway, survey, state, _NEVER).drafts else survey


def _decide(gateway: Gateway, survey: Survey, answer: Answer) -> Outcome:
    state = survey.state(answer.gate)
    verdict = judge_answer(answer, state, survey.settings, gateway.now())
    if isinstance(verdict, Outcome):
        return verdict
    round_ = gateway.commit(survey, state, [verdict]).last
    return Outcome("accepted", receipt_words(round_, round_.votes[-1], survey.settings), round_)
