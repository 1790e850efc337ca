import inspect
import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import gateway
import notifiers
from gateway import Client
from gateway.core.manifest.layout import PHASE_KEYS, TOP_KEYS
from gateway.core.policy import DIRECT_CHANNELS
from gateway.core.record.events import Note
from gateway.core.record.rounds import Round
from gateway.core.request import field_reader, fields
from gateway.core.settings import channels, layout, people, policies, reader
from gateway.demo.project import prepare
from gateway.errors import HitlError
from gateway.services import operate
from gateway.services.orchestrator.resume import resume
from gateway.services.settings_schema import settings_schema
from gateway.yamldoc import parse, to_data
from tests.support.call_events import with_every_call_event
from tests.support.proof_kit import converse, postpone
from tests.support.world import MANIFESTS, PEOPLE, WITH_CLI

PACKAGE = Path(gateway.__file__).parent
SCHEMAS = {
    kind: json.loads((PACKAGE / "schemas" / f"{kind}.schema.json").read_text()) for kind in ("manifest", "record")
} | {"settings": settings_schema()[0]}
CHANNELS = [name for name in notifiers.CHANNELS if name != "webhook"]
FULL = """
version: 1
listen: 127.0.0.1:0
run_halt_wait: 0
file_events: no
people:
  dana: {name: Dana, sms: "+12025550142", timezone: Europe/Lisbon, quiet_hours: 21:00-08:00}
  sam: {operator: true, away_until: 2026-04-01, delegate: dana}
  lee:
groups: {leads: [dana, sam]}
channels:
  sms: {account_sid: AC1, auth_token: "${HOME}", from: "+12025550100"}
webhooks: [{url: "https://example.com/hook", secret: s, events: [decided]}]
policies:
  - {match: {engagement: "acme*"}, approvers: leads, quorum: all, decide_via: [web], expire_after: 1h30m}
  - {approvers: [dana], notify: leads, receipts: false}
  - {approvers: [dana], notify: {approved: [lee], expired: sam}}
  - {stages: [{name: First, approvers: [dana]}, {approvers: [sam]}], escalate: {after: 2 days, to: lee}}
layout: {file: "state*.yaml", phases: workflow.steps, phase_keys: {id: stage}, words: {waiting: [on_hold]}}
"""


def faults(kind, source):
    data = source if isinstance(source, dict) else load(source)
    return [f"{error.json_path}: {error.message}" for error in Draft202012Validator(SCHEMAS[kind]).iter_errors(data)]


def load(source):
    return to_data(parse(source.read_bytes() if isinstance(source, Path) else source.encode()).root)


def keys(schema):
    return set(schema["properties"])


@pytest.mark.parametrize("kind", SCHEMAS)
def test_the_command_prints_a_valid_schema(world, kind):
    printed = json.loads(world.hitl("schema", kind).stdout)
    Draft202012Validator.check_schema(printed)
    assert printed == SCHEMAS[kind]


@pytest.mark.parametrize("sample", sorted({path.stem for path in MANIFESTS.iterdir()} - {"duplicate-key"}))
def test_a_sample_manifest_is_valid_if_the_gateway_reads_it(world, sample):
    world.add(sample=sample)
    assert bool(faults("manifest", world.path("acme"))) == (world.gateway.snapshot("acme").manifest is None)


@pytest.mark.parametrize(
    "text",
    [
        "client: Acme",
        "phases: design",
        "phases: [{status: done}]",
        "phases: {a: {status: [done]}}",
        "phases: {a: {status: awaiting_approval, gate: [one, two]}}",
        "phases: {a: {status: awaiting_approval, fields: [{type: text}]}}",
        "phases: {a: {status: awaiting_approval, fields: [{id: a, type: colour}]}}",
    ],
)
def test_a_manifest_with_a_problem_is_invalid(world, text):
    world.add(manifest=text)
    assert world.gateway.snapshot("acme").problems
    assert faults("manifest", text)


def test_the_manifest_schema_names_every_key_that_is_read():
    schema, parts = SCHEMAS["manifest"], SCHEMAS["manifest"]["$defs"]
    assert keys(schema) >= set(TOP_KEYS)
    assert keys(parts["phase"]) | keys(parts["entry"]) >= {key for names in PHASE_KEYS.values() for key in names}
    assert keys(parts["field"]) == set(fields.Field.__dataclass_fields__) - {"whole", "unheeded"}
    assert parts["fieldType"]["enum"] == list(field_reader._TYPES)


