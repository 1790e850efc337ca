"""Running one piece of work again and again, with a kill at another step each time."""

import re
import signal
from collections import Counter
from contextlib import contextmanager, suppress

import httpx

from e2e.faults import acts
from e2e.faults.rig import rig_in
from e2e.support.harness import until


def with_settings(**policy):
    def mark(work):
        work.policy = policy
        return work

    return mark


@contextmanager
def _rig_for(folder, work):
    with rig_in(folder) as rig:
        # A receipt's steps would be counted among those of the next trial, unless the trial waits for it.
        acts.equip(rig, **getattr(work, "policy", {"receipts": False}))
        yield rig.start()
        assert max(rig.twilio.receipts.values(), default=0) <= 1, "a doubled receipt"
        assert "Traceback" not in rig.log


def _name(work, step):
    return f"{'signed-' * ('passkey' in work.__name__)}n{step}".replace(" ", "-")


def _kills(rig):
    return Counter(re.findall(r"killed at: (.+)", rig.log))


def kill_the_server(folder, work, steps):
    """`work` yields once, with a test of whether it got through. What follows runs after the restart."""
    with _rig_for(folder, work) as rig:
        for step in steps:
            trial = work(rig, slug := _name(work, step), step)
            through = next(trial)
            until(lambda through=through: not rig.running or through(), f"step {step}")
            if not (survived := _spare(rig)):
                there = rig.path(slug).parent.exists()
                rig.assert_unlocked([slug] * there)
                if there and b"Forged." not in _record(rig, slug):
                    rig.assert_sound(slug)
                rig.start()
            next(trial, None)
            until(lambda: not rig.temp_files(), "temp files to be swept")
            if rig.path(slug).parent.exists():
                rig.assert_sound(slug)
                asked = 1 + rig.events(slug).count("retracted")
                assert len(rig.texts(slug)) == asked, f"a text was lost or doubled by a kill at step {step}"
                until(lambda slug=slug: noted_as_over(rig, slug), "the request to be noted as over")
            if survived and isinstance(step, int):
                break
    return _kills(rig)


def _record(rig, slug):
    """One that a trial has forged is unsound until it is restored."""
    path = rig.path(slug, rig.record_path(slug))
    return path.read_bytes() if path.exists() else b""


def _spare(rig):
    """Whether the server is still there. If so, it stays."""
    try:
        rig.do("die_at", None)
    except (EOFError, OSError):
        rig.process.join()
        assert rig.process.exitcode == -signal.SIGKILL
        return False
    return True


def kill_the_command(folder, work, steps):
    """`work` loops over pairs of a new name and a function, which runs a command and kills it at the trial's step."""

    def trials():
        codes = []
        for step in steps:

            def cut(*args, step=step):
                codes.append(rig.command(*args, die_at=step))
                return codes[-1]

            yield _name(work, step), cut
            if codes[-1] is not None:
                return

    with _rig_for(folder, work) as rig:
        work(rig, trials())
        rig.stop(signal.SIGKILL)
        rig.start()
        until(lambda: not rig.temp_files(), "temp files to be swept")
    return _kills(rig)


@contextmanager
def dying_at(rig, step):
    rig.do("die_at", step)
    with suppress(httpx.TransportError):
        yield


def reached(rig, slug):
    until(lambda: rig.texted(slug) and noted_as_sent(rig, slug), "the text to be accounted for")
    return slug


def decided(rig, slug):
    rig.approve(rig.ask(slug))
    until(lambda: noted_as_over(rig, slug))


def noted_as_sent(rig, slug):
    return rig.in_ledger(slug, "state IN ('sent', 'delivered')")


def told(rig, slug):
    return rig.in_ledger(slug, "kind = 'notice' AND person = 'dana' AND state IN ('sent', 'delivered')")


def noted_as_over(rig, slug):
    return rig.in_ledger(slug, "[over] != ''") and not rig.in_ledger(slug, "kind = 'ask' AND [over] = ''")
