"""What must hold of an engagement at every instant, also straight after a kill."""

import hashlib

from gateway.core.request.key import key_named
from gateway.presentation.results import to_json
from gateway.services.reading.sources import read
from gateway.store.engagement.calls import journal, journal_length
from gateway.store.files import lock_folder
from tests.support.calls import is_call, key_of

_NO_VOTES = {"question": "question", "retracted": "retract"}


def assert_promises(rig, slug):
    # What is acknowledged from here on may be missing from the reading.
    acknowledged, reply = set(rig.acknowledged[slug]), rig.replies.get(slug)
    takers, cancelled, gate = set(rig.takers[slug]), slug in rig.cancelled, rig.gates[slug]
    if is_call(gate) and not rig.path(slug, f"hitl/calls/{key_of(gate)}.json").exists():
        assert not (acknowledged or takers or rig.texts(slug)), f"{slug} lost its call"
        return
    with lock_folder(rig.path(slug).parent):
        snapshot = read(rig.settings, slug, key_named(gate))
        assert (is_call(gate) or snapshot.manifest) and not snapshot.unreadable, f"unreadable: {snapshot.unreadable}"
        state = snapshot.state(gate)
        on_disk = state.on_disk
        assert on_disk.problem is None or "deleted" in on_disk.problem.message, f"unreadable: {on_disk.problem}"
        record = on_disk.record or on_disk.remembered
        events = [signed.data for signed in record.events] if record else []
        _assert_answers(rig, slug, events, acknowledged)
        _assert_stored(rig, slug, events)
        approved = _approved(rig, slug, events)
        assert approved or rig.check(slug).exit_code, f"{slug} says to proceed with no approval"
        if is_call(gate):
            _assert_call(rig, snapshot, events, takers, cancelled)
        else:
            was_approved = any((one["event"], one.get("decision")) == ("vote", "approve") for one in events)
            assert was_approved or rig.entry(slug) != "approved", f"{slug} has an entry that nobody gave"
        said = [one["text"] for one in events if one["event"] == "reply"]
        assert len(said) == len(set(said)), f"{slug} has a reply twice"
        assert reply in (None, *said, *(one.text for one in on_disk.replies)), f"{slug} lost an acknowledged reply"


def _assert_answers(rig, slug, events, acknowledged):
    found = [
        (one["round"], one["person"], _NO_VOTES.get(one["event"]) or one["decision"])
        for one in events
        if one["event"] in ("vote", *_NO_VOTES)
    ]
    assert acknowledged <= set(found), f"{slug} lost an acknowledged answer"
    assert set(found) <= rig.given[slug], f"{slug} has an answer that nobody gave"
    assert len(found) == len(set(found)), f"{slug} has an answer twice"


def _assert_stored(rig, slug, events):
    for file in (file for one in events for key in ("artifacts", "attachments") for file in one.get(key, ())):
        stored = rig.path(slug, f"hitl/objects/{file['sha256']}")
        assert stored.exists(), f"{slug} names a file that is not stored"
        assert hashlib.sha256(stored.read_bytes()).hexdigest() == file["sha256"]


def _approved(rig, slug, events):
    """Whether every approver's standing answer in the last round approves, counted here and not by the product."""
    standing = {}
    for one in (one for one in events if one["round"] == events[-1]["round"]):
        if one["event"] in ("vote", "retracted"):
            signed = "passkey" in one or not slug.startswith("signed-")
            standing[one["person"]] = one.get("decision") == "approve" and signed
    return all(map(standing.get, rig.approvers))


def _assert_call(rig, snapshot, events, takers, cancelled):
    slug, folder = snapshot.slug, snapshot.folder
    assert len(takers) + cancelled <= 1, f"{slug} was taken twice, or both taken and cancelled"
    assert not takers or (snapshot.call.has_run and _approved(rig, slug, events)), (
        f"{slug} lost the mark that it was taken"
    )
    assert not cancelled or to_json(rig.check(slug))["status"] == "withdrawn", f"{slug} lost its cancellation"
    assert set(journal(folder, 0, journal_length(folder))) <= {snapshot.key}, f"{slug} has a damaged journal"
