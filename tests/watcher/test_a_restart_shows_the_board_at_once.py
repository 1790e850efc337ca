import shutil
import stat
import sys
import zipfile
from datetime import timedelta
from unittest.mock import patch

import pytest

from gateway import Client
from gateway.core.request.key import Scope
from gateway.services.audit.forget import forget
from gateway.services.monitoring import saved_summaries
from gateway.store.files import TEMP_PREFIX
from gateway.store.state import signing_keys
from gateway.watcher import Watcher
from tests.delivery.kit import Office
from tests.support.calls import name_of
from tests.support.proof_kit import hitl

ALL = {"a-idle", "b-done", "c-waiting"}


class Restarted(Office):
    """With a watcher whose steps the test makes. Each restart is as after a kill."""

    def restart(self):
        super().restart()
        self.live_summaries.progress = (0, 0)
        self.watcher, self.looked = Watcher(self.gateway, self.live_summaries), []
        self.gateway.listeners.append(lambda slug, _: self.looked.append(slug))

    def scan(self):
        list(self.watcher._scan())

    def work(self):
        """Reconcile all that is due, send what follows, and save the summaries."""
        schedule, passes = self.watcher._schedule, None
        with patch.object(schedule, "done", wraps=schedule.done) as done:
            while passes != done.call_count:
                passes = done.call_count
                self.watcher._work(backlog=True, wait=False)
        self.delivery_service.work()
        self.watcher._saved.write()

    def shown_at_once(self):
        self.restart()
        self.scan()
        assert self.looked == []
        return set(self.board())

    def board(self):
        return {summary.slug: summary for summary in self.live_summaries.all()}

    def saved(self, slug=""):
        return self.root / ".hitl/summaries" / slug


@pytest.fixture
def office(tmp_path, twilio):
    made = Restarted(tmp_path / "project", twilio)
    made.set(policy={"remind_after": "4h", "expire_after": "7d"})
    made.add("a-idle", sample="not-halted")
    made.add("b-done"), made.add("c-waiting")
    made.scan(), made.work()
    made.answer(slug="b-done", comment="Quagga it is.")
    made.work()
    made.edit("b-done", "awaiting_approval", "complete")
    made.scan(), made.work()
    made.time += timedelta(seconds=2)
    made.watcher.look_at_all(), made.work()
    yield made
    made.gateway.database.close()


def test_the_board_is_whole_before_anything_is_read_and_everything_is_still_read(office):
    before, texts = office.board(), office.texts()
    assert office.shown_at_once() == ALL
    assert office.board() == before and before["c-waiting"].open_gates and before["b-done"].decisions
    assert office.live_summaries.progress is None and office.live_summaries.unchecked == ALL
    written = {path: path.stat().st_ctime_ns for path in office.saved().iterdir()}
    office.work()
    assert office.looked == ["c-waiting", "a-idle", "b-done"] and not office.live_summaries.unchecked
    assert office.board() == before and office.texts() == texts
    assert written == {path: path.stat().st_ctime_ns for path in office.saved().iterdir()}


def test_a_first_start_reads_everything(office):
    shutil.rmtree(office.saved())
    assert office.shown_at_once() == set() and office.live_summaries.progress == (0, 3)
    office.work()
    assert set(office.looked) == ALL and office.live_summaries.progress is None


def test_a_change_does_not_wait_for_the_others_to_be_read_again(office):
    office.shown_at_once()
    office.edit("b-done", "Move", "Keep", "assets/plan.md")
    office.scan(), office.work()
    assert office.looked[0] == "b-done"


@pytest.mark.parametrize(
    "change",
    [
        lambda office: office.edit("b-done", "client:", "client: New"),
        lambda office: office.edit("b-done", "Move", "Keep", "assets/plan.md"),
        lambda office: office.path("b-done", "hitl/design-signoff.yaml").unlink(),
        lambda office: shutil.rmtree(office.root / ".hitl/records/b-done"),
        lambda office: office.saved("b-done").unlink(),
        lambda office: office.saved("b-done").write_bytes(b""),
        lambda office: (file := office.saved("b-done")).write_bytes(file.read_bytes().replace(b"Quagga", b"Okapis")),
        lambda office: shutil.copyfile(office.saved("a-idle"), office.saved("b-done")),
        lambda office: (office.saved("b-done").unlink(), office.saved("b-done").mkdir()),
    ],
    ids=["manifest", "artifact", "record", "copies", "missing", "empty", "damaged", "foreign", "folder"],
)
def test_what_has_changed_is_read_afresh(office, change):
    change(office)
    assert office.shown_at_once() == ALL - {"b-done"} and office.live_summaries.progress == (2, 3)
    office.work()
    assert set(office.board()) == ALL and office.live_summaries.progress is None
    assert office.record("b-done")["history"]


