import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from e2e.faults.rig import MANIFEST
from e2e.faults.stopping import open_streams, stop_with_open_streams
from e2e.support.harness import until

DAY = 86_400


@pytest.mark.parametrize(
    ("settings", "faults"), [({"file_events": False}, {}), ({}, {"no_watches": True})], ids=["off", "out of watches"]
)
def test_without_file_events_the_scan_finds_everything(rig, settings, faults):
    rig.configure(scan_interval="0.1s", **settings)
    rig.start(**faults).approve(rig.ask())
    rig.save("acme")
    until(lambda: rig.entry() == "approved")
    if faults:
        until(lambda: "File events are off (inotify watch limit reached)" in rig.board())
    assert rig.health().status_code == 200


def test_a_change_drowned_in_a_flood_of_events_is_found_with_no_scan_due(rig):
    rig.configure(scan_interval="1d")
    rig.start().approve(rig.ask("noisy"))
    size = Path("/proc/sys/fs/inotify/max_queued_events")
    os.kill(rig.process.pid, signal.SIGSTOP)
    with ExitStack() as stack:
        # Two files in turn, since the kernel merges an event with the same one just before it.
        logs = [stack.enter_context(rig.path("noisy", name).open("wb", buffering=0)) for name in ("a.log", "b.log")]
        for number in range(1000 + (int(size.read_text()) if size.exists() else 20_000)):
            logs[number % 2].write(b".")
    rig.ask("drowned")
    os.kill(rig.process.pid, signal.SIGCONT)
    rig.approve("drowned")
    rig.approve(rig.ask("after"))


def test_a_jump_forward_expires_what_is_due_once_late_answers_had_their_minute(rig):
    rig.configure({"expire_after": "1d"})
    rig.start().link(rig.ask())
    rig.do("shift_clock", 2 * DAY)
    until(lambda: "clock jumped" in rig.log)
    assert rig.record()["status"] == "pending"
    rig.do("set_after_sleep", 0)
    rig.do("shift_clock", 3 * DAY)
    until(lambda: rig.entry() == "expired")
    assert rig.answer().status_code == 409 and rig.check().exit_code == 12
    rig.do("shift_clock", 0)
    rig.approve(rig.ask("second"))
    assert rig.answer().status_code == 409 and rig.events() == ["opened", "expired"]


def test_a_jump_back_holds_nothing_up(rig):
    rig.configure({"expire_after": "1d"})
    rig.twilio.fail(503, times=1)
    rig.start().ask()
    until(rig.twilio.calls)
    rig.do("shift_clock", -30 * DAY)
    rig.approve()
    rig.link(rig.ask("second"))
    rig.save("second", MANIFEST.replace("awaiting_approval", "running"))
    until(lambda: rig.record("second")["status"] == "withdrawn")
    assert rig.doubled() == 0 and rig.hitl("verify").returncode == 0


def test_a_second_gateway_is_refused_and_names_the_first(rig):
    rig.start().link(rig.ask())
    second = rig.hitl("serve", "--listen", "127.0.0.1:0")
    assert second.returncode == 1
    assert f"process {rig.process.pid} " in second.stderr and rig.url in second.stderr
    (rig.root / "other.yaml").write_text((rig.root / "hitl.yaml").read_text() + "state_dir: other\n")
    third = rig.hitl("serve", "--listen", "127.0.0.1:0", "--config", "other.yaml")
    assert third.returncode == 1 and "another state folder" in third.stderr
    rig.approve()
    assert len(rig.texts()) == 1


def test_sigterm_ends_it_with_streams_open(tmp_path):
    stop_with_open_streams(tmp_path, 20)


def test_open_boards_leave_files_to_record_an_answer_with(rig):
    rig.start(limit={"RLIMIT_NOFILE": 64})
    with ExitStack() as stack:
        open_streams(rig, stack, 70)
        rig.approve(rig.ask())


@pytest.mark.parametrize("part", ["watcher", "sender"])
def test_the_health_check_fails_when_a_part_has_died(rig, part):
    assert rig.start().health().status_code == 200
    rig.do("end_thread", part)
    rig.ask()
    until(lambda: rig.health().status_code == 503)
    assert [name for name, alive in rig.health().json()["parts"].items() if not alive] == [part]


@pytest.mark.parametrize("part", ["watcher", "sender"])
def test_the_health_check_fails_when_a_part_hangs(rig, part):
    rig.start().do("hang", part)
    rig.add()
    assert rig.health().status_code == 200
    rig.do("set_hung_after", 1)
    until(lambda: [name for name, alive in rig.health().json()["parts"].items() if not alive] == [part])
    assert rig.health().status_code == 503
