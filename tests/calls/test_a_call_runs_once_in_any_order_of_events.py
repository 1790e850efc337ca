"""Calls under clones, cleans, renames, restores, reopening and edits of the settings, in any order.

The model knows no gateway code. It keeps only whether a person's approval of a call is waiting to be used.
"""

import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from gateway import GatewayError
from gateway.errors import HitlError
from gateway.services import operate
from gateway.services.reconcile import reconcile
from tests.calls.conftest import ARGS, Shop
from tests.support.calls import name_of
from tests.support.mishaps import back_up, cloned, restore_on_a_new_machine
from tests.support.world import PEOPLE

IDS = ("one", "two")
ID = st.sampled_from(IDS)
POLICIES = {
    "match: {tool: refund}, approvers: [dana]": "dana",
    "match: {tool: refund}, approvers: [lee], max_age: 1d": "lee",
    "approvers: [dana]": "sam",
    "match: {tool: refund}, approvers: [dana], require: passkey": None,
}
"""Each with the one person who can approve under it."""
reached = Counter()


@dataclass
class Call:
    approved: bool = False
    refused: bool = False
    ran: bool = False


class Calls(RuleBasedStateMachine):
    @initialize()
    def start(self):
        self.shop = Shop(Path(tempfile.mkdtemp()) / "project")
        self.calls, self.backed_up = {name: Call() for name in IDS}, None
        self.settings_are_edited(next(iter(POLICIES)))
        for name in IDS:
            self.shop.ask(name)

    def teardown(self):
        if hasattr(self, "shop"):
            self.shop.gateway.database.close()
            shutil.rmtree(self.shop.root.parent)

    @rule(policy=st.sampled_from([*POLICIES]))
    def settings_are_edited(self, policy):
        self.shop.configure(f"{PEOPLE}policies: [{{{policy}}}]\n")
        self.approver = POLICIES[policy]

    @rule()
    def gateway_looks(self):
        reconcile(self.shop.gateway, "shop", sweep=True)
        for name in IDS:
            self.shop.tend(name)

    @rule(
        name=ID,
        who=st.sampled_from([None, None, "dana"]),
        decision=st.sampled_from(["approve", "approve", "reject", "retract"]),
    )
    def someone_answers(self, name, who, decision):
        self.shop.permit(name, take=False)
        self.shop.tend(name)
        person, call = who or self.approver or "dana", self.calls[name]
        if self.shop.round("shop", name_of(name)) and self.shop.decide(name, decision, person).kind == "accepted":
            assert not (call.ran or call.refused) and (decision != "approve" or person == self.approver)
            call.approved, call.refused = decision == "approve", decision == "reject"

    @rule(name=ID)
    def caller_asks(self, name):
        permit, call = self.shop.permit(name), self.calls[name]
        reached[permit.next] += 1
        if permit:
            assert call.approved and not call.ran
            call.approved, call.ran = False, True

    @rule(name=ID, take=st.booleans())
    def is_approved(self, name, take):
        self.someone_answers(name, None, "approve")
        for _ in range(2 * take):
            self.caller_asks(name)

    @rule(name=ID)
    def caller_cancels(self, name):
        with suppress(GatewayError):
            if self.shop.cancel(name).changed:
                self.calls[name].approved = False

    @rule(name=ID, act=st.sampled_from([operate.reopen, operate.dismiss]))
    def operator_steps_in(self, name, act):
        sam, call = self.shop.gateway.settings.people["sam"], self.calls[name]
        with suppress(HitlError):
            act(self.shop.gateway, "shop", name_of(name), by=sam, reason="Said.", via="board")
            assert not (call.ran or call.refused)
            call.approved = False
            reached[act.__name__] += 1

    @rule(name=ID)
    def a_clone_hands_out_nothing(self, name):
        with cloned(self.shop) as client, pytest.raises(GatewayError, match="--url"):
            client.permit("shop", "refund", ARGS, id=name)

    @rule(part=st.sampled_from(["", "hitl", "hitl/calls/taken"]))
    def git_cleans(self, part):
        shutil.rmtree(self.shop.path("shop", part), ignore_errors=True)

    @rule()
    def folder_is_renamed(self):
        shutil.rmtree(self.shop.path("store", ""), ignore_errors=True)
        with suppress(FileNotFoundError):
            self.shop.path("shop", "").rename(self.shop.path("store", ""))

    @rule()
    def backup_is_made(self):
        back_up(self.shop)
        self.backed_up = {name: replace(call, approved=False) for name, call in self.calls.items()}

    @precondition(lambda self: self.backed_up)
    @rule()
    def backup_is_restored(self):
        """Whatever has happened since, no approval in it may be used without a person's new word."""
        restore_on_a_new_machine(self.shop, "shop")
        self.calls = {name: replace(call) for name, call in self.backed_up.items()}
        reached["restore"] += 1

    @invariant()
    def each_id_says_what_became_of_it(self):
        for name, call in self.calls.items():
            said = self.shop.permit(name, take=False).next
            assert (said == "already_taken") == call.ran
            assert said != "proceed" or call.approved
            assert said == "stop" or not call.refused


def test_in_any_order_of_events():
    Calls.TestCase.settings = settings(
        max_examples=40,
        stateful_step_count=25,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    Calls.TestCase().runTest()
    wanted = {"proceed", "already_taken", "stop", "restore", "reopen", "dismiss"}
    assert wanted - reached.keys() == set(), "the runs missed some of what they are meant to show"
