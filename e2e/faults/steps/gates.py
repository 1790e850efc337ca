"""The server's work at a gate."""

import shutil
import signal

from e2e.faults.rig import RECORD
from e2e.faults.steps.trials import decided, dying_at, noted_as_over, noted_as_sent, reached, told, with_settings
from e2e.support.harness import until
from gateway.presentation.results import to_json
from gateway.store.files import lock_folder


def starting(rig, slug, step):
    """The first start, which makes the key and the database."""
    rig.stop(signal.SIGKILL)
    shutil.rmtree(rig.root / ".hitl")
    rig.launch(die_at=step)
    yield rig.answers
    decided(rig, slug)
    with lock_folder(folder := rig.path(slug).parent):
        folder.rename(rig.root / slug)


def opening_and_sending(rig, slug, step):
    rig.do("die_at", step)
    rig.ask(slug)
    yield lambda: rig.texted(slug) and noted_as_sent(rig, slug)
    until(lambda: noted_as_sent(rig, slug), "the text to be accounted for")
    rig.approve(slug)
    assert rig.events(slug) == ["opened", "vote"]


@with_settings(receipts=True)
def deciding(rig, slug, step):
    reached(rig, rig.ask(slug))
    with dying_at(rig, step):
        assert rig.answer(slug).status_code == 303
    yield lambda: rig.entry(slug) == "approved" and noted_as_over(rig, slug)
    if rig.acknowledged[slug]:
        until(lambda: rig.entry(slug) == "approved", "the entry to follow with no second answer")
    rig.approve(slug)
    until(lambda: rig.twilio.receipts[slug] and told(rig, slug), "the receipt")
    assert rig.events(slug) == ["opened", "vote"]


def repairing_the_entry(rig, slug, step):
    decided(rig, slug)
    before = rig.path(slug).read_bytes()
    rig.do("die_at", step)
    rig.save(slug)
    yield lambda: rig.entry(slug) == "approved" and not rig.temp_files()
    until(lambda: rig.path(slug).read_bytes() == before, "the entry to be repaired")


def restoring_the_record(rig, slug, step):
    decided(rig, slug)
    record = rig.path(slug, RECORD)
    before = record.read_bytes()
    forged = before.replace(b"Sample.", b"Forged.")
    rig.do("die_at", step)
    rig.write(slug, "saving", forged)
    rig.path(slug, "saving").rename(record)

    def restored():
        return record.read_bytes() == before and "was restored" in str(to_json(rig.check(slug))["notices"])

    yield lambda: restored() and f"restored engagement={slug} " in rig.log
    until(restored, "the record to be restored, with a notice")
    assert [path.read_bytes() for path in record.parent.glob("*.unverified-*")] == [forged]


WORK = (starting, opening_and_sending, deciding, repairing_the_entry, restoring_the_record)
