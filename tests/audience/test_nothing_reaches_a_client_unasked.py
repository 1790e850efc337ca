import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest

from gateway import Client
from gateway.core.gate.missing_events import opening
from gateway.core.request.call import Call
from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services import operate
from gateway.services.recording import commit
from tests.support.board_site import GATE as GATE_PAGE
from tests.support.board_site import Board
from tests.support.calls import name_of
from tests.support.proof_kit import GATE, hitl
from tests.support.world import PEOPLE

TOKEN = "ghp_" + "aB3" * 12
TWO_OPERATORS = PEOPLE.replace("Kim Novak}", "Kim Novak, operator: true}")
COUNCIL = "phases: {design: {status: in_progress}}\nmeta_council: {active_halt: They are 60 days late paying.}\n"
HALTED = (
    "status: halted\nhalt_reason: They are 60 days late paying.\ncurrent_phase: design\n"
    "phases: {design: {status: in_progress, gate: design-signoff}}\n"
)
STAGES = "stages: [{name: Lead, approvers: [sam]}, {name: Client, approvers: [dana, lee]}]"


def policies(world, *texts, people=PEOPLE):
    world.configure(people + "policies:\n" + "".join(f"  - {{{text}}}\n" for text in texts))


def halt_internally(world, kind):
    """Returns the state of a call, a council halt or a top-level halt, once the gateway has seen it."""
    if kind == "call":
        Client.local(world.root).permit("acme", "refund", {"order": 42}, id="r-1")
        world.sync("acme", gate := name_of("r-1"))
    else:
        world.add(manifest=COUNCIL if kind == "council" else HALTED)
        world.later(minutes=1)
        gate = "meta-council" if kind == "council" else GATE
    return world.gateway.snapshot("acme", gate).state(gate)


every_kind = pytest.mark.parametrize("kind", ["call", "council", "run"])


@every_kind
@pytest.mark.parametrize("match", ["", "match: {engagement: 'acme*', gate: '*'}, "])
def test_the_operators_are_asked_in_the_place_of_clients(world, kind, match):
    policies(
        world, match + "approvers: [dana], decide_via: [web], escalate: {after: 1s, to: [lee]}, notify: [lee, sam]"
    )
    round_ = halt_internally(world, kind).open_round
    assert (round_.policy.people, round_.policy.decide_via) == (("sam",), ("web",))
    assert world.gateway.settings.notified(round_.request, "approved", internal=round_.policy.internal) == ("sam",)
    assert world.answer("dana", gate=round_.request.gate).kind == "forbidden"
    assert world.answer("sam", gate=round_.request.gate).round.status == "approved"


@pytest.mark.parametrize(
    ("kind", "match"), [("call", "tool: '*'"), ("council", "gate: Meta-Council"), ("run", f"gate: {GATE}")]
)
def test_a_policy_that_names_it_is_meant(world, kind, match):
    policies(world, f"match: {{{match}}}, approvers: [dana]")
    assert halt_internally(world, kind).open_round.policy.people == ("dana",)


@pytest.mark.parametrize(
    ("first", "asked"),
    [("", "lee"), (", decide_via: [web]", "sam"), (", quorum: 2", "sam"), (", require: passkey", "sam")],
)
def test_a_later_policy_that_names_the_tool_applies_unless_it_is_weaker(world, first, asked):
    policies(world, f"approvers: [dana, kim]{first}", "match: {tool: refund}, approvers: [lee]")
    assert halt_internally(world, "call").policy.people == (asked,)


@every_kind
@pytest.mark.parametrize("policy", ["approvers: [dana, lee], quorum: 2", STAGES])
def test_the_quorum_never_shrinks(world, kind, policy):
    policies(world, policy)
    state = halt_internally(world, kind)
    assert state.record is None and "too few of them" in state.blocked[0].message
    policies(world, policy, people=TWO_OPERATORS)
    assert halt_internally(world, kind).open_round.tally.needed == 2


@every_kind
def test_passkeys_stay_required(world, kind):
    policies(world, "approvers: [dana], require: passkey")
    assert "none is pinned for `sam`" in halt_internally(world, kind).blocked[0].message


