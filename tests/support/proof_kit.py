"""A gate with every kind of event, and the `hitl` program run in this process."""

import contextlib
import io
import json
import sys
from datetime import timedelta
from types import SimpleNamespace
from unittest import mock

from gateway.cli import main
from gateway.core.answers.attachments import Upload
from gateway.core.gate.missing_events import about
from gateway.core.record.events import Note, Postponed
from gateway.services import operate
from gateway.services.audit.adopt import adopt
from gateway.services.orchestrator.replies import reply
from gateway.services.recording import commit
from gateway.store.state import signing_keys
from tests.support.world import PEOPLE

GATE = "design-signoff"
RECORD = f"hitl/{GATE}.yaml"
POLICY = "policies:\n  - {approvers: [dana, lee], escalate: {after: 1d, to: [sam]}, expire_after: %s}\n"
CLAIMED = """\
client: Acme Corp (sample)
current_phase: design
phases:
  discovery: {status: complete, artifacts: [contracts/contract-1.yaml]}
  design:
    status: complete
    gate: design-signoff
    title: Approve the target architecture
    summary: The shop moves in two steps.
    refs: {run_id: r-42}
    artifacts: [contracts/contract-2.yaml, assets/plan.md]
    fields: [{id: budget, type: number}]
hitl_approvals:
  design-signoff: {status: approved, approved_by: Pat, score: 0.94}
"""


def hitl(folder, *args):
    out, err = io.StringIO(), io.StringIO()
    argv = mock.patch.object(sys, "argv", ["hitl", *map(str, args)])
    with contextlib.chdir(folder), argv, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            code = stop.code
    text = out.getvalue()
    return SimpleNamespace(code=code, out=text, text=text + err.getvalue(), json=lambda: json.loads(text))


def key_of(world):
    return signing_keys.signer(world.root / ".hitl").public_key


def approved(world, **answer):
    world.add()
    world.sync()
    assert world.answer(**answer).kind == "accepted"


def postpone(world, gate):
    """By a minute, as the gateway does for a request that quiet hours hold back."""
    hold = Postponed("quiet_hours", world.now(), world.now() + timedelta(minutes=1))
    with world.gateway.locked("acme") as snapshot:
        state = snapshot.state(gate)
        commit(world.gateway, snapshot, state, [about(state.last, hold)])


def converse(world, gate):
    """A question, its reply, and a slip that is taken back."""
    assert world.answer("dana", "question", gate=gate, comment="Which shop?").kind == "accepted"
    reply(world.gateway.settings, "acme", gate, "The web shop.")
    assert world.answer("dana", "reject", gate=gate, uploads=[Upload("marked.md", b"No.")]).kind == "accepted"
    assert world.answer("dana", "retract", gate=gate).kind == "accepted"


def with_every_event(world):
    world.configure(PEOPLE + POLICY % "3d")
    world.add(manifest=CLAIMED)
    by = {"by": world.gateway.settings.people["sam"], "via": "board", "reason": "Agreed in the kickoff."}
    where = (world.gateway, "acme", GATE)
    adopt(*where, **by)
    world.edit("acme", "status: complete\n    gate", "status: awaiting_approval\n    gate")
    world.sync()
    postpone(world, GATE)
    converse(world, GATE)
    operate.remind(*where, person=None, **by)
    operate.revoke(*where, person="lee", **by)
    operate.reassign(*where, old="lee", new="kim", **by)
    world.configure(PEOPLE + POLICY % "2d")
    world.later(days=1, hours=1)
    world.later(days=1)
    operate.dismiss(*where, **by)
    operate.reopen(*where, **by)
    note = Note(artifact="assets/plan.md", quote="the shop", comment="Which one?")
    world.answer("dana", "request_changes", comment='=HYPERLINK("x") <script>alert(1)</script>', notes=[note])
    world.write("acme", "assets/plan.md", "# Plan\n\nMove the web shop.\n")
    world.later(hours=2)
    assert world.answer("dana", comment="Looks right.", channel="sms", values={"budget": ["12.5"]}).kind == "accepted"
