"""One table of scenarios, run against the command, the local client and the remote one."""

import json
from dataclasses import dataclass, field

import pytest

from e2e.support.integrations import Reviewed
from gateway import Client, GatewayError
from gateway.presentation.results import to_json
from tests.support.calls import name_of
from tests.support.proof_kit import hitl

GATE = "plan"
REFUND = {"tool": "refund", "args": {"order": 42}, "id": "r-1"}


@dataclass
class Do:
    """A command, and what it has to say: `next` and the status, or a part of its refusal."""

    command: str
    given: dict = field(default_factory=dict)
    says: str = ""
    refuses: str = ""
    changed: bool | None = None


@dataclass
class Dana:
    """The reviewer answers."""

    decision: str = "approve"
    name: str = GATE


def at_gate(command, says="", *, refuses="", changed=None, **given):
    return Do(command, {"gate": GATE, **given}, says, refuses, changed)


def permit(says, **given):
    return Do("permit", {**REFUND, **given}, says)


ASKED = at_gate("request", "wait pending", changed=True, attempt="1", title="The plan", artifacts=["a.md"])
SCENARIOS = {
    "an-approval-is-taken-once": [
        ASKED,
        at_gate("request", "wait pending", changed=False, attempt="1", title="The plan"),
        at_gate("resume", "wait pending"),
        Dana(),
        at_gate("wait", "proceed approved", timeout=60),
        at_gate("resume", "proceed approved", key="run-1"),
        at_gate("resume", "proceed approved", key="run-1"),
        at_gate("resume", "already_taken approved", key="run-2"),
        at_gate("cancel", "already_taken approved", changed=False),
    ],
    "an-answered-attempt-asks-nothing-else": [
        ASKED,
        Dana(),
        at_gate("request", "proceed approved", changed=False, attempt="1", title="The plan", artifacts=["a.md"]),
        at_gate("request", refuses="already asked about something else", attempt="1", title="Another plan"),
        at_gate("request", refuses="already asked about something else", attempt="1", artifacts=["b.md"]),
        at_gate("request", refuses="already asked about something else", attempt="1", artifacts=["missing.md"]),
        at_gate("request", "proceed approved", changed=False, attempt="1", requested_by="a-later-run"),
        at_gate("check", "proceed approved"),
        at_gate("request", "wait pending", changed=True, attempt="2", title="Another plan"),
        at_gate("check", "repair stale", attempt="1"),
    ],
    "an-undecided-attempt-is-corrected": [
        ASKED,
        at_gate("request", "wait pending", changed=True, attempt="1", title="The plan, corrected"),
    ],
    "a-refusal-stays": [
        ASKED,
        Dana("reject"),
        at_gate("cancel", "stop rejected", changed=False),
        at_gate("request", "stop rejected", changed=False, attempt="1"),
    ],
    "a-request-is-withdrawn": [ASKED, at_gate("cancel", "revise withdrawn", changed=True)],
    "a-question-gets-its-reply": [
        ASKED,
        at_gate("reply", refuses="has no open question", text="Yes."),
        Dana("question"),
        at_gate("reply", "wait pending", changed=True, text="Yes."),
        at_gate("reply", "wait pending", changed=False, text="Yes."),
    ],
    "bad-input-is-refused": [
        at_gate("request", refuses="Did you mean `notes`", reveal=["note"]),
        at_gate("request", refuses="at most 1000", title="x" * 1001),
        ASKED,
        Do("check", {"gate": "plna"}, refuses="Did you mean `plan`"),
    ],
    "a-call-runs-once": [
        permit("wait pending"),
        Do("check", refuses="Use `hitl permit`"),
        Do("wait", {"timeout": 1}, refuses="Use `hitl permit`"),
        permit("stop mismatch", args={"order": 43}),
        Dana(name=name_of("r-1")),
        permit("proceed approved"),
        permit("already_taken approved"),
    ],
    "a-call-goes-by-its-id-where-a-gate-is-named": [
        permit("wait pending"),
        Do("reply", {"gate": "r-1", "text": "Yes."}, refuses="Call `r-1` of `refund` has no open question"),
        Do("cancel", {"gate": "r-1"}, "stop withdrawn", changed=True),
        Do("cancel", {"id": "r-1"}, "stop withdrawn", changed=False),
    ],
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Reviewed(tmp_path_factory.mktemp("project")) as served:
        served.start()
        served.secret = served.token("agent", "*")
        yield served


def by_command(project, slug, step):
    given = dict(step.given)
    by_place = ("tool", "text") if step.command in ("check", "wait") else ("gate", "tool", "text")
    words = [given.pop(name) for name in by_place if name in given]
    for name, value in given.items():
        values = [json.dumps(value)] if name == "args" else value if isinstance(value, list) else [value]
        words += [f"--{'artifact' if name == 'artifacts' else name.replace('_', '-')}={value}" for value in values]
    done = hitl(project.root, step.command, slug, *words, "--json")
    if done.code == 1:
        raise GatewayError(done.text)
    return done.json()


def by_local_client(project, slug, step):
    return to_json(getattr(Client.local(project.root), step.command)(slug, **step.given))


def by_remote_client(project, slug, step):
    return to_json(getattr(Client.remote(project.url, project.secret), step.command)(slug, **step.given))


@pytest.mark.parametrize("way", [by_command, by_local_client, by_remote_client])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario(project, monkeypatch, scenario, way):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    slug = f"{scenario}-{way.__name__}"
    for name in ("a.md", "b.md"):
        project.write(slug, name, f"A sample, {name}\n")
    for step in SCENARIOS[scenario]:
        if isinstance(step, Dana):
            project.answer(slug, step.name, step.decision, comment="A sample comment.")
        elif step.refuses:
            with pytest.raises(GatewayError) as refusal:
                way(project, slug, step)
            assert step.refuses in str(refusal.value), step
        else:
            result = way(project, slug, step)
            status = result["gates"][0]["status"] if "gates" in result else result["status"]
            assert f"{result['next']} {status}" == step.says, step
            assert step.changed in (None, result["changed"]), step