@pytest.mark.parametrize("what", ["people", "keys", "version"])
def test_nothing_is_shown_that_was_made_on_another_basis(office, monkeypatch, what):
    if what == "people":
        office.set(policy={"remind_after": "4h", "expire_after": "7d"}, lee={"name": "Lee Sato"})
    elif what == "keys":
        signing_keys.rotate(office.root / ".hitl")
    else:
        monkeypatch.setattr(saved_summaries, "VERSION", "99")
    assert office.shown_at_once() == set()
    office.work()
    assert office.shown_at_once() == ALL


def test_settings_without_a_bearing_on_the_board_cost_nothing(office):
    office.set(policy={"remind_after": "4h", "expire_after": "7d"}, max_messages_per_hour=5)
    assert office.shown_at_once() == ALL


def test_timers_ring_after_a_restart(office):
    office.time += timedelta(hours=5)
    assert office.shown_at_once() == ALL
    sent = len(office.texts())
    office.work()
    assert len(office.texts()) == sent + 1
    office.time += timedelta(days=8)
    assert office.shown_at_once() == ALL - {"c-waiting"}
    office.work()
    assert office.record("c-waiting")["status"] == "expired"


def test_who_is_waited_for_is_read_afresh_once_someone_is_back(office):
    office.set(dana={"away_until": str(office.time.date() + timedelta(days=2)), "delegate": "lee"})
    office.shown_at_once(), office.work()
    assert office.shown_at_once() == ALL
    office.time += timedelta(days=4)
    assert office.shown_at_once() == ALL - {"c-waiting"}


def test_what_no_stamp_shows_is_still_done(office):
    left = office.root / ".hitl/records/b-done" / f"{TEMP_PREFIX}left"
    left.touch()
    office.watcher.look_at_all(), office.work()
    office.gateway.database.close()
    for file in office.root.glob(".hitl/gateway.db*"):
        file.unlink()
    sent = len(office.texts())
    assert office.shown_at_once() == ALL
    office.work()
    assert len(office.texts()) == sent + 1 and not left.exists()


def test_an_answer_counts_from_the_first_moment_and_survives_a_kill(office):
    office.shown_at_once()
    assert office.answer(slug="c-waiting").kind == "accepted"
    assert office.shown_at_once() == ALL - {"c-waiting"}
    office.work()
    assert office.load("c-waiting")["hitl_approvals"]["design-signoff"]["status"] == "approved"


def test_open_calls_are_read_afresh_and_settled_ones_are_shown(office):
    client = Client.local(office.root)
    client.permit("b-done", "refund", {"order": 1}, id="r-1")
    office.scan(), office.work()
    assert office.shown_at_once() == ALL - {"b-done"}
    office.work()
    office.answer("sam", slug="b-done", gate=name_of("r-1"), decision="reject", comment="No.")
    office.work()
    before = office.board()
    assert len(before["b-done"].decisions) == 2
    assert office.shown_at_once() == ALL and office.board() == before
    client.permit("b-done", "refund", {"order": 2}, id="r-2")
    assert office.shown_at_once() == ALL - {"b-done"}
    office.work()
    assert [gate.call_id for gate in office.board()["b-done"].open_gates] == ["r-2"]


def test_saved_summaries_are_private_and_go_with_their_engagement(office, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert [stat.S_IMODE(office.saved(name).stat().st_mode) for name in ("", "b-done")] == [0o700, 0o600]
    backup = office.root.parent / "backup.zip"
    assert hitl(office.root, "backup", backup).code == 0
    with zipfile.ZipFile(backup) as archive:
        assert not [name for name in archive.namelist() if "summaries" in name]
    office.watcher._schedule.soon(Scope("b-done"))
    office.watcher._work(backlog=True, wait=False)
    shutil.rmtree(office.path("b-done", "."))
    assert b"Quagga" in office.saved("b-done").read_bytes()
    forget(office.gateway, "b-done", by=office.gateway.settings.people["sam"], reason="It ended.", via="board")
    office.watcher._saved.write()
    assert not office.saved("b-done").exists()
    shutil.rmtree(office.path("a-idle", "."))
    assert office.shown_at_once() == {"c-waiting"} == {path.name for path in office.saved().iterdir()}


def test_a_folder_that_cannot_be_written_only_makes_the_start_slow(office, caplog):
    shutil.rmtree(office.saved())
    office.saved().touch()
    assert office.shown_at_once() == set()
    office.work()
    assert set(office.board()) == ALL and caplog.text.count("cannot be saved") == 1


def test_the_board_is_incomplete_while_it_lacks_files_that_are_being_written(office):
    office.add("d-restless")
    office.restart()
    office.believe_files_after(3600)
    office.scan()
    office.watcher._reconcile("d-restless")
    assert "d-restless" not in office.board() and office.live_summaries.progress
    office.believe_files_after(0)
    office.work()
    assert "d-restless" in office.board() and office.live_summaries.progress is None
