"""One slow disk or one large diff must not hold up every other request and stream."""

import re
import sys
from pathlib import Path

import httpx

from e2e.support.integrations import Reviewed


def answer(client, link, decision):
    hidden = re.findall(r'type="hidden" name="(round|digest)" value="([^"]+)"', client.get(link).text)
    assert client.post(link, data={**dict(hidden), "decision": decision, "comment": "Sample."}).status_code == 303


def test_hashing_diffs_fsync_and_the_database_run_in_threads(tmp_path):
    with Reviewed(tmp_path / "project") as served, httpx.Client(trust_env=False, timeout=60) as client:
        served.add()
        bearer = {"Authorization": f"Bearer {served.token('sample', '*')}"}
        served.start(
            program=(sys.executable, "-m", "e2e.support.watched_loop"),
            env={"PYTHONPATH": str(Path(__file__).parents[2])},
        )
        # The first page also reads the static files, once.
        client.get(served.signin, follow_redirects=True).raise_for_status()
        before = len(served.log)

        answer(client, served.link(), "request_changes")
        served.write("acme", "assets/plan.md", "# Plan\n\nMove the shop in two steps.\n")
        link = served.link(round_=2)
        answer(client, link, "approve")
        gate, api = f"{served.url}/e/acme/g/design-signoff", f"{served.url}/api/v1"
        for url in (f"{link}/files/2/1?view=changes", f"{link}/files/2/1/plan.md", gate, f"{gate}/rounds/2"):
            client.get(url).raise_for_status()
        for url in (served.url, f"{served.url}/metrics", f"{served.url}/healthz"):
            client.get(url).raise_for_status()
        for url in (f"{api}/status", f"{api}/engagements/acme/check"):
            client.get(url, headers=bearer).raise_for_status()
        client.post(
            f"{api}/engagements/acme/resume", json={"gate": "design-signoff"}, headers=bearer
        ).raise_for_status()
        for url, headers in ((f"{served.url}/events", {}), (f"{api}/events", bearer)):
            with client.stream("GET", url, headers=headers) as stream:
                assert next(stream.iter_lines()).startswith("event:")

        places = set(re.findall(r"(in a thread|on the loop): (\w+)", served.log[before:]))
        assert {what for place, what in places if place == "on the loop"} == set()
        assert {what for _, what in places} >= {"sha256", "compare", "fsync", "open", "read"}