def test_an_operators_delegate_is_not_asked_unless_she_is_an_operator(world):
    away = PEOPLE.replace("operator: true", "operator: true, away_until: 2030-01-01, delegate: dana")
    policies(world, "approvers: [dana]", people=away)
    assert world.answer("dana", gate=halt_internally(world, "call").id).kind == "forbidden"


def test_a_round_from_before_the_rule_keeps_its_policy(world):
    policies(world, "approvers: [dana]")
    Client.local(world.root).permit("acme", "refund", {"order": 42}, id="r-1")
    with world.gateway.locked("acme", name := name_of("r-1")) as snapshot:
        policy = snapshot.settings.policy_for("acme", name, call=Call.of("any", "refund", {}), internal=False)
        state = replace(snapshot.state(name), policy=policy)
        commit(world.gateway, snapshot, state, [opening(state)])
    world.sync("acme", name)
    assert [event.event.NAME for event in world.answer("dana", gate=name).round.events] == ["opened", "vote"]
    assert Client.local(world.root).permit("acme", "refund", {"order": 42}, id="r-1")


@pytest.mark.parametrize("reason", [True, False])
@pytest.mark.parametrize("answered", [True, False])
def test_the_operators_answer_to_a_top_level_halt_is_no_answer_to_the_gates_own(world, answered, reason):
    policies(world, "approvers: [dana]")
    world.add(manifest=HALTED if reason else HALTED.replace("halt_reason", "note"))
    world.later(minutes=1)
    if answered:
        world.answer("sam")
    world.edit("acme", "status: in_progress", "status: awaiting_approval")
    assert world.code(gate=GATE) == 10
    world.later()
    round_ = world.round()
    assert (round_.number, round_.policy.people, round_.request.reason) == (2, ("dana",), "")


@pytest.mark.parametrize(
    ("phase", "asked"),
    [
        ("status: Halted, reason: They are 60 days late paying.", "sam"),
        ("status: halted, halt_reason: They are 60 days late paying.", "sam"),
        ("status: halted, artifacts: [assets/plan.md]", "dana"),
        ("status: awaiting_approval", "dana"),
    ],
)
def test_a_phase_that_is_marked_halted_with_the_run_asks_no_client(world, phase, asked):
    policies(world, "approvers: [dana]")
    world.add(manifest=f"status: halted\ncurrent_phase: design\nphases: {{design: {{{phase}}}}}\n")
    world.later(minutes=1)
    world.edit("acme", "status: halted\n", "status: running\n")
    world.later(minutes=1)
    assert (world.round(gate="design").number, world.round(gate="design").policy.people) == (1, (asked,))
    world.answer(asked, gate="design")
    assert hitl(world.root, "resume", "acme", "design").code == world.code() == 0


