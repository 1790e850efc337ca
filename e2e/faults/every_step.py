"""SIGKILL before the first durable step of a piece of work, then before the second, and so on until it gets through."""

import itertools
import re
import shutil
import signal
from collections import Counter
from contextlib import suppress

import httpx

from e2e.faults.rig import RECORD, rig_in
from e2e.support.harness import until


def starting(rig, slug, step):
    """The first start, which makes the key and the database."""
    rig.stop(signal.SIGKILL)
    shutil.rmtree(rig.root / ".hitl")
    rig.launch(die_at=step)
    yield rig.answers
    rig.approve(rig.ask(slug))


def opening_and_sending(rig, slug, step):
    rig.do("die_at", step)
    rig.ask(slug)
    yield lambda: rig.texted(slug) and _noted_as_sent(rig, slug)
    until(lambda: _noted_as_sent(rig, slug), "the text to be accounted for")
    rig.approve(slug)
    assert rig.events(slug) == ["opened", "vote"]


def deciding(rig, slug, step):
    rig.link(rig.ask(slug))
    until(lambda: _noted_as_sent(rig, slug))
    rig.do("die_at", step)
    with suppress(httpx.TransportError):
        assert rig.answer(slug).status_code == 303
    yield lambda: rig.entry(slug) == "approved" and _noted_as_over(rig, slug)
    if rig.acknowledged[slug]:
        until(lambda: rig.entry(slug) == "approved", "the entry to follow with no second answer")
    rig.approve(slug)
    until(lambda: rig.twilio.receipts[slug] and rig.in_ledger(slug, "kind = 'notice' AND due IS NULL"), "the receipt")
    assert rig.events(slug) == ["opened", "vote"]


def repairing_the_entry(rig, slug, step):
    _decided(rig, slug)
    before = rig.path(slug).read_bytes()
    rig.do("die_at", step)
    rig.save(slug)
    yield lambda: rig.entry(slug) == "approved" and not rig.temp_files()
    until(lambda: rig.path(slug).read_bytes() == before, "the entry to be repaired")


def restoring_the_record(rig, slug, step):
    _decided(rig, slug)
    record = rig.path(slug, RECORD)
    before = record.read_bytes()
    forged = before.replace(b"Sample.", b"Forged.")
    rig.do("die_at", step)
    rig.write(slug, "saving", forged)
    rig.path(slug, "saving").rename(record)

    def restored():
        return record.read_bytes() == before and "was restored" in str(rig.check(slug).data["notices"])

    yield lambda: restored() and f"restored engagement={slug} " in rig.log
    until(restored, "the record to be restored, with a notice")
    assert [path.read_bytes() for path in record.parent.glob("*.unverified-*")] == [forged]


WORK = (starting, opening_and_sending, deciding, repairing_the_entry, restoring_the_record)


def kill_at_every_step(folder, work, named=()):
    """`work` yields once, with a test of whether it got through. What follows runs after the restart.

    Other threads' steps shift the count, so a step that happens only once can be missed unless it is `named`.
    """
    with rig_in(folder) as rig:
        # A receipt's steps would be counted among those of the next trial, unless the trial waits for it.
        rig.configure(policy={"receipts": work is deciding})
        rig.start()
        for step in itertools.chain(sorted(named), itertools.count(1)):
            slug = f"n{step}".replace(" ", "-")
            trial = work(rig, slug, step)
            through = next(trial)
            until(lambda through=through: not rig.running or through(), f"step {step}")
            try:
                rig.do("die_at", None)
                survived = True
            except (EOFError, OSError):
                survived = False
                rig.process.join()
                assert rig.process.exitcode == -signal.SIGKILL
                rig.assert_unlocked([slug] if rig.path(slug).exists() else [])
                if work not in (starting, restoring_the_record):
                    rig.assert_sound(slug)
                rig.start()
            next(trial, None)
            rig.assert_sound(slug)
            until(lambda: not rig.temp_files(), "temp files to be swept")
            assert len(rig.texts(slug)) == 1, f"a doubled text after a kill at step {step}"
            if survived:
                break
            until(lambda slug=slug: _noted_as_over(rig, slug))
            if work is starting:
                rig.path(slug).parent.rename(rig.root / slug)
        assert max(rig.twilio.receipts.values()) <= 1, "a doubled receipt"
        assert "Traceback" not in rig.log
        return Counter(re.findall(r"killed at: (.+)", rig.log))


def _decided(rig, slug):
    rig.approve(rig.ask(slug))
    until(lambda: _noted_as_over(rig, slug))


def _noted_as_sent(rig, slug):
    return rig.in_ledger(slug, "state IN ('sent', 'delivered')")


def _noted_as_over(rig, slug):
    return rig.in_ledger(slug, "[over] != ''")
