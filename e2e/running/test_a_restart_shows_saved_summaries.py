import signal
from datetime import timedelta

import httpx

from e2e.support.harness import Served, until
from gateway.cli.options import load
from gateway.services.context import Gateway
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.services.monitoring.saved_summaries import SavedSummaries
from gateway.store.files import lock_folder

SETTINGS = """\
people:
  dana: {name: Dana Reyes, timezone: Europe/Berlin}
  sam: {name: Sam Okoro, operator: true}
policies:
  - {approvers: [dana], expire_after: 7d}
layout: {ignore: [notes, drafts, log, scratch]}
"""


def holds_for_a_day(root):
    gateway = Gateway(load(None, root))
    summaries = SavedSummaries(gateway, LiveSummaries(gateway))
    saved = summaries.read("acme", summaries.basis(gateway.settings))
    return saved and saved.until and saved.until > gateway.now() + timedelta(days=1) and summaries.show(saved)


def test_another_process_shows_the_board_before_it_can_read_the_engagement(tmp_path):
    with Served(tmp_path, SETTINGS) as served:
        served.add()
        served.start(env={"PYTHONHASHSEED": "1"})
        link = served.link()
        until(lambda: holds_for_a_day(tmp_path), "a saved summary")
        served.stop(signal.SIGKILL)
        with lock_folder(served.path("acme", ".")):
            served.start(env={"PYTHONHASHSEED": "2"})
            until(lambda: not httpx.get(f"{served.url}/healthz").json()["scanning"])
            assert "1 gate is waiting" in httpx.get(served.signin, follow_redirects=True).text
        assert httpx.get(link).status_code == 200
        until(lambda: not httpx.get(f"{served.url}/healthz").json()["rechecking"])
