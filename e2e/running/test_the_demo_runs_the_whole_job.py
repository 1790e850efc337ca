import io
import re
import signal
import socket
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest
import segno
import yaml

from e2e.support.demo import demo
from e2e.support.harness import PATIENCE, until
from tests.support import web


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    with demo(home, "--listen", "0") as running:
        yield running
    assert (home / "err").read_text() == ""


def test_the_first_step_is_last_on_the_screen_and_the_board_opens(shown):
    messages, start = shown.output.split("Start here")
    assert len(re.findall("--- Message for", messages)) == 7
    assert re.search(r"\S+/r/\w+", start)[0] == re.search(r"\S+/r/\w+", messages)[0]
    with httpx.Client(follow_redirects=True, timeout=PATIENCE) as browser:
        page = browser.get(re.search(r"\S+/signin/\w+", start)[0])
        if "Harbor Books" not in page.text:
            page = browser.post(page.url)
    for words in ("Harbor Books (sample)", "Alder Museum (sample)", "Mateo Sample", "may be archived"):
        assert words in page.text


def test_a_comment_is_worked_in_and_approvals_finish_the_run(shown):
    first = shown.link("new online shop")
    shown.answer(first, "request_changes", "Make the pilot six weeks, not 3. Add <b>gift cards</b>")
    second = shown.link("the pilot now runs for 6 weeks")
    plan = shown.read("harbor-books", "assets/plan.md")
    assert "| **Total** | **15** | **72** | **€64,800** |" in plan
    assert r"Add \<b\>gift cards\</b\>" in plan
    shown.answer(second, "approve")
    shown.answer(shown.link("6-week pilot"), "approve")
    shown.says("approved go-live, so the run moves on. Every phase is complete.")


def test_the_values_of_the_form_reach_the_next_phase(shown):
    values = {"field.supplier": "PakNord", "field.budget": "99000", "field.trial_first": "no"}
    shown.answer(shown.link("packaging supplier"), "approve", **values)
    order = yaml.safe_load(until(lambda: shown.read("juniper-foods", "contracts/purchase-order.yaml")))
    assert (order["supplier"], order["budget_eur"], order["trial_batch_first"]) == ("PakNord", 99000, False)


def test_round_two_shows_the_comment_and_a_second_stage_can_stop_the_run(shown):
    link = shown.link("Northgate")
    assert "Keep message logs for 30 days" in web.get(link).text
    shown.answer(link, "approve")
    second = until(lambda: re.search(r"Message for Priya.*?(http://\S+/r/\w+)", shown.output, re.DOTALL))[1]
    shown.answer(second, "reject")
    shown.says("Priya Sample rejected privacy-review, so the run stops here.")


def test_the_word_contract_and_the_excel_model_are_in_their_second_round(shown):
    link = shown.link("energy audit")
    page = until(lambda: "data-preparing" not in (text := web.get(link).text) and text)
    for marked in ("<del>30</del><ins>45</ins>", "<ins>Airport</ins>", "<del>26,600</del><ins>38,000</ins>"):
        assert marked in page
    assert "<del><strong>€26,600</strong></del><ins><strong>€38,000</strong></ins>" in page


def test_a_gated_call_runs_as_it_was_edited(shown):
    shown.answer(shown.link("amount_eur: 249.9"), "approve", **{"arg.amount_eur": "124.95"})
    shown.says("approved with an edit, so 124.95 euros are refunded, once")


def test_a_standing_approval_covers_the_next_small_refunds(shown):
    shown.answer(shown.link("amount_eur: 12"), "approve", standing="on")
    shown.says("The standing approval covers refund-1045, so 19.00 euros are refunded, once")
    assert "SAMPLE-1044" not in shown.output


def test_the_council_can_send_work_back_and_then_let_it_go_on(shown):
    shown.answer(shown.link("council halt"), "request_changes", "Move 4 years")
    shown.answer(shown.link("now covers 4 years"), "approve")
    assert "760,000 shipments were moved" in until(lambda: shown.read("kestrel-freight", "assets/migration-report.md"))
    until(lambda: yaml.safe_load(shown.read("kestrel-freight", "manifest.yaml"))["blockers"] == [])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_the_middle_of_a_run_leaves_nothing_behind(tmp_path, how):
    with demo(tmp_path, "--listen", "0", ready="Board sign-in") as running:
        children = until(psutil.Process(running.process.pid).children, "a run of the orchestrator")
        assert running.end(how) == 0
    assert not any(child.is_running() for child in children)
    assert (list((tmp_path / "tmp").iterdir()), (tmp_path / "err").read_text()) == ([], "")
    assert {path.name for path in tmp_path.iterdir()} == {"tmp", "hitl.yaml", "out", "err"}


def test_it_takes_another_port_when_the_usual_one_is_busy(tmp_path):
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(socket.create_server(("127.0.0.1", 8765)))
        running = stack.enter_context(demo(tmp_path, ready="Board sign-in"))
        assert re.search(r"http://127.0.0.1:(\d+)/signin/", running.output)[1] != "8765"


def test_a_named_folder_is_kept_and_carried_on_with_a_code_for_a_phone(tmp_path):
    with demo(tmp_path, "--listen", "0", "--dir", "kept") as running:
        running.end()
    with demo(tmp_path, "--lan", "--listen", "127.0.0.1:0", "--dir", "kept") as running:
        link, code = re.search(r"\S+/r/\w+", running.output.split("Start here")[1])[0], io.StringIO()
        segno.make(link, error="l").terminal(code, compact=True, border=2)
        assert all(line in running.output for line in code.getvalue().splitlines())
        running.answer(link, "approve")
        running.says("approved design-signoff")
        running.end()


def test_a_folder_in_use_is_left_alone(world):
    done = world.hitl("demo", "--dir", ".")
    assert (done.returncode, "in use" in done.stderr) == (1, True)
    assert list((world.root / "engagements").iterdir()) == []
