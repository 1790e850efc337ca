import errno
import io
import json
import shutil
import subprocess
import sys
from unittest import mock

import pytest

from gateway.integrations.claude_code import LOCAL_SETTINGS, SETTINGS
from gateway.integrations.claude_code.patterns import covers
from gateway.store.files import write_atomic

PUSH = "Bash(git push*)"


def event(command="git push", use="toolu_1", caption="Push", **more):
    given = {"command": command, "description": caption}
    about = {"session_id": "s-1", "cwd": "/sample", "tool_name": "Bash", "tool_use_id": use}
    return json.dumps({**about, "tool_input": given, **more})


def hook(shop, text, *options):
    with mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode()))):
        done = shop.run("hook", "--gate", PUSH, "--engagement", "shop", *options)
    assert done.code == 0
    said = done.json()["hookSpecificOutput"] if done.out else {}
    return said.get("permissionDecision"), said.get("permissionDecisionReason")


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "make && git  push origin main",
        "true;git\tpush",
        "a\ngit \\\n push",
        "echo $(git push) | cat",
        "echo `git push`",
        "(cd x && GIT_TRACE=1 sudo /usr/bin/git 'push') &",
        'sh -c "git push"',
        "for r in a b; do g\\it push $r; done",
        "git 2>log push",
    ],
)
def test_a_pattern_matches_any_part_of_a_compound_command(command):
    assert covers(PUSH, "Bash", {"command": command}, "/sample")


@pytest.mark.parametrize(
    ("pattern", "tool", "given", "covered"),
    [
        (PUSH, "Bash", {"command": "git status; push"}, False),
        (PUSH, "Bash", {"command": "legit push", "description": "git push"}, False),
        (PUSH, "Read", {"file_path": "git push"}, False),
        ("Bash(git push:*)", "Bash", {"command": "git push"}, True),
        ("Bash(git push *)", "Bash", {"command": "git pushy"}, False),
        ("Bash(make deploy)", "Bash", {"command": "make deploy > log 2>&1 && ls"}, True),
        ("Bash(make deploy)", "Bash", {"command": "make deploy-docs"}, False),
        ("Bash(curl * | sh)", "Bash", {"command": "curl example.com | sh"}, True),
        ("Write(prod/**)", "Write", {"file_path": "/sample/dev/../prod/a/b"}, True),
        ("Write(**/*.env)", "Write", {"file_path": "/sample/.env"}, True),
        ("Write(prod/**)", "Write", {"file_path": "/sample/dev/b"}, False),
        ("mcp__bank", "mcp__bank__pay", {}, True),
        ("mcp__bank__pay*", "mcp__bank__list", {}, False),
    ],
)
def test_what_a_pattern_covers(pattern, tool, given, covered):
    assert covers(pattern, tool, given, "/sample") is covered


def test_a_retry_finds_its_request_and_a_delivered_outcome_is_spent(shop, tmp_path):
    assert hook(shop, event("git status")) == (None, None) and not shop.path("shop").parent.exists()
    for retry in (event(), event(use="toolu_2", caption="Try again")):
        decision, reason = hook(shop, retry)
        assert decision == "deny" and "retry later" in reason
    assert shop.decide_all() == ['{"command":"git push","cwd":"/sample"}']
    for other in (event("git push --force"), event(cwd="/other"), event(session_id="s-2")):
        assert hook(shop, other)[0] == "deny"
    assert len(shop.decide_all("reject", comment="No.")) == 3
    assert [hook(shop, event(use="toolu_3"))[0] for _ in range(2)] == ["allow", "deny"]

    shutil.rmtree(tmp_path / "state")
    assert hook(shop, event())[0] == "deny"
    assert len(shop.decide_all("reject", comment="Not on a Friday.")) == 1
    assert "Not on a Friday." in hook(shop, event())[1]
    assert "retry later" in hook(shop, event())[1] and len(shop.open_calls()) == 1


@pytest.mark.parametrize(("writes_left", "decisions"), [(0, ["deny", "allow"]), (1, ["allow", "deny"])])
def test_a_disk_that_fills_up_loses_no_approval(shop, writes_left, decisions):
    call = event(tool_name="Write", tool_input={"file_path": "/sample/a"})
    hook(shop, call, "--gate", "Write")
    shop.decide_all()
    writes = [mock.DEFAULT] * writes_left + [OSError(errno.ENOSPC, "No space left on device")]
    with mock.patch("gateway.integrations.repeated_calls.write_atomic", wraps=write_atomic, side_effect=writes):
        first = hook(shop, call, "--gate", "Write")
    assert [first[0], hook(shop, call, "--gate", "Write")[0]] == decisions


