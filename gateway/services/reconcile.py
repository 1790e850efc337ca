"""Compare an engagement's files with its records and do what is missing.

Start-up, recovery from a crash and everyday work are all this one function; events and timers only say when.
"""

from __future__ import annotations

import logging
import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from gateway.core.errors import HitlError, NotFound, Problem
from gateway.core.gate.missing_events import Steps, steps_for
from gateway.core.gate.state import GateState
from gateway.core.manifest.approvals_entry import entry_edits
from gateway.core.yamldoc import SpliceError
from gateway.services.context import Gateway
from gateway.services.manifest_edits import save_edits
from gateway.services.snapshot import Survey
from gateway.store.engagement import objects
from gateway.store.engagement.folder import OWN, Away, Stamps
from gateway.store.files import Busy, sweep_temps

RETRY = timedelta(seconds=5)
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Look:
    """When to look again."""

    stamps: Stamps | None = None
    """None for a folder that is no engagement."""
    again_at: datetime | None = None
    restless: int | None = None
    """Set when nothing was done because files were still being written: a fingerprint of what they asked."""


def reconcile(gateway: Gateway, slug: str, *, sweep: bool = False, steady: int | None = None) -> Look:
    """`steady` is the last `Look.restless` of files that never rest: they are believed if they still ask the same."""
    try:
        with gateway.locked(slug, timeout=1.0) as survey:
            if sweep:
                _sweep(survey)
            return _reconcile(gateway, survey, steady)
    except Busy:
        return Look(again_at=gateway.now() + timedelta(seconds=gateway.settle))
    except Away:
        gateway.watches.pop(slug, None)
        return Look(again_at=gateway.now() + RETRY)
    except NotFound:
        gateway.watches.pop(slug, None)
        return Look() if _tell(gateway, slug, None) else Look(again_at=gateway.now() + RETRY)


def changed(gateway: Gateway, slug: str) -> None:
    """After a commit: have the manifest entry, the board and the messages follow."""
    if gateway.poke:
        gateway.poke(slug)
        return
    with suppress(OSError):
        if reconcile(gateway, slug).restless is not None:
            time.sleep(gateway.settle)
            reconcile(gateway, slug)


def _reconcile(gateway: Gateway, survey: Survey, steady: int | None) -> Look:
    rest = gateway.settle - min(survey.quiet_for(), _since_loss(survey))
    if rest > 0:
        asked = hash(tuple((state.id, state.halt, state.request.digest) for state in survey.gates.values()))
        if asked != steady or survey.manifest is None:
            if steady is not None and survey.manifest:
                _tell(gateway, survey.slug, survey)
            return Look(survey.folder.stamps(), gateway.now() + timedelta(seconds=rest), asked)
    times: list[datetime | None] = []
    troubles: list[Problem] = []
    if survey.manifest is None:
        gateway.watches.pop(survey.slug, None)
    else:
        survey = _advance_all(gateway, survey, times, troubles)
        try:
            if rest > 0 or not _mend_entries(survey):
                times.append(gateway.now() + timedelta(seconds=gateway.settle))
        except (OSError, SpliceError) as error:
            troubles.append(_trouble("The decision is on record, but the manifest could not be updated", error))
    if troubles:
        times.append(gateway.now() + RETRY)
        survey.problems.extend(map(survey.placed, troubles))
    if not _tell(gateway, survey.slug, survey):
        times.append(gateway.now() + RETRY)
    return Look(survey.folder.stamps(), min(filter(None, times), default=None))


def _since_loss(survey: Survey) -> float:
    """Putting files back into a folder that is being removed would make `rm -r` fail."""
    folder, lasts = survey.folder, (state.last for state in survey.gates.values())
    stored = (objects.object_path(one) for last in lasts if last for one in last.request.artifacts if one.sha256)
    if any(filed.problem and filed.remembered for filed in survey.filed.values()) or not all(map(folder.note, stored)):
        return folder.quiet_for([*filter(folder.note, (".", OWN, f"{OWN}/objects"))])
    return float("inf")


