"""A server that faults can be done to, reviewers who answer its texts, and what must hold whatever happens."""

import hashlib
import multiprocessing
import os
import re
import signal
import sqlite3
from collections import Counter, defaultdict
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx
import yaml

from e2e.support.harness import PATIENCE, until
from gateway.cli.options import load
from gateway.services.orchestrator.check import check
from gateway.services.snapshot import Snapshot
from gateway.store.files import TEMP_PREFIX, lock_folder
from tests.standins.server import Reply
from tests.standins.twilio import Twilio
from tests.support.world import FILES, MANIFESTS, Project

GATE = "design-signoff"
RECORD = f"hitl/{GATE}.yaml"
PHONES = {"dana": "+12025550142", "sam": "+12025550143"}
MANIFEST = (MANIFESTS / "phase-map.yaml").read_text()
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["pytest", "e2e.faults.inside"])


def _serve(*args):
    from e2e.faults.inside import serve

    serve(*args)


class _Phones(Twilio):
    def __init__(self):
        super().__init__()
        self.tokens = defaultdict(list)
        """By engagement and number, the link token of each request."""
        self.receipts = Counter()
        """By engagement."""

    def _create(self, form):
        if not {"To", "From", "Body"} <= form.keys():  # A kill cut the request off.
            return Reply(400)
        with self.lock:
            reply = super()._create(form)
            text = self.messages[-1]
        self.finish(text)
        if slug := re.search(r"Client-([\w-]+)", text.body):
            if " asks you " in text.body:
                self.tokens[slug[1], text.to].append(text.link.rpartition("/")[2])
            self.receipts[slug[1]] += text.body.startswith("Recorded: ")
        return reply


@contextmanager
def rig_in(folder, **options):
    with _Phones() as twilio, httpx.Client(timeout=PATIENCE, headers={"Connection": "close"}, verify=False) as http:
        rig = Rig(Path(folder) / "project", twilio, http, **options)
        try:
            yield rig
        except BaseException:
            print(rig.log[-6000:])
            raise
        finally:
            rig.stop(signal.SIGKILL)