@pytest.mark.parametrize(
    ("text", "blocked"),
    [
        ("Fee: 100 <!-- pad the fee -->", True),
        ("<div>\n<!--\npad the fee\n-->\n</div>", True),
        ("Fee: 100\n\n[//]: # (pad the fee)", True),
        ("Write `<!-- this -->`.\n\n```html\n<!-- or this -->\n```\n", False),
        ("An escaped \\<!-- is text, and so is &lt;!--.", False),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_markdown_comment_is_kept_from_a_client(world, text, blocked, encoding):
    world.add()
    world.write("acme", "assets/plan.md", text.encode(encoding))
    world.sync()
    assert (world.code(), world.path("acme", "hitl").exists()) == (13 if blocked else 10, not blocked)
    assert (
        hitl(world.root, "preview", world.path("acme", "assets/plan.md"), "--json").json()["flags"]
        == ["comments"] * blocked
    )


@pytest.fixture
def commented(world):
    world.write("acme", "plan.md", "Fee: 100 <!-- pad the fee -->")

    def request(*more):
        code = hitl(world.root, "request", "acme", GATE, "--artifact", "plan.md", *more).code
        world.later()
        return code or world.code()

    return request


@pytest.mark.parametrize(
    ("policy", "reveal", "code"),
    [
        ("approvers: [dana]", "notes", 13),
        ("approvers: [dana]", "comments", 10),
        ("approvers: [dana]", "notes,comments", 10),
        ("approvers: [sam]", "notes", 10),
        ("approvers: [sam], escalate: {after: 1d, to: [dana]}", "notes", 13),
        (STAGES, "notes", 13),
        ("approvers: [dana], block_flags: []", "notes", 10),
        ("approvers: [dana], block_flags: [macros]", "notes", 10),
        ("approvers: [sam], block_flags: [comments]", "comments", 13),
    ],
)
def test_hidden_content_blocks_unless_the_halt_or_the_policy_lets_it_through(world, commented, policy, reveal, code):
    policies(world, policy)
    assert commented("--reveal", reveal) == code


def test_a_misspelt_reveal_is_refused(world, commented):
    done = hitl(world.root, "request", "acme", GATE, "--artifact", "plan.md", "--reveal", "coments")
    assert done.code == 1 and "Did you mean `comments`" in done.text


def test_what_only_operators_were_given_is_checked_before_it_goes_further(world, commented):
    policies(world, "approvers: [sam]")
    assert commented() == 10
    sam = world.gateway.settings.people["sam"]
    with pytest.raises(HitlError, match="has comments"):
        operate.reassign(world.gateway, "acme", GATE, old="sam", new="dana", by=sam, reason="Hers.", via="board")
    policies(world, "approvers: [dana]")
    for _ in range(2):
        world.later()
        assert (world.code(), world.gateway.snapshot("acme").state(GATE).open_round) == (13, None)
    assert commented("--reveal", "comments") == 10 and world.answer().kind == "accepted"


@pytest.mark.parametrize("name", ["old.doc", "damaged.docx", "pack.ZIP", "offer.html"])
def test_a_file_that_cannot_be_checked_passes_with_a_notice(world, name):
    world.write("acme", name, b"\xd0\xcf sample")
    hitl(world.root, "request", "acme", GATE, "--artifact", name)
    world.sync()
    assert world.code() == 10 and any(f"{name} cannot be checked" in text for text in to_json(world.check())["notices"])


@pytest.mark.parametrize(
    ("policy", "in_lead", "in_client"),
    [
        (f"{STAGES}, escalate: {{after: 1h, to: [lee]}}", (), ("lee",)),
        (f"{STAGES}, escalate: {{after: 1h, to: [kim]}}", (), ("kim",)),
        (STAGES.replace("[sam]", "[sam], escalate: {after: 1h, to: [kim, lee]}"), ("kim",), ()),
        (STAGES.replace("lee]", "lee], escalate: {after: 1h, to: [kim]}"), (), ("kim",)),
    ],
)
def test_an_escalation_brings_nobody_into_a_stage_before_their_own(world, policy, in_lead, in_client):
    policies(world, policy)
    world.sync(world.add())
    world.later(hours=2)
    assert world.round().tally.awaited == ("sam", *in_lead) and world.answer("lee").kind == "forbidden"
    world.answer("sam")
    world.later(hours=2)
    assert world.round().escalated.get(1, ()) == in_client and hitl(world.root, "verify").code == 0


def test_a_new_client_changes_only_the_last_stage_and_has_only_her_engagements(world):
    policies(world, f"{STAGES}, decide_via: [web], remind_after: 4h, block_flags: []")
    wider = world.gateway.settings.rules[0]
    for person, more in (("ava", ("--name", "Ava")), ("ben", ("--name", "Ben"))):
        assert hitl(world.root, "people", "add", person, *more, "--approves", "zebra*").code == 0
    assert hitl(world.root, "people", "add", "ava", "--update", "--approves", "yak", "--approves", "zebra-2").code == 0
    assert hitl(world.root, "people", "add", "dana", "--update", "--approves", "yak").code == 0
    world.restart()
    settings = world.gateway.settings
    lead, client = wider.policy.stages
    assert settings.policy_for("zebra-1", GATE) == replace(
        wider.policy, stages=(lead, replace(client, approvers=("ava", "ben")))
    )
    assert settings.rule_for("zebra-1", GATE).block_flags == () and settings.rules[-1].policy == wider.policy
    engagements = {name: settings.people[name].engagements for name in ("ava", "ben", "dana")}
    assert engagements == {"ava": ("zebra*", "yak"), "ben": ("zebra*",), "dana": ("*",)}


def test_three_clients_take_three_policies(tmp_path):
    assert hitl(tmp_path, "setup", "--yes", "--no-test").code == 0
    for name in ("ava", "ben", "cy"):
        assert hitl(tmp_path, "people", "add", name, "--name", name, "--approves", f"{name}*").code == 0
    assert (tmp_path / "hitl.yaml").read_text().count("\n  - match:") + (tmp_path / "hitl.yaml").read_text().count(
        "\n  - {match"
    ) == 3


def test_a_colleague_with_one_client_is_offered_no_other_clients_people(world):
    people = PEOPLE.replace("Kim Novak}", "Kim Novak, operator: true, engagements: ['acme*']}")
    policies(
        world,
        "match: {engagement: 'acme*'}, approvers: [dana]",
        "match: {engagement: zebra}, approvers: [lee]",
        people=people,
    )
    world.sync(world.add())
    board = Board(world, "kim")
    assert "Lee" not in board.page(GATE_PAGE).words and "Sam Okoro" in board.page(GATE_PAGE).words
    for act in ("reassign", "revoke"):
        refused = board.act(act, person="dana" if act == "reassign" else "lee", to="lee")
        assert refused.status_code == 422 and "Lee Tanaka" not in refused.text
    assert "Lee Tanaka (zebra)" in Board(world).page(GATE_PAGE).words


def holders(world, secret):
    return [path for path in world.root.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


@pytest.mark.parametrize("args", [{"token": TOKEN}, {"script": f"set -e\n{TOKEN} "}, {"env": [{"GH": f"x={TOKEN}"}]}])
def test_a_secret_in_a_calls_arguments_blocks_and_is_not_stored(world, args):
    permit = Client.local(world.root).permit("acme", "push", args, id="p-1")
    assert (permit.exit_code, permit.status) == (13, "blocked") and "looks like a secret" in permit.problems[0]
    assert holders(world, TOKEN) == [] and TOKEN not in repr(permit)
    assert Client.local(world.root).permit("acme", "push", {"token": "ghp_ is a prefix"}, id="p-1").next == "wait"


@pytest.mark.parametrize(("name", "secret"), [(".env", "PASSWORD=sample-9f2c"), ("deploy.py", TOKEN)])
def test_a_secret_in_a_patch_blocks_and_is_not_stored(world, tmp_path, name, secret):
    (repo := tmp_path / "repo").mkdir()
    git = ["git", "-C", repo, "-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for files in ({"a.txt": "one"}, {"a.txt": "two", name: secret}):
        for file, text in files.items():
            (repo / file).write_text(text)
        subprocess.run([*git, "add", "-A"], check=True)
        subprocess.run([*git, "commit", "-qm", "Sample"], check=True)
    done = hitl(world.root, "request", "acme", "merge", "--git-diff", "HEAD~1..HEAD", "--repo", repo)
    world.later()
    assert f"changes {name}, which looks like a secret" in done.text
    assert (world.code(), holders(world, secret), world.path("acme", "hitl").exists()) == (13, [], False)

    world.write("beta", "own.diff", subprocess.run([*git, "diff", "HEAD~1"], capture_output=True).stdout)
    hitl(world.root, "request", "beta", "merge", "--artifact", "own.diff")
    assert world.code("beta") == 13


def test_a_token_in_a_folder_or_in_the_wording_blocks(world):
    world.write("acme", "src/deploy.py", TOKEN)
    hitl(world.root, "request", "acme", "files", "--artifact", "src")
    hitl(world.root, "request", "acme", "words", "--summary", f"Use {TOKEN}.")
    world.later()
    assert [gate["status"] for gate in to_json(world.check())["gates"]] == ["blocked"] * 2


def test_a_status_that_might_be_a_halt_holds_the_round(world):
    policies(world, "approvers: [dana, lee, kim], quorum: 3")
    world.sync(world.add())
    for person in ("dana", "lee"):
        world.answer(person)
    world.edit("acme", "awaiting_approval", "awaiting_aproval")
    world.later(seconds=5)
    assert (world.code(), world.code(gate=GATE), world.record()["status"]) == (13, 13, "pending")
    world.edit("acme", "awaiting_aproval", "awaiting_approval")
    world.time += timedelta(seconds=5)
    world.sync()
    assert (world.answer("kim").round.number, world.code()) == (1, 0)


def test_a_secret_in_a_calls_id_blocks_and_is_not_stored(world):
    assert Client.local(world.root).permit("acme", "push", {}, id=TOKEN).status == "blocked"
    assert holders(world, TOKEN) == [] and not [*world.root.rglob("*ghp_*")]
