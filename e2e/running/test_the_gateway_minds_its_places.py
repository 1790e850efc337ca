import shutil
import subprocess
import time

from e2e.support.harness import until
from tests.support import web
from tests.support.world import SETTINGS


def test_git_clean_fails_the_health_check_and_makes_no_key(served, tmp_path):
    def health(status):
        return until(lambda: (answer := web.get(f"{served.url}/healthz")).status_code == status and answer.json())

    state = served.root / ".hitl"
    served.add()
    served.start()
    link = served.link()
    shutil.copytree(state, tmp_path / "copy")
    for command in ("init -q", "add hitl.yaml engagements serve.out serve.log", "clean -qfdx"):
        subprocess.run(["git", *command.split()], cwd=served.root, check=True)

    failing = health(503)
    assert not failing["parts"]["state"] and "state folder is gone" in failing["why"][0]
    assert str(tmp_path) not in str(failing)
    served.add("later")
    for url in (link, f"{served.url}/hooks/proof?nonce={'0' * 32}"):
        assert web.get(url).status_code == 503
    until(lambda: "state folder is gone" in served.log)
    assert not state.exists() and not served.path("later", "hitl").exists()

    (tmp_path / "copy").rename(state)
    assert health(200)["why"] == []
    served.wait_for(slug="later")
    assert web.get(link).status_code == 200 and "Traceback" not in served.log


def test_a_linked_folder_is_watched_without_the_scan(served, tmp_path):
    def link_in(slug):
        served.add(slug, sample="not-halted")
        served.path(slug, ".").rename(tmp_path / slug)
        served.path(slug, ".").symlink_to(tmp_path / slug)

    def halt_is_seen(slug):
        served.add(slug)
        served.wait_for(slug=slug)
        # Setting up the watch brings one look, and each round one more. Only an event can bring the last of these.
        for number in (2, 3):
            time.sleep(0.4)
            served.write(slug, "assets/plan.md", f"# Plan {number}\n")
            served.wait_for(slug=slug, round_=number)

    served.write_settings(SETTINGS + "scan_interval: 1h\n")
    link_in("before")
    served.start()
    halt_is_seen("before")
    link_in("after")
    halt_is_seen("after")