class Rig(Project):
    """Every approver has to approve. The server's output is kept outside the project, whose disk may be full."""

    def __init__(self, root, twilio, http, approvers=("dana",)):
        super().__init__(root, None)
        self.twilio, self.http, self.approvers = twilio, http, approvers
        self.process, self.url = None, ""
        self.given, self.acknowledged = defaultdict(set), defaultdict(set)
        """By engagement, answers as (round, person, decision)."""
        self.configure()

    def configure(self, policy=None, **more):
        settings = {
            "people": {name: {"name": name.title(), "sms": phone, "operator": True} for name, phone in PHONES.items()},
            "channels": {"sms": self.twilio.settings},
            "policies": [{"approvers": [*self.approvers], "quorum": len(self.approvers), **(policy or {})}],
            "max_messages_per_hour": 10_000,
        }
        self.write_settings(yaml.safe_dump(settings | more))
        self.settings = load(None, self.root)

    def launch(self, **faults):
        """The faults are those of `inside.FAULTS`."""
        (self.root.parent / "serve.out").write_text("")
        self._control, theirs = _forks.Pipe()
        self.process = _forks.Process(target=_serve, args=(self.root, theirs, faults), daemon=True)
        self.process.start()
        theirs.close()

    def start(self, **faults):
        self.launch(**faults)
        until(lambda: not self.running or self.answers(), "the server to start")
        assert self.running, "the server did not start"
        return self

    def answers(self):
        if "/signin/" not in (output := self.output):
            return False
        self.url = "http://" + re.search(r"listening on (\S+)", output)[1]
        return self.health() is not None

    def do(self, fault, value=None):
        self._control.send((fault, value))
        return self._control.recv()

    def stop(self, how=signal.SIGTERM):
        if self.running:
            os.kill(self.process.pid, how)
            self.process.join(PATIENCE)
        assert not self.running

    @property
    def running(self):
        return self.process is not None and self.process.is_alive()

    @property
    def output(self):
        return (self.root.parent / "serve.out").read_text()

    @property
    def log(self):
        path = self.root.parent / "serve.log"
        return path.read_text() if path.exists() else ""

    def health(self):
        return self.http.get(f"{self.url}/healthz")

    def sign_in(self):
        self.http.get(re.search(r"\S+/signin/\w+", self.output)[0])

    def board(self, path="/"):
        if not self.http.cookies:
            self.sign_in()
        return self.http.get(self.url + path).text

    def ask(self, slug="acme", manifest=MANIFEST):
        for name, content in FILES.items():
            self.write(slug, name, content)
        self.save(slug, manifest)
        return slug

    def save(self, slug, manifest=MANIFEST):
        """With no manifest given, this is the orchestrator's stale copy."""
        self.write(slug, "saving", manifest.replace("Acme Corp", f"Client-{slug}"))
        self.path(slug, "saving").rename(self.path(slug))

    def texts(self, slug="acme", person="dana"):
        return list(self.twilio.tokens[slug, PHONES[person]])

    def texted(self, slug="acme", person="dana", nth=1):
        """The path of the nth different link that the person got, once they have."""
        tokens = list(dict.fromkeys(self.texts(slug, person)))
        return len(tokens) >= nth and f"/r/{tokens[nth - 1]}"

    def link(self, slug="acme", person="dana", nth=1):
        return until(lambda: self.texted(slug, person, nth), f"link {nth} of {slug} to reach {person}")

    def form(self, slug="acme"):
        record = self.load(slug, RECORD)
        return {"round": record["round"], "digest": record["digest"]}

    def answer(self, slug="acme", person="dana", decision="approve", *, link=None, form=None, comment="Sample."):
        link = link or self.link(slug, person)
        form = form or self.form(slug)
        answer = (form["round"], person, decision)
        self.given[slug].add(answer)
        response = self.http.post(self.url + link, data={**form, "decision": decision, "comment": comment})
        if response.status_code == 303:
            self.acknowledged[slug].add(answer)
        return response

    def load(self, slug, name="manifest.yaml"):
        return yaml.load(self.path(slug, name).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))

    def entry(self, slug="acme"):
        return self.load(slug)["hitl_approvals"].get(GATE, {}).get("status")

    def approve(self, slug="acme", **how):
        """The whole way, from the text to the manifest and `hitl check`."""
        assert self.answer(slug, **how).status_code == 303
        until(lambda: self.entry(slug) == "approved", f"the entry of {slug}")
        assert self.check(slug).exit_code == 0
        self.assert_sound(slug)

    def check(self, slug="acme"):
        return check(self.settings, slug, GATE)

    def events(self, slug="acme"):
        return [event["event"] for event in self.load(slug, RECORD)["history"]]

    def in_ledger(self, slug, condition):
        """The link token of such a message."""
        # Read-only, or closing it would tidy up what a kill left, which is the server's job.
        with closing(sqlite3.connect(f"{(self.root / '.hitl/gateway.db').as_uri()}?mode=ro", uri=True)) as database:
            row = database.execute(f"SELECT token FROM deliveries WHERE engagement = ? AND {condition}", (slug,))
            return next(row, [None])[0]

    def doubled(self):
        return sum(count - 1 for tokens in list(self.twilio.tokens.values()) for count in Counter(tokens).values())

    def assert_sound(self, slug):
        """Holds at every instant, also straight after a kill."""
        acknowledged = set(self.acknowledged[slug])
        snapshot = Snapshot(self.settings, slug)
        assert snapshot.manifest, f"unreadable: {snapshot.unreadable}"
        filed = snapshot.state(GATE).filed
        assert filed.problem is None or "deleted" in filed.problem.message, f"unreadable: {filed.problem}"
        record = filed.record or filed.remembered
        rounds = record.rounds if record else []
        events = [signed.data for signed in record.events] if record else ()
        votes = [(one["round"], one["person"], one["decision"]) for one in events if one["event"] == "vote"]
        assert acknowledged <= set(votes), f"{slug} lost an acknowledged answer"
        assert set(votes) <= self.given[slug] and len(votes) == len(set(votes)), f"{slug} has an answer nobody gave"
        approved = {round_.number for round_ in rounds if round_.status == "approved"}
        for number in approved:
            assert {(number, person, "approve") for person in self.approvers} <= set(votes), "a false approval"
        assert approved or (self.entry(slug) != "approved" and self.check(slug).exit_code)
        for artifact in (artifact for round_ in rounds for artifact in round_.request.artifacts):
            stored = self.path(slug, f"hitl/objects/{artifact.sha256}").read_bytes()
            assert hashlib.sha256(stored).hexdigest() == artifact.sha256

    def assert_unlocked(self, slugs):
        with ExitStack() as stack:
            for folder in (self.root / "engagements", *(self.path(slug).parent for slug in slugs)):
                stack.enter_context(lock_folder(folder, timeout=0))

    def temp_files(self):
        return [name for _, _, names in os.walk(self.root) for name in names if name.startswith(TEMP_PREFIX)]
