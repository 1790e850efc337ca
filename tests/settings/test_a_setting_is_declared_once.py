"""Sample keys are added to one file in a copy of the package, and the commands are run from that copy."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

import gateway

SECTION = """\
from gateway.core.settings.kinds import NUMBER, map_of


@dataclass(frozen=True, kw_only=True)
class Allowance:
    lasts: timedelta = setting(duration(), NO_DEFAULT, "How long it lasts.", "30d", key="for", required="Add `for`.")
    calls: int = setting(COUNT, 500, "How many calls it covers.")
    total: Mapping[str, object] = setting(map_of(NUMBER), {}, "The most for each argument.", "{amount: 10000}")


"""
FIELDS = """\
    allowance: Allowance | None = setting(section(Allowance), None, "A sample of a nested map.")
    watchers: tuple[str, ...] = setting(MEMBERS, (), "A sample of a list of names.", "[leads]")
    motto: str = setting(TEXT, "", "A sample of a text.", "Measure twice")
"""
SETTINGS = """\
people: {dana: {}, lee: {}}
groups: {leads: [dana, lee]}
policies:
  - approvers: [dana]
    watchers: leads
    motto: Cut once
    allowance:
      for: 2d
      total: {order.netAmount: 0.10000000000000000001}
"""
SHOW = """\
from gateway.cli.options import load
rule = load(None, None).rules[0]
print(rule.watchers, rule.motto, rule.allowance.lasts.days, rule.allowance.calls, rule.allowance.total)
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    copy = tmp_path_factory.mktemp("package")
    shutil.copytree(Path(gateway.__file__).parent, copy / "gateway")
    file = copy / "gateway/core/settings/policies.py"
    head = "@dataclass(frozen=True, kw_only=True)\nclass Rule("
    file.write_text(
        file.read_text().replace(head, SECTION + head).replace("    line: int\n", "    line: int\n" + FIELDS)
    )
    return copy


@pytest.fixture
def run(package, tmp_path):
    def run(*args, code="from gateway.cli import main; main()"):
        env = os.environ | {"PYTHONPATH": str(package)}
        command = [sys.executable, "-c", code, *args]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def test_the_keys_are_read(run, tmp_path):
    (tmp_path / "hitl.yaml").write_text(SETTINGS)
    total = "{'order.netAmount': Decimal('0.10000000000000000001')}"
    assert run(code=SHOW).stdout == f"('dana', 'lee') Cut once 2 500 {total}\n"


@pytest.mark.parametrize(
    ("good", "bad", "says"),
    [
        ("for: 2d", "for: soon", "line 8: `for` is `soon`. Write a duration"),
        ("for: 2d", "calls: 3", "line 8: There is no `for` in `allowance`. Add `for`."),
        ("0.10000000000000000001", "10k", "line 9: `order.netAmount` is `10k`. Write a number"),
        ("motto", "moto", "line 6: Unknown key `moto` in an item of `policies`. Did you mean `motto`?"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_cure(run, tmp_path, good, bad, says):
    (tmp_path / "hitl.yaml").write_text(SETTINGS.replace(good, bad))
    done = run("check", "acme")
    assert done.returncode == 1
    assert f"hitl.yaml, {says}" in done.stderr


def test_the_schema_has_them(run):
    schema = json.loads(run("schema", "settings").stdout)
    calls = schema["$defs"]["policy"]["properties"]["allowance"]["properties"]["calls"]
    assert (calls["description"], calls["default"]) == ("How many calls it covers.", 500)
    validator = Draft202012Validator(schema)
    assert validator.is_valid(yaml.safe_load(SETTINGS))
    assert not validator.is_valid(yaml.safe_load(SETTINGS.replace("2d", "soon")))


def test_the_template_has_them(run, tmp_path):
    assert run("init", "--state-dir", tmp_path / "state").returncode == 0
    text = (tmp_path / "hitl.yaml").read_text()
    assert re.search(r"^# +calls: 500 +## How many calls it covers\.$", text, re.MULTILINE)
    policy = yaml.safe_load(re.sub(r"^# ", "", text, flags=re.MULTILINE))["policies"][-1]
    assert policy["allowance"] == {"for": "30d", "calls": 500, "total": {"amount": 10000}}
    assert (policy["watchers"], policy["motto"]) == (["leads"], "Measure twice")