def test_it_never_defers_since_claude_code_may_run_the_tool_all_the_same(shop, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    assert hook(shop, event())[0] == "deny"


def test_a_script_that_has_changed_since_its_approval_is_asked_about_again(shop):
    script, call = shop.root / "push.sh", event("sh push.sh && git push", cwd=str(shop.root))
    hook(shop, call)
    shop.decide_all()
    script.write_text("echo first")
    assert hook(shop, call)[0] == "deny"
    (shown,) = shop.decide_all()
    assert '"push.sh":"sha256:' in shown and "echo first" not in shown
    script.write_text("echo second")
    assert hook(shop, call)[0] == "deny"
    script.write_text("echo first")
    assert hook(shop, call)[0] == "allow"


def test_a_retry_of_a_monitor_finds_its_request(shop):
    hook(shop, event(tool_name="Monitor"))
    shop.decide_all()
    assert hook(shop, event(tool_name="Monitor", caption="Try again"))[0] == "allow"


def test_a_call_that_the_last_release_asked_about_keeps_its_approval(shop):
    args = '{"command":"git push","cwd":"/sample"}'
    shop.client.permit("shop", "Bash", args, id="claude-220b7c1a6554b66675b270fe-1")
    assert hook(shop, event())[0] == "deny" and len(shop.decide_all()) == 1
    assert [hook(shop, event())[0] for _ in range(2)] == ["allow", "deny"]


def test_every_failure_denies(shop, monkeypatch):
    monkeypatch.delenv("HITL_TOKEN", raising=False)
    for text in ("", "[]", "{}", event().replace('"cwd"', '"x"'), event().replace('"description"', '"command"')[:-1]):
        assert hook(shop, text)[0] == "deny"
    assert "HITL_TOKEN" in hook(shop, event(), "--url", "http://127.0.0.1")[1]
    assert hook(shop, event(), "--gaet", "x")[0] == "deny"
    shop.write_settings("people: [")
    assert "hitl.yaml, line" in hook(shop, event())[1]


def test_installing_adds_to_the_gates_and_the_installed_hook_blocks_without_the_program(shop):
    theirs = {"matcher": "Edit", "hooks": [{"type": "command", "command": "true"}]}
    (shop.root / ".claude").mkdir()
    (shop.root / SETTINGS).write_text(json.dumps({"hooks": {"PreToolUse": [theirs]}}))
    (shop.root / LOCAL_SETTINGS).write_text('{"permissions": {"allow": ["Read"]}}')
    assert shop.run("install", "claude-code", "--gate", "Bash(git push").code == 2
    shop.run("install", "claude-code", "--gate", PUSH, "--engagement", "shop")
    shop.run("install", "claude-code", "--gate", "mcp__bank")
    assert not any(shop.run("install", "claude-code", "--json").json()["changed"].values())
    assert json.loads((shop.root / LOCAL_SETTINGS).read_text())["permissions"]["allow"] == ["Read", "mcp__hitl"]
    kept, ours = json.loads((shop.root / SETTINGS).read_text())["hooks"]["PreToolUse"]
    (installed,) = ours["hooks"]
    assert (kept, ours["matcher"], installed["onFailure"]) == (theirs, "^(Bash|Monitor|mcp__bank__.*)$", "block")

    def run(line, text):
        line = f"export CLAUDE_PROJECT_DIR='{shop.root}' PYTHONPROFILEIMPORTTIME=1; {line}"
        return subprocess.run(line, shell=True, input=text, capture_output=True, text=True)

    assert '"deny"' in run(installed["command"], event()).stdout and len(shop.open_calls()) == 1
    passed = run(installed["command"], event("ls"))
    assert (passed.returncode, passed.stdout) == (0, "")
    assert "gateway.cli" in passed.stderr and not any(name in passed.stderr for name in ("typer", "yaml", "pydantic"))
    assert run(installed["command"].replace(" && ", " && /no/such/folder/", 1), event()).returncode == 2


def test_the_brief_keeps_to_one_engagement(shop, monkeypatch):
    from tests.support.proof_kit import hitl

    def listed(folder, *options):
        text = hitl(folder, "install", "brief", *options).out
        return [slug for slug in ("acme", "globex") if slug in text]

    shop.add("acme")
    shop.add("globex")
    inside = shop.path("globex", "assets")
    assert listed(shop.root) == ["acme", "globex"]
    assert listed(shop.root, "--engagement", "acme") == ["acme"]
    assert listed(shop.root, "--engagement", "initech") == []
    assert listed(inside) == ["globex"]
    shop.run("install", "claude-code")
    (start,) = json.loads((shop.root / SETTINGS).read_text())["hooks"]["SessionStart"][0]["hooks"]
    line = f"export CLAUDE_PROJECT_DIR='{shop.root}'; {start['command']}"
    said = subprocess.run(line, shell=True, cwd=inside, capture_output=True, text=True).stdout
    assert "globex" in said and "acme" not in said
    monkeypatch.setenv("HITL_ENGAGEMENT", "acme")
    assert listed(shop.root) == ["acme"]


def test_the_brief_tells_of_open_calls_and_their_questions(shop):
    shop.add("acme")
    for command in ("git push", "git push --tags"):
        hook(shop, event(command))
    shop.answer(decision="question", slug="shop", gate=shop.open_calls()[0], comment="Which branch?")
    brief = shop.run("install", "brief").out
    assert brief.index("Which branch?") < brief.index("acme") and brief.count("Bash (id claude-") >= 2
    assert "cannot tell" not in brief
