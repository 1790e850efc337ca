import json
from datetime import timedelta

import pytest

from gateway.cli.options import load
from gateway.core.settings import SettingsError
from tests.support.world import Project

FULL = """\
engagements: clients
listen: 0.0.0.0:9000
public_url: https://gates.example.com/approvals/
people:
  dana: {name: Дана Рейес, sms: +12025550142, quiet_hours: 21:00-08:00, timezone: Europe/Lisbon}
  sam: {name: Sam Okoro, operator: yes}
channels:
  sms: {account_sid: AC1, auth_token: "${SAMPLE_TOKEN}", from: "+12025550100"}
policies:
  - approvers: [dana, sam]
    remind_after: 1h30m
"""


def read(tmp_path, text, *, serving=True):
    (tmp_path / "hitl.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(tmp_path / "hitl.yaml", None, serving=serving)


@pytest.mark.parametrize(
    "saved",
    [
        FULL,
        FULL.replace("\n", "\r\n"),
        FULL.encode("utf-8-sig"),
        FULL.encode("utf-16"),
        FULL.replace("public_url", "Public-URL").replace("approvers", "APPROVERS").replace("sms:", "SMS:"),
    ],
)
def test_however_they_are_saved_they_read_the_same(tmp_path, monkeypatch, saved):
    monkeypatch.setenv("SAMPLE_TOKEN", "a: secret")
    settings = read(tmp_path, saved)
    assert (settings.engagements, settings.state_dir) == (tmp_path / "clients", tmp_path / ".hitl")
    assert (settings.url, settings.base_path, settings.port) == (
        "https://gates.example.com/approvals",
        "/approvals",
        9000,
    )
    assert (settings.name_of("dana"), settings.people["dana"].addresses["sms"].text) == ("Дана Рейес", "+12025550142")
    assert settings.channels["sms"].values["auth_token"].text == "a: secret"
    assert settings.policy_for("acme", "x").remind_after == timedelta(minutes=90)
    assert "a: secret" not in repr(settings)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("listen: 1\npolices: []", "line 2: Unknown key `polices` in the settings. Did you mean `policies`?"),
        ("people:\n  a: {smss: x}", "line 2: Unknown key `smss` in the person `a`. Did you mean `sms`?"),
        ("people: {a: {}}\npolicies:\n- approvers: [a]\n  quorum: 2", "line 4: The quorum is 2"),
        ("people: {a: {}}\ngroups: {b: [a], c: [b]}", "line 2: `c` names the group `b`"),
        ("people:\n  a: {engagements: [clients/acme]}", "line 2: `engagements` has the path `clients/acme`"),
        ("people: {a: {}}\npolicies:\n- stages: [{approvers: a}, {approvers: a}]", "line 3: These stages cannot"),
        ("policies:\n- expire_after: 7", "line 2: `expire_after` is `7`. Write a duration"),
        ("policies:\n- decide_via: [wb]", "Did you mean `web`?"),
        ("policies:\n- escalate: {after: 1d}", "needs both"),
        ("people:\n  a: {timezone: Europe/Lisboa}", "Did you mean `Europe/Lisbon`?"),
        ("people:\n  a: {away_until: 01/02/2026}", "YYYY-MM-DD"),
        ("people:\n  a: {delegate: a}", "not another of `people`"),
        ("people: [a]", "must be a map"),
        ("public_url: gates.example.com", "not a plain web address"),
        ("listen: localhost", "Write a host and a port"),
        ("trusted_keys: [abc]", "not a public key"),
        ("version: 2", "Upgrade"),
        ("```yaml\nversion: 1\n```", "line 1: The file holds a Markdown code fence"),
        ("version:\xa01\nlisten: 1", "line 1: A no-break space"),
        ("channels:\n  telegram: {bot_token: ${X}}", "line 2: A `${NAME}` stands bare"),
        ("listen: 1\nlisten: 2", "line 2"),
        (FULL, "line 8: `auth_token` reads the environment variable SAMPLE_TOKEN"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cure(tmp_path, text, says):
    with pytest.raises(SettingsError) as caught:
        read(tmp_path, text)
    assert str(caught.value).startswith(f"{tmp_path}/hitl.yaml, line ")
    assert says in str(caught.value)


def test_the_orchestrator_needs_no_secret(tmp_path):
    assert read(tmp_path, FULL, serving=False).people["sam"].operator


def test_the_settings_are_found_by_option_then_variable_then_folder(tmp_path, monkeypatch):
    for name in ("option", "variable", "hitl"):
        (tmp_path / f"{name}.yaml").write_text(f"engagements: {name}")
    monkeypatch.chdir(tmp_path)
    assert load(None, None).engagements.name == "hitl"
    monkeypatch.setenv("HITL_CONFIG", "variable.yaml")
    assert load(None, None).engagements.name == "variable"
    assert load(tmp_path / "option.yaml", None).engagements.name == "option"


def test_with_no_settings_every_way_to_name_the_folder_finds_one_state(tmp_path, monkeypatch):
    project = Project(tmp_path / "project", settings=None)
    monkeypatch.chdir(tmp_path)
    named = [load(None, project.root), load(None, project.root / "engagements")]
    monkeypatch.chdir(project.root)
    assert {(one.engagements, one.state_dir) for one in (*named, load(None, None))} == {
        (project.root / "engagements", project.root / ".hitl")
    }


def test_check_says_when_it_cannot_tell(world):
    world.add()
    world.add("broken", sample="duplicate-key")
    for args, says in (
        (["acmee"], "Did you mean `acme`?"),
        (["acme", "--gate", "design"], "That phase's gate is `design-signoff`"),
        (["broken"], "line 5"),
        (["acme", "--config", "nowhere.yaml"], "cannot be read"),
    ):
        done = world.hitl("check", *args, "--json")
        assert (done.returncode, json.loads(done.stdout)["next"]) == (1, "unknown")
        assert says in done.stderr
    assert world.hitl("check").returncode == 2
    assert world.hitl("--config", world.root / "hitl.yaml", "check", "acme", cwd="/").returncode == 10


@pytest.mark.parametrize(("name", "text", "says"), [("hitl.yml", FULL, "Rename it"), ("hitl.yaml", "", "is empty")])
def test_settings_that_would_be_missed_do_not_make_this_account_the_approver(tmp_path, name, text, says):
    (tmp_path / name).write_text(text)
    with pytest.raises(SettingsError, match=says):
        load(None, tmp_path)
