import itertools
import re
from pathlib import Path

import pytest

from gateway.errors import HitlError
from gateway.presentation.colors import contrast, readable
from gateway.services import operate
from tests.audience.kit import CLIENT, NOTED, exported, prose, revise, start
from tests.delivery.kit import DANA
from tests.support.proof_kit import hitl
from tests.support.review_site import Reviewer, words

ROOT = Path(__file__).parents[2]
BRAND = 'brand: {name: "North & <Wind>", logo: logo.svg, color: "#fd0", contact: help@northwind.example}\n'
LOGO = '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
JARGON = re.compile(r"\b(orchestrator|digest|gate)s?\b", re.IGNORECASE)


def test_the_brand_is_on_pages_and_the_report(world):
    (world.root / "logo.svg").write_text(LOGO)
    start(world, CLIENT + BRAND)
    dana = Reviewer(world)
    for page in (dana.get(), dana.get("/files/1/0"), dana.client.get("/r/unknown")):
        assert "North & <Wind>" in words(page) and "mailto:help@northwind.example" in page.text
    sheet, logo = (dana.client.get(url) for url in re.findall(r'"(/static/brand/[^"]+)"', dana.get().text))
    assert readable("#ffdd00") in sheet.text
    assert logo.text == LOGO and "sandbox" in logo.headers["content-security-policy"]
    report = exported(world)[1]["report.html"]
    assert "North & <Wind>" in prose(report) and "data:image/svg+xml;base64," in report and "<script" not in report


def test_a_policys_brand_comes_first_also_on_a_dead_link(world):
    (world.root / "logo.svg").write_text(LOGO)
    start(world, CLIENT.replace("]}", "], brand: {name: Southgale}}") + BRAND)
    dana = Reviewer(world)
    assert "Southgale" in words(page := dana.get()) and "<img" not in page.text and "help@" in page.text
    world.answer()
    world.later(days=31)
    assert (page := dana.get()).status_code == 410 and "Southgale" in words(page)


@pytest.mark.parametrize("name", [".hitl/signing.key", "missing.png", "engagements"])
def test_only_a_picture_is_served_as_a_logo(world, name):
    start(world, f"{CLIENT}brand: {{logo: {name}}}\n")
    assert (page := Reviewer(world).get()).status_code == 200 and "/brand/" not in page.text
    assert "The logo is not" in hitl(world.root, "doctor").text


@pytest.mark.parametrize("line", ["color: #0b5cad", "color: 'red;}'", "logo: https://example.com/a.png", "nme: x"])
def test_a_slip_in_the_brand_names_its_line(world, line):
    with pytest.raises(HitlError) as refused:
        world.configure(f"brand:\n  {line}\n{CLIENT}")
    assert refused.value.problem.line == 2 and refused.value.problem.cure


def test_any_colour_stays_readable_on_every_background():
    light, dark = (ROOT / "static/base.css").read_text().split("@media")[:2]
    for css, is_dark in ((light, False), (dark, True)):
        found = re.findall(r"--(?:bg|surface|sunken|on-ink|\w+-bg): (#\w+)", css)
        grounds = ["#ffffff" if ground == "#fff" else ground for ground in found]
        assert len(grounds) > 8
        for channels in itertools.product((0, 110, 255), repeat=3):
            shade = readable(f"#{bytes(channels).hex()}", dark=is_dark)
            assert min(contrast(shade, ground) for ground in grounds) >= 4.5
    assert readable("#0b5cad") == "#0b5cad"


def test_messages_name_the_firm_in_plain_words(office):
    office.set(brand={"name": "Northwind"}, policy={"receipts": True, "remind_after": "1h"})
    office.halt(manifest=NOTED)
    office.wait(hours=2)
    office.answer()
    office.run("acme")
    office.operate(operate.reopen)
    office.operate(operate.dismiss)
    texts = [text.body for text in office.twilio.sent_to(DANA)]
    assert len(texts) >= 5 and all("Northwind" in text for text in texts)
    office.operate(operate.reopen)
    replies = [office.reply(text) for text in ("APPROVE", "APPROVE ZZZZZ", "what?")]
    assert not JARGON.search(" ".join([*texts, *map(str, replies)]))


def test_pages_and_the_report_use_plain_words(world):
    start(world, CLIENT)
    dana = Reviewer(world)
    pages = [dana.get(), dana.post("request_changes"), dana.post("confirm_reject"), dana.client.get("/r/unknown")]
    revise(world, "Second draft\n")
    pages += [dana.get(), dana.get("/files/2/0?view=changes")]
    dana.post("approve")
    pages += [dana.get()]
    hitl(world.root, "resume", "acme", "design-signoff")
    world.sync()
    pages += [dana.get(), dana.post("retract", {"round": 2, "digest": world.round().digest})]
    for markup in (*(page.text for page in pages), exported(world)[1]["report.html"]):
        assert not JARGON.findall(prose(markup))


@pytest.mark.parametrize("folder", ["review", "inbox", "conversation", "passkey", "report", "parts"])
def test_no_branch_of_a_clients_template_has_jargon(folder):
    # An operator alone sees a round by itself.
    for path in set((ROOT / "templates" / folder).glob("*.html")) - {ROOT / "templates/review/round.html"}:
        source = re.sub(r"(?s)\{#.*?#\}", "", path.read_text())
        code = re.compile(r"(?s)\{[{%].*?[}%]\}")
        quoted = re.findall(r'"([^"]*)"', " ".join(code.findall(source)))
        sentences = [text for text in quoted if len(text.split()) > 1]
        assert not JARGON.findall(" ".join([prose(code.sub("", source)), *sentences])), path