def _advance_all(gateway: Gateway, survey: Survey, times: list[datetime | None], troubles: list[Problem]) -> Survey:
    try:
        survey = gateway.restored(survey)
    except (OSError, HitlError) as error:
        troubles.append(_trouble("A record could not be restored", error))
        return survey
    watches = gateway.watches.get(survey.slug, {})
    for gate in watches.keys() - survey.gates.keys():
        del watches[gate]
    wrote = False
    for state in survey.gates.values():
        try:
            steps = advance(gateway, survey, state, gateway.expire_from)
            wrote |= bool(steps.drafts)
            times.append(steps.again_at)
            if not steps.drafts:
                _keep_copies(survey, state)
        except objects.Changed:
            times.append(gateway.now() + timedelta(seconds=gateway.settle))
        except (OSError, HitlError) as error:
            troubles.append(replace(_trouble(f"Gate `{state.id}` could not be recorded", error), gate=state.id))
    if wrote:
        # New events bring new timers, which the next pass finds. The messages leave first.
        times.append(gateway.now() + timedelta(seconds=gateway.settle))
    return gateway.survey(survey.slug) if wrote else survey


def advance(gateway: Gateway, survey: Survey, state: GateState, expire_from: datetime) -> Steps:
    """Write the events that one gate's record lacks."""
    watches = gateway.watches.setdefault(survey.slug, {})
    steps = steps_for(
        state,
        survey.manifest,
        survey.folder,
        now=gateway.now(),
        watch=watches.pop(state.id, None),
        run_halt_wait=survey.settings.run_halt_wait,
        expire_from=expire_from,
    )
    if steps.watch and not steps.drafts:
        watches[state.id] = steps.watch
    if not watches:
        del gateway.watches[survey.slug]
    if steps.drafts:
        gateway.commit(survey, state, steps.drafts)
    return steps


def _keep_copies(survey: Survey, state: GateState) -> None:
    folder, record, copy = survey.folder, state.record, state.filed.remembered
    if record is None:
        return
    if copy is None or copy.head != record.head:
        survey.records.remember(state.filed, record)
    for artifact in record.last.request.artifacts:
        needed = artifact.sha256 and (state.open_round or not folder.note(objects.object_path(artifact)))
        if needed and folder.artifact(artifact.path) == artifact and not objects.is_stored(folder, artifact):
            objects.store(folder, artifact)


def _mend_entries(survey: Survey) -> bool:
    """False if the orchestrator wrote the manifest first."""
    doc, manifest = survey.doc, survey.manifest
    if doc is None or manifest is None:
        return True
    return save_edits(survey, [edit for state in survey.gates.values() for edit in entry_edits(doc, manifest, state)])


def _sweep(survey: Survey) -> None:
    with suppress(OSError, HitlError):
        own = survey.folder.own_folder
        for folder in (
            survey.folder.path,
            own(),
            own("objects"),
            own("taken"),
            own("displaced"),
            survey.records.memory,
        ):
            sweep_temps(folder, keep=own("displaced"))


def _trouble(what: str, error: OSError | HitlError) -> Problem:
    if isinstance(error, HitlError):
        return replace(error.problem, message=f"{what}: {error.problem.message}")
    return Problem(f"{what}: {error.strerror}.", "Free some space or mend the permissions; it is tried again.")


def _tell(gateway: Gateway, slug: str, survey: Survey | None) -> bool:
    heard = True
    for listener in gateway.listeners:
        try:
            listener(slug, survey)
        except Exception as error:
            # The board must still follow when the ledger fails, and the other way round.
            cause = str(error) if isinstance(error, OSError | sqlite3.Error) else None
            log.error("News of %s is held up (%s); trying again soon.", slug, cause or "a bug", exc_info=not cause)
            heard = False
    return heard