def test_the_files_of_the_demo_are_valid(tmp_path):
    assert not faults("settings", prepare(tmp_path))
    for kind, pattern in (("manifest", "*/manifest.yaml"), ("record", "*/hitl/*.yaml")):
        found = [faults(kind, path) for path in (tmp_path / "engagements").glob(pattern)]
        assert found and not any(found)


def test_a_real_record_with_every_kind_of_event_is_valid(world):
    policy = PEOPLE + "policies:\n  - {approvers: [dana], escalate: {after: 1h, to: [kim]}, expire_after: %s}\n"
    world.configure(policy % "3h")
    world.add(
        manifest="""
        phases:
          a: {status: complete, artifacts: contracts/contract-1.yaml}
          b: {status: awaiting_approval, artifacts: assets, refs: {run: r-1}, fields: {seats: number}, title: T}
          c: {status: complete, gate: old}
          d: {status: complete, gate: unwanted}
        """
    )
    operator = {"by": world.gateway.settings.people["sam"], "via": "board", "reason": "Sample"}
    gate = (world.gateway, "acme", "b")
    world.sync()
    postpone(world, "b")
    converse(world, "b")
    operate.remind(*gate, person=None, **operator)
    operate.revoke(*gate, person="dana", **operator)
    operate.reassign(*gate, old="dana", new="lee", **operator)
    world.configure(policy % "2h")
    world.later(hours=1)
    world.later(hours=1, minutes=1)
    operate.reopen(*gate, **operator)
    notes = [Note(artifact="assets/plan.md", comment="Fine")]
    assert world.answer(gate="b", values={"seats": ["1.5"]}, notes=notes, given_at=world.now()).recorded
    assert resume(world.gateway.settings, "acme", "b").exit_code == 0
    operate.dismiss(world.gateway, "acme", "unwanted", **operator)
    world.configure(WITH_CLI)
    adopted = world.hitl("adopt", "acme", "old", "--reason", "Sample")
    assert adopted.returncode == 0, adopted.stderr
    world.later()
    client = Client.local(world.root)
    call = client.permit("acme", "refund", {"amount": 1.5}, id="1", expire_after="1h").gate
    client.cancel("acme", id="1", reason="Sample")
    world.sync("acme", call)
    with_every_call_event(world)

    records = [load(path) for path in world.path("acme", "hitl").rglob("*.yaml")]
    assert [fault for record in records for fault in faults("record", record)] == []
    assert not faults("manifest", world.path("acme"))
    kinds = set(SCHEMAS["record"]["$defs"]["event"]["properties"]["event"]["enum"])
    assert {event["event"] for record in records for event in record["history"]} == kinds
    assert set(re.findall(r'case "(\w+)"', inspect.getsource(Round))) <= kinds
    records[0]["history"][0]["surprise"] = 1
    assert faults("record", records[0])


def test_the_settings_schema_has_the_keys_of_the_reader():
    schema, parts = SCHEMAS["settings"], SCHEMAS["settings"]["$defs"]
    assert keys(schema) == set(reader.KEYS)
    assert keys(parts["person"]) == {*people.PERSON_KEYS, *CHANNELS}
    assert keys(parts["policy"]) == set(policies.POLICY_KEYS)
    assert keys(parts["stage"]) == set(policies.STAGE_KEYS)
    assert parts["wayToDecide"]["enum"] == [*DIRECT_CHANNELS, *CHANNELS]
    assert parts["webhook"]["properties"]["events"]["anyOf"][0]["enum"] == list(channels.WEBHOOK_EVENTS)
    assert keys(parts["layout"]) == {"file", "ignore", "phase_keys", "words", *TOP_KEYS}
    assert keys(parts["layout"]["properties"]["phase_keys"]) == set(PHASE_KEYS)
    assert keys(parts["layout"]["properties"]["words"]) == set(layout.MEANINGS)


def test_the_settings_schema_has_the_options_of_every_channel():
    sections = SCHEMAS["settings"]["properties"]["channels"]["properties"]
    assert {name: keys(section) for name, section in sections.items()} == {
        name: {option.name for option in notifiers.load(name).options} for name in CHANNELS
    }


def test_settings_that_the_reader_takes_are_valid(world):
    world.configure(FULL)
    assert not faults("settings", FULL)


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("listen:", "listne:"),
        ("version: 1", "version: 2"),
        ("1h30m", "soon"),
        ("quorum: all", "quorum: 0"),
        ("[web]", "[pigeon]"),
        ("operator: true", "operator: perhaps"),
        ("secret: s, ", ""),
        (", to: lee", ""),
    ],
)
def test_settings_that_the_reader_refuses_are_invalid(world, good, bad):
    with pytest.raises(HitlError):
        world.configure(FULL.replace(good, bad))
    assert faults("settings", FULL.replace(good, bad))
