"""Each archive is a sample project as one release left it. Add one when a format changes, and never remake one."""

import json
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

import gateway
from gateway.services.access import tokens
from tests.support.review_site import Reviewer
from tests.support.world import Project, World

CODES = {"approved": 0, "open": 10, "rejected": 12}


@pytest.fixture(params=sorted((Path(__file__).parents[1] / "released").glob("*.zip")), ids=lambda path: path.stem)
def old(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path / "old")
    world = World(tmp_path / "old", settings=None)
    world.facts = json.loads((world.root / "facts.json").read_text())
    world.time = datetime.fromisoformat(world.facts["time"])
    yield world
    world.gateway.database.close()


def test_records_mean_what_they_meant(old):
    assert {slug: old.code(slug) for slug in CODES} == CODES
    [gate] = old.check("approved").data["gates"]
    assert (gate["round"], gate["decided_by"], gate["values"], gate["taken"]) == (
        2,
        ["sam", "kim"],
        {"budget": 12.5},
        True,
    )
    assert old.hitl("verify").returncode == 0


def test_a_gateway_carries_on_without_asking_again(old, capsys):
    before = {path: path.read_bytes() for path in old.root.glob("engagements/**/*.yaml")}
    dana = Reviewer(old)
    for slug in CODES:
        old.sync(slug)
    dana.site.delivery_service.work()
    assert capsys.readouterr().out == ""
    assert {path: path.read_bytes() for path in before} == before

    assert tokens.authenticate(old.gateway, old.facts["token"]).name == "ci"
    dana.url = f"/r/{old.facts['link']}"
    assert (dana.post("approve").status_code, old.code("open")) == (303, 0)


def test_its_bundle_verifies_and_its_backup_restores(old, tmp_path):
    elsewhere = Project(tmp_path / "elsewhere", settings=None)
    assert elsewhere.hitl("verify", old.root / "bundle.zip", "--key", old.facts["key"]).returncode == 0
    assert elsewhere.hitl("restore", old.root / "backup.zip").returncode == 0
    assert elsewhere.record("approved") == old.record("approved")


def test_the_public_names_are_still_there():
    names = "Artifact ArtifactComment Client EarlierRound Engagement Gate GateStatus GatewayError Phase Repair Result"
    assert all(name in gateway.__all__ and getattr(gateway, name) for name in names.split())
