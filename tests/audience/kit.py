"""A firm with notes of its own, and a client who must not read them."""

import html
import re
import zipfile

from tests.support.proof_kit import hitl
from tests.support.world import PEOPLE

NOTED = """\
client: Acme Corp (sample)
current_phase: design
blockers: [Their CFO is slow]
phases:
  discovery: {status: complete, artifacts: [contracts/contract-1.yaml]}
  design:
    status: awaiting_approval
    gate: design-signoff
    validation_score: 0.6125
    artifacts: [assets/plan.md]
  upsell: {status: pending, name: Upsell the retainer}
"""
NOTES = ("cfo is slow", "0.6125", "upsell")
CLIENT = PEOPLE + "policies:\n  - {approvers: [dana]}\n"
STAGED = PEOPLE + "policies:\n  - stages: [{name: Lead, approvers: [lee]}, {name: Client, approvers: [dana]}]\n"


def notes_in(text):
    return [note for note in NOTES if note in text.casefold()]


def start(world, settings, manifest=NOTED):
    world.configure(settings)
    world.add(manifest=manifest)
    world.sync()


def revise(world, text):
    world.write("acme", "assets/plan.md", text)
    world.sync()


def exported(world):
    """What `hitl export` said, and the bundle's files as text."""
    ran = hitl(world.root, "export", "acme", "-o", "out.zip", "--force")
    assert ran.code == 0, ran.text
    with zipfile.ZipFile(world.root / "out.zip") as bundle:
        return ran.text, {name: bundle.read(name).decode() for name in bundle.namelist()}


def prose(markup):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]+>", " ", markup)).split())
