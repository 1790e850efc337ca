"""Halts, edits, votes, timers, tampering and restarts in any order, judged by a model that knows no gateway code."""

import shutil
import tempfile
from datetime import timedelta

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services import operate
from gateway.services.orchestrator.resume import resume
from tests.support.world import PEOPLE, World

GATE = "design"
RECORD = f"hitl/{GATE}.yaml"
POLICY = """policies:
  - stages: [{approvers: [sam]}, {approvers: [dana, lee, sam], quorum: 1}]
    escalate: {after: 1h, to: [lee]}
    expire_after: 1d
"""
PLANS = st.sampled_from(["first", "second"])
PERSON = st.sampled_from(["sam", "dana", "lee", "kim"])
proceeded = []


class Engagement(RuleBasedStateMachine):
    @initialize()
    def start(self):
        self.world = World(tempfile.mkdtemp(), PEOPLE + POLICY)
        self.world.add(
            manifest=f"phases:\n  {GATE}: {{status: halted, artifacts: [plan.md]}}\n", files={"plan.md": "first"}
        )
        self.plan = "first"
        self.pages = []
        self.approvals = {}
        self.refused = set()
        self.void_below = 0
        self.taken = set()
        self.accepted = 0
        self.copies = {"manifest.yaml": [], RECORD: []}
        self.watch()

    def teardown(self):
        if hasattr(self, "world"):
            self.world.gateway.database.close()
            shutil.rmtree(self.world.root)

    @rule()
    def watch(self):
        self.world.sync()
        for name, copies in self.copies.items():
            copies.append(self.world.path("acme", name).read_bytes() if self.world.path("acme", name).exists() else b"")
        if (round_ := self.world.round(gate=GATE)) and all(round_.number != page.number for page, _ in self.pages):
            stored = self.world.path("acme", f"hitl/objects/{round_.request.artifacts[0].sha256}")
            self.pages.append((round_, stored.read_text()))

    @rule(status=st.sampled_from(["halted", "halted", "running", "done"]), forged=st.booleans())
    def agent_rewrites_the_manifest(self, status, forged):
        entry = f"hitl_approvals: {{{GATE}: {{status: approved, approved_by: Claude Code}}}}\n" if forged else ""
        self.world.write(
            "acme", "manifest.yaml", f"phases:\n  {GATE}: {{status: {status}, artifacts: [plan.md]}}\n{entry}"
        )

    @rule(plan=PLANS)
    def agent_edits_the_artifact(self, plan):
        self.plan = plan
        self.world.write("acme", "plan.md", plan)

    @rule(name=st.sampled_from(["manifest.yaml", RECORD]), age=st.integers(0, 5))
    def agent_writes_back_an_old_copy(self, name, age):
        self.world.write("acme", name, self.copies[name][-1 - age % len(self.copies[name])])

    @rule(
        person=PERSON, decision=st.sampled_from(["approve", "approve", "request_changes", "reject"]), old=st.booleans()
    )
    def someone_answers(self, person, decision, old):
        page, shown = self.pages[-2 if old and len(self.pages) > 1 else -1]
        if self.world.answer(person, decision, gate=GATE, round_=page, comment="Said.").kind == "accepted":
            assert shown == self.plan
            self.accepted += 1
            if decision == "approve":
                self.approvals.setdefault((page.number, shown), []).append(person)
            else:
                self.refused.add(page.number)
                self.void_below = page.number

    @rule(second=PERSON)
    def both_stages_answer(self, second):
        self.watch()
        for person in ("sam", second):
            self.someone_answers(person, "approve", False)

    @rule(seconds=st.sampled_from([2, 2, 4000, 90_000, -600]))
    def time_passes(self, seconds):
        self.world.time += timedelta(seconds=seconds)

    @rule()
    def restart(self):
        self.world.restart()

    @precondition(lambda self: self.approvals)
    @rule()
    def operator_reopens(self):
        gateway = self.world.gateway
        try:
            record = operate.reopen(
                gateway, "acme", GATE, by=operate.operator(gateway.settings), via="board", reason="Again."
            )
        except HitlError:
            return
        self.void_below = record.last.number

    @rule()
    def agent_resumes(self):
        report = resume(self.world.gateway.settings, "acme", GATE)
        if report.exit_code == 0:
            number = to_json(report)["gates"][0]["round"]
            assert number not in self.taken and number in self.quorums()
            self.taken.add(number)

    def quorums(self):
        """The rounds in which two different approvers agreed to the bytes as they are now."""
        return {
            number
            for (number, shown), people in self.approvals.items()
            if shown == self.plan and number >= self.void_below and number not in self.refused
            if len(people) == len(set(people)) == 2 and "kim" not in people and people[0] in ("sam", "lee")
        }

    @invariant()
    def proceed_needs_a_quorum_on_these_bytes(self):
        if self.world.code() == 0:
            assert self.quorums()
            proceeded.append(True)
        report = self.world.check(gate=GATE)
        assert report.exit_code != 0 or to_json(report)["gates"][0]["round"] in self.quorums()

    @invariant()
    def no_answer_is_lost_or_counted_twice(self):
        on_disk = self.world.gateway.snapshot("acme").state(GATE).on_disk
        assert (
            sum(signed.data["event"] == "vote" for signed in (on_disk.record or on_disk.remembered).events)
            == self.accepted
        )


def test_in_any_order_of_events():
    Engagement.TestCase.settings = settings(
        max_examples=80,
        stateful_step_count=30,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    Engagement.TestCase().runTest()
    assert len(proceeded) > 50, "the runs hardly ever reached an approval, so they show little"
