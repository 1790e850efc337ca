"""A project on disk with a clock of its own, for tests that drive the services in this process."""

import shutil
import sys
import textwrap
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from gateway.cli.options import source
from gateway.core.answers.answer import Answer
from gateway.core.gate.settling import Delays
from gateway.presentation.results import to_json
from gateway.services.context import Gateway
from gateway.services.decide import decide
from gateway.services.orchestrator.check import check
from gateway.services.reconcile import reconcile
from tests.support import processes

MANIFESTS = Path(__file__).parents[1] / "manifests"
FILES = {
    "contracts/contract-1.yaml": "scope: discovery\n",
    "contracts/contract-2.yaml": "scope: design\nprice: 100\n",
    "assets/plan.md": "# Plan\n\nMove the shop to the new platform.\n",
}
PEOPLE = """\
people:
  dana: {name: Dana Reyes}
  sam: {name: Sam Okoro, operator: true}
  lee: {name: Lee Tanaka}
  kim: {name: Kim Novak}
"""
SETTINGS = PEOPLE + "policies:\n  - {match: {tool: '*'}, approvers: [dana, sam]}\n  - approvers: [dana, sam]\n"
WITH_CLI = SETTINGS.replace("sam]}", "sam], decide_via: [web, cli]}") + "    decide_via: [web, cli]\n"
"""For tests of the commands that act in a person's name."""


AT_ONCE = Delays(quiet=timedelta(), pause=timedelta())
"""Files are believed as soon as they are written, however often they change."""


class Project:
    """Files, and the real `hitl` program run on them."""

    def __init__(self, root, settings=SETTINGS):
        self.root = Path(root)
        (self.root / "engagements").mkdir(parents=True, exist_ok=True)
        if settings is not None:
            self.write_settings(settings)

    def write_settings(self, text):
        (self.root / "hitl.yaml").write_text(textwrap.dedent(text))

    def path(self, slug, name="manifest.yaml"):
        return self.root / "engagements" / slug / name

    def write(self, slug, name, content):
        path = self.path(slug, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def add(self, slug="acme", manifest=None, *, sample="phase-map", files=FILES):
        """An engagement with the usual three artifacts. `phase-map` halts at `design-signoff`."""
        for name, content in files.items():
            self.write(slug, name, content)
        if manifest is None:
            shutil.copyfile(MANIFESTS / f"{sample}.yaml", self.path(slug))
        else:
            self.write(slug, "manifest.yaml", textwrap.dedent(manifest) if isinstance(manifest, str) else manifest)
        return slug

    def edit(self, slug, old, new, name="manifest.yaml"):
        text = self.path(slug, name).read_text()
        assert old in text
        self.write(slug, name, text.replace(old, new))

    def load(self, slug, name="manifest.yaml"):
        return yaml.safe_load(self.path(slug, name).read_bytes())

    def record(self, slug="acme", gate="design-signoff"):
        return self.load(slug, f"hitl/{gate}.yaml")

    def hitl(self, *args, **options):
        command = [sys.executable, "-m", "gateway", *map(str, args)]
        return processes.run(command, processes.GATEWAY, **{"cwd": self.root, **options})


class World(Project):
    """A gateway without its threads: `sync` does what the watcher would."""

    def __init__(self, root, settings=SETTINGS):
        super().__init__(root, settings)
        self.time = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
        self.gateway = None
        self.restart()

    def now(self):
        return self.time

    def _settings(self):
        return source(None, self.root, serving=True).load()

    def restart(self):
        if self.gateway:
            self.gateway.database.close()
        self.gateway = Gateway(self._settings(), now=self.now, delays=AT_ONCE)

    def believe_files_after(self, seconds):
        """Set how long files have to be left alone to be at rest."""
        sightings = self.gateway.sightings
        sightings.delays = replace(sightings.delays, quiet=timedelta(seconds=seconds))

    def configure(self, text):
        self.write_settings(text)
        self.gateway.settings = self._settings()

    def sync(self, slug="acme", gate=""):
        for _ in range(3):
            look = reconcile(self.gateway, slug, gate)
        return look

    def later(self, slug="acme", **duration):
        """Revisit, let time pass (two seconds unless told), and look again."""
        self.sync(slug)
        self.time += timedelta(**duration or {"seconds": 2})
        self.sync(slug)

    def round(self, slug="acme", gate="design-signoff"):
        return self.gateway.snapshot(slug, gate).state(gate).last

    def answer(self, person="dana", decision="approve", *, slug="acme", gate="design-signoff", round_=None, **rest):
        round_ = round_ or self.round(slug, gate)
        about = {"engagement": slug, "gate": gate, "round": round_.number, "digest": round_.digest}
        return decide(
            self.gateway, Answer(**{**about, "person": person, "channel": "web", "decision": decision, **rest})
        )

    def check(self, slug="acme", gate=None):
        return check(self.gateway.settings, slug, gate)

    def code(self, slug="acme", gate=None):
        return self.check(slug, gate).exit_code

    def status(self, slug="acme", gate="design-signoff"):
        return to_json(self.check(slug, gate))["gates"][0]["status"]
