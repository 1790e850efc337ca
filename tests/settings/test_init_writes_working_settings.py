import re
import stat

import yaml

from gateway.cli.options import load
from gateway.core.settings.people import PERSON_KEYS
from gateway.core.settings.policies import POLICY_KEYS
from gateway.core.settings.reader import KEYS
from gateway.services.delivery.configured_channels import ConfiguredChannels
from gateway.store.state import signing_keys
from tests.support.proof_kit import hitl
from tests.support.world import World


def test_the_settings_work_as_written(tmp_path):
    name = 'Zoë "Z" O: #1 @home'
    assert hitl(tmp_path, "init", "--name", name).code == 0
    assert (tmp_path / "engagements").is_dir()
    world = World(tmp_path, settings=None)
    settings = world.gateway.settings
    assert settings.trusted_keys == (signing_keys.signer(settings.state_dir).public_key,)
    assert stat.S_IMODE((settings.state_dir / signing_keys.PRIVATE).stat().st_mode) == 0o600
    world.add()
    world.sync()
    assert world.answer(settings.login).round.votes[0].name == name
    assert world.code() == 0


def test_every_key_has_an_example_that_is_valid_once_uncommented(tmp_path, monkeypatch):
    hitl(tmp_path, "init")
    file = tmp_path / "hitl.yaml"
    file.write_text(text := re.sub(r"^# ", "", file.read_text(), flags=re.MULTILINE))
    secrets = {
        "TWILIO_ACCOUNT_SID": "AC" + "0" * 32,
        "SLACK_BOT_TOKEN": "xoxb-sample",
        "SLACK_APP_TOKEN": "xapp-sample",
        "TELEGRAM_BOT_TOKEN": "123456:sample",
    }
    for name in re.findall(r"\$\{(\w+)\}", text):
        monkeypatch.setenv(name, secrets.get(name, "whsec_" + "c2FtcGxl" * 6))
    settings, data = load(file, None, serving=True), yaml.safe_load(text)
    assert (len(settings.rules), len(settings.people), len(settings.webhooks)) == (4, 4, 1)
    assert set(data) == set(KEYS)
    assert ConfiguredChannels(settings).channels.keys() >= data["channels"].keys()
    assert {key for person in data["people"].values() for key in person} >= set(PERSON_KEYS)
    assert {key for policy in data["policies"] for key in policy} == set(POLICY_KEYS)


def test_it_keeps_what_is_there(world):
    world.add()
    world.sync()
    file, key = world.root / "hitl.yaml", signing_keys.own_keys(world.root / ".hitl")
    before = file.read_bytes()
    assert (hitl(world.root, "init").code, file.read_bytes()) == (1, before)
    file.unlink()
    assert hitl(world.root.parent, "init", world.root).code == 0
    assert [*load(file, None).trusted_keys] == key
