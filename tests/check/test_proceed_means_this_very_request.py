"""Shared gates, clones, cleans, restores, edits of the settings and every operator's act, in any order.

The model knows no gateway code. It keeps only who approved what, and whether that was used.
"""

import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from gateway import Client, GatewayError
from gateway.errors import HitlError
from gateway.services import operate
from gateway.services.audit.adopt import adopt
from tests.support.mishaps import back_up, cloned, restore_on_a_new_machine
from tests.support.world import PEOPLE, World

SHOP, GATE, FILE = "shop", "pay", "order.txt"
POLICY = "policies:\n  - {approvers: [dana, %s, sam], quorum: 2}\n"
CALLER = st.sampled_from("AB")
PERSON = st.sampled_from(["dana", "lee", "sam", "kim"])
reached = Counter()


@dataclass
class Shown:
    """One page that reviewers were given, and what became of it."""

    page: object
    attempt: str
    text: str
    gave_up_their_place: set = field(default_factory=set)
    approved_by: set = field(default_factory=set)
    adopted: bool = False
    void: bool = False
    used: bool = False
    granted: bool = False


class Shop(RuleBasedStateMachine):
    @initialize()
    def start(self):
        self.world = World(tempfile.mkdtemp(), PEOPLE + POLICY % "lee")
        self.client, self.folder = Client.local(self.world.root), self.world.path(SHOP, "")
        self.saved = self.world.root / "saved"
        self.attempts = {"A": "A1", "B": "B1"}
        self.shown, self.backed_up, self.approvers = [], None, {"dana", "lee", "sam"}
        self.asks("A", anew=False)
        self.watch()

    def teardown(self):
        if hasattr(self, "world"):
            self.world.gateway.database.close()
            shutil.rmtree(self.world.root)

    def void_all(self):
        for shown in self.shown:
            shown.void = True

    @rule()
    def watch(self):
        self.world.sync(SHOP)
        page = self.world.round(SHOP, GATE)
        if page and all(page.number != shown.page.number for shown in self.shown):
            text = (self.folder / "hitl/objects" / page.request.artifacts[0].sha256).read_text()
            self.shown.append(Shown(page, page.request.attempt, text))

    @rule(caller=CALLER, anew=st.booleans())
    def asks(self, caller, anew):
        self.attempts[caller] += "+" * anew
        with suppress(GatewayError):
            ask = {"summary": f"Pay {caller}", "files": {FILE: caller}, "attempt": self.attempts[caller]}
            if self.client.request(SHOP, GATE, requested_by="kim", **ask):
                assert self.grant(caller)

    @precondition(lambda self: self.shown)
    @rule(person=PERSON, decision=st.sampled_from(["approve", "reject", "request_changes"]), old=st.booleans())
    def answers(self, person, decision, old):
        shown = self.shown[-2 if old and len(self.shown) > 1 else -1]
        answer = self.world.answer(person, decision, slug=SHOP, gate=GATE, round_=shown.page, comment="Said.")
        if answer.kind == "accepted":
            reassigned = shown.gave_up_their_place
            assert person in (self.approvers - reassigned) | ({"lee"} if reassigned else set()) and not shown.void
            if decision == "approve":
                shown.approved_by.add(person)
                shown.granted = len(shown.approved_by & (self.approvers | ({"lee"} if reassigned else set()))) >= 2
            else:
                self.void_all()

    @rule(caller=CALLER, take=st.booleans())
    def is_approved(self, caller, take):
        self.asks(caller, anew=False)
        self.watch()
        for person in ("dana", "lee"):
            self.answers(person, "approve", old=False)
        if take:
            self.resumes(caller)

    @rule(caller=CALLER, take=st.booleans())
    def is_approved_and_reopened(self, caller, take):
        self.is_approved(caller, take)
        self.operator_steps_in("reopen")

    @rule(text=st.sampled_from("AB"))
    def agent_edits_the_file(self, text):
        self.world.write(SHOP, FILE, text)

    @rule(status=st.sampled_from(["approved", "running"]))
    def agent_lifts_the_halt(self, status):
        manifest = self.world.path(SHOP)
        manifest.write_text(manifest.read_text().replace("awaiting_approval", status))

    @rule()
    def folder_is_saved(self):
        shutil.rmtree(self.saved, ignore_errors=True)
        shutil.copytree(self.folder, self.saved)

    @precondition(lambda self: (self.saved / "hitl").exists())
    @rule()
    def saved_folder_is_put_back(self):
        shutil.rmtree(self.folder)
        shutil.copytree(self.saved, self.folder)

    @rule(caller=CALLER, seen=st.booleans())
    def folder_is_deleted_and_made_anew(self, caller, seen):
        shutil.rmtree(self.folder)
        shutil.rmtree(self.saved, ignore_errors=True)
        self.void_all()
        self.backed_up = None
        if seen:
            self.world.sync(SHOP)
        self.asks(caller, anew=False)
        reached["a new folder"] += 1

    @rule(caller=CALLER)
    def a_new_folder_claims_an_approval(self, caller):
        self.folder_is_deleted_and_made_anew(caller, seen=False)
        self.agent_lifts_the_halt("approved")
        self.resumes(caller)
        self.operator_steps_in("adopt")

    @rule(caller=CALLER)
    def a_copy_under_another_name_approves_nothing(self, caller):
        copy = shutil.copytree(self.folder, self.folder.with_name("copy"))
        assert not self.client.resume("copy", GATE, attempt=self.attempts[caller])
        shutil.rmtree(copy)

    @precondition(lambda self: self.shown)
    @rule(act=st.sampled_from(["dismiss", "reopen", "reassign", "remind", "revoke", "adopt"]))
    def operator_steps_in(self, act):
        self.watch()
        do = adopt if act == "adopt" else getattr(operate, act)
        whom = {"reassign": {"old": "sam", "new": "lee"}, "remind": {"person": None}, "revoke": {"person": "dana"}}
        by = {"by": self.world.gateway.settings.people["sam"], "via": "board", "reason": "Said.", **whom.get(act, {})}
        with suppress(HitlError):
            do(self.world.gateway, SHOP, GATE, **by)
            reached[act] += 1
            if act in ("dismiss", "reopen", "adopt"):
                self.void_all()
                self.watch()
            if act == "reassign":
                self.shown[-1].gave_up_their_place.add("sam")
            self.shown[-1].adopted |= act == "adopt"

    @rule(second=st.sampled_from(["lee", "sam"]))
    def settings_are_edited(self, second):
        self.world.configure(PEOPLE + POLICY % second)
        self.approvers = {"dana", second, "sam"}

    @rule(caller=CALLER)
    def a_clone_hands_out_nothing(self, caller):
        with cloned(self.world) as client, pytest.raises(GatewayError, match="--url"):
            client.resume(SHOP, GATE, attempt=self.attempts[caller])

    @rule()
    def git_cleans_the_records_away(self):
        shutil.rmtree(self.folder / "hitl", ignore_errors=True)
        reached["clean"] += 1

    @rule()
    def backup_is_made(self):
        self.watch()
        back_up(self.world)
        self.backed_up = [
            replace(one, approved_by={*one.approved_by}, gave_up_their_place={*one.gave_up_their_place})
            for one in self.shown
        ]
        self.halted_at_backup = (last := self.world.round(SHOP, GATE)) and not last.ended

    @precondition(lambda self: self.backed_up)
    @rule()
    def backup_is_restored(self):
        """What came after the backup is unknown there, so an approval that was waiting to be taken is void."""
        restore_on_a_new_machine(self.world, SHOP)
        shutil.rmtree(self.saved, ignore_errors=True)
        self.shown, self.backed_up = self.backed_up, None
        last = self.shown[-1]
        if self.halted_at_backup and (last.granted or last.adopted) and not last.used:
            self.void_all()
        reached["restore"] += 1

    @rule(caller=CALLER, take=st.booleans())
    def is_approved_backed_up_and_restored(self, caller, take):
        self.is_approved(caller, take=False)
        self.backup_is_made()
        if take:
            self.resumes(caller)
        self.backup_is_restored()

    @rule(restart=st.booleans())
    def time_passes(self, restart):
        self.world.time += timedelta(seconds=2)
        if restart:
            self.world.restart()

    def grant(self, caller):
        """The caller's own request, if the bytes that are there now have two approvals or were adopted."""
        text = (self.folder / FILE).read_text()
        own = (one for one in reversed(self.shown) if (one.attempt, one.text) == (self.attempts[caller], text))
        return next((one for one in own if not one.void and (one.adopted or one.granted)), None)

    @rule(caller=CALLER)
    def resumes(self, caller):
        result = self.client.resume(SHOP, GATE, attempt=self.attempts[caller])
        reached[result.next] += 1
        if result:
            grant = self.grant(caller)
            assert grant and not grant.used and grant.page.number == result.gate.round
            grant.used = True

    @invariant()
    def proceed_is_an_approval_of_the_caller_s_own_request(self):
        for caller, attempt in self.attempts.items():
            assert not self.client.check(SHOP, GATE, attempt=attempt) or self.grant(caller)


def test_in_any_order_of_events():
    Shop.TestCase.settings = settings(
        max_examples=40,
        stateful_step_count=25,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    Shop.TestCase().runTest()
    wanted = {"proceed", "already_taken", "revise", "repair", "a new folder", "dismiss", "reopen", "adopt"}
    assert {*wanted, "clean", "restore"} - reached.keys() == set(), (
        "the runs missed some of what they are meant to show"
    )
