import hashlib
import shutil
import subprocess
import sys

import pytest
from msgspec import msgpack

from gateway.documents import child, limits, registry
from gateway.documents.errors import Unreadable
from gateway.documents.jobs import OUTLINE
from gateway.documents.layout.excerpt import Outline
from gateway.documents.registry import Format
from gateway.services.doctor.documents import check_documents
from gateway.services.documents.conversions import Conversions, Source
from gateway.store.state.converted import Converted
from tests.support.proof_kit import hitl
from tests.support.sample_documents import deck, pdf

MISBEHAVING = Format("Sample", (".sample",), "tests.documents.misbehaving_reader")


def source(order, slug="acme"):
    return Source(slug, hashlib.sha256(order.encode()).hexdigest(), len(order), MISBEHAVING, order.encode)


def words(future):
    return msgpack.decode(future.result(60)[OUTLINE], type=Outline).sample


@pytest.mark.parametrize(
    ("order", "reason"), [("crash", "damaged"), ("escape", "damaged"), ("wait /none", "too_slow"), ("swell", "too_big")]
)
def test_a_reader_that_misbehaves_costs_only_its_file(monkeypatch, order, reason):
    if order == "swell" and sys.platform != "linux":
        pytest.skip("Only Linux limits a process's memory.")
    monkeypatch.setattr(limits, "SECONDS", 1 if reason == "too_slow" else 60)
    with pytest.raises(Unreadable) as raised:
        child.convert(MISBEHAVING, order.encode())
    assert raised.value.reason == reason


def test_a_file_is_converted_once_without_secrets_until_its_folder_is_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMPLE_SECRET", "a token")
    conversions = Conversions(tmp_path)
    first, again = (conversions.convert(source("read")) for _ in range(2))
    assert words(first).endswith("sees None")
    assert words(first) == words(again) == words(Conversions(tmp_path).convert(source("read")))
    shutil.rmtree(tmp_path / "converted" / "acme")
    assert words(conversions.convert(source("read"))) != words(first)


def test_one_engagements_slow_files_hold_up_no_other(tmp_path):
    conversions = Conversions(tmp_path)
    slow = [conversions.convert(source(f"wait {tmp_path}{'/' * count}go")) for count in range(1, 5)]
    assert words(conversions.convert(source("read", "other"))) and not any(future.done() for future in slow)
    (tmp_path / "go").touch()
    assert all(map(words, slow))


def test_a_failure_is_remembered_for_a_while_and_a_state_folder_that_is_gone_loses_no_result(tmp_path):
    time = 0
    conversions = Conversions(tmp_path / "gone", clock=lambda: time)
    failed = conversions.convert(source("crash"))
    assert failed.exception(60) and conversions.convert(source("crash")) is failed
    time += 601
    assert (retried := conversions.convert(source("crash"))) is not failed and retried.exception(60)
    assert words(conversions.convert(source("read"))) == words(conversions.convert(source("read")))


def test_the_cache_keeps_within_its_bound_and_drops_whole_entries(tmp_path):
    store = Converted(tmp_path, most_bytes=200_000)
    for number in range(20):
        store.add(f"client-{number % 3}", str(number), {"picture": bytes(20_000), "document": b"x"})
        assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) <= 200_000
    assert store.get("client-1", "19", "document") and not store.get("client-0", "0", "document")
    assert all(len(list(entry.iterdir())) == 2 for entry in tmp_path.glob("converted/*/*"))


def test_flags_are_known_or_refused_and_cost_no_heavy_import():
    assert child.file_flags("a.PPTX", deck()) == {"notes", "hidden_slides"}
    assert child.file_flags("a.pdf", pdf(lambda canvas: None, encrypt="secret")) == {"password"}
    assert child.file_flags("a.md", b"# Notes") == frozenset()
    with pytest.raises(Unreadable):
        child.file_flags("a.pptx", b"PK broken")
    program = "import sys, gateway.documents.child; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert "gateway.documents.child" in imported and not {"msgspec", "PIL", "yaml", "asyncio"} & set(imported)


def test_another_package_adds_a_format_by_an_entry_point(tmp_path):
    (package := tmp_path / "sample-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: sample\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[{registry.ENTRY_POINTS}]\nsample = {MISBEHAVING.reader}\n")
    program = f"import sys; sys.path.append({str(tmp_path)!r}); from gateway.documents.child import file_flags as f; "
    done = subprocess.run([sys.executable, "-c", program + "print(*f('a.sample', b'read'))"], capture_output=True)
    assert done.stdout == b"macros\n"


def test_preview_needs_no_project(tmp_path):
    (tmp_path / "plan.pptx").write_bytes(deck())
    found = hitl(tmp_path, "preview", "plan.pptx", "--json").json()
    assert (found["shown_as"], found["flags"]) == ("document", ["hidden_slides", "notes"])
    assert "Do not mention the fee" in found["text"]
    (tmp_path / "locked.pdf").write_bytes(pdf(lambda canvas: None, encrypt="secret"))
    said = hitl(tmp_path, "preview", "locked.pdf").out
    assert "only a download" in said and "Flags: password" in said
    assert {path.name for path in tmp_path.iterdir()} == {"plan.pptx", "locked.pdf"}


def test_preview_reads_markdown_and_csv_as_the_page_does(tmp_path):
    (tmp_path / "a.md").write_text("Pay **now** ![map](m.png)\n\n```\nx = *a* + 1\n```\n")
    assert hitl(tmp_path, "preview", "a.md", "--json").json()["text"] == "Pay now [Picture: map (m.png)]\nx = *a* + 1"
    (tmp_path / "a.csv").write_text("Item;Debit;Credit\nRefund;;500\n")
    found = hitl(tmp_path, "preview", "a.csv", "--json").json()
    assert found["shown_as"] == "table" and found["text"].endswith("Refund |  | 500")


def test_checking_markdown_and_csv_starts_no_process_and_loads_no_parser():
    program = """
import hashlib, sys
from types import SimpleNamespace
from gateway.store.engagement.document_flags import flags_of
for path in ("a.md", "a.csv"):
    artifact = SimpleNamespace(path=path, size=6, sha256=hashlib.sha256(b"# Plan").hexdigest())
    assert flags_of(artifact, lambda *_: b"# Plan") == frozenset()
assert not {"chardet", "markdown_it", "gateway.documents.child"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_doctor_names_the_extra_when_it_is_missing(monkeypatch):
    assert check_documents().status == "ok"
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    finding = check_documents()
    assert finding.status == "warning" and "[documents]" in finding.text
