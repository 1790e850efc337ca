import hashlib
import zipfile

import pytest

from gateway import Client
from gateway.core import limits
from gateway.core.answers.attachments import plain_name
from gateway.presentation.results import to_json
from tests.support.proof_kit import GATE, hitl
from tests.support.review_site import Inputs, words

PAGE = b"<script>alert(1)</script>"
SHA256 = hashlib.sha256(PAGE).hexdigest()


def send(reviewer, decision, *files, form=None):
    data = {**(form or reviewer.form()), "decision": decision, "comment": "See my marks."}
    return reviewer.client.post(reviewer.url, data=data, files=[("attachment", file) for file in files])


@pytest.mark.parametrize("decision", ["request_changes", "question"])
def test_it_is_stored_signed_listed_and_only_ever_downloaded(world, dana, decision):
    assert send(dana, decision, ("../marks.html", PAGE, "text/html")).status_code == 303
    signed = {"name": "marks.html", "sha256": SHA256, "size": len(PAGE)}
    assert (world.record()["history"][-1]["attachments"], world.record()["schema"]) == ([signed], "hitl-record/2")
    assert to_json(world.check())["gates"][0]["attachments"] == [
        {**signed, "path": f"hitl/objects/{SHA256}", "by": "dana"}
    ]
    assert "Attached by dana: marks.html" in hitl(world.root, "check", "acme").text
    assert Client.local(world.root).attachment("acme", GATE, SHA256) == PAGE
    got = dana.get(f"/attachments/{SHA256}")
    assert (got.content, got.headers["content-type"]) == (PAGE, "application/octet-stream")
    assert got.headers["content-disposition"].startswith("attachment")
    assert "sandbox" in got.headers["content-security-policy"]


def test_verify_export_and_backup_cover_it(world, dana, tmp_path):
    send(dana, "reject", ("marks.html", PAGE))
    dana.post("retract")
    bundle, backup = tmp_path / "bundle.zip", tmp_path / "backup.zip"
    assert [hitl(world.root, *how).code for how in (("export", "acme", "-o", bundle), ("backup", backup))] == [0, 0]
    with zipfile.ZipFile(bundle) as exported, zipfile.ZipFile(backup) as saved:
        assert exported.read(f"hitl/objects/{SHA256}") == saved.read(f"engagements/acme/hitl/objects/{SHA256}") == PAGE
        assert b"marks.html" in exported.read("report.html")
    world.write("acme", f"hitl/objects/{SHA256}", "altered")
    found = hitl(world.root, "verify")
    assert (found.code, "Event 2" in found.text, "marks.html" in found.text) == (13, True, True)


@pytest.mark.parametrize("files", [[b"x"] * 6, [b"x" * 60, b"y" * 60], [b""]], ids=["many", "large", "empty"])
def test_past_a_limit_nothing_is_stored_and_the_words_are_kept(world, dana, monkeypatch, files):
    monkeypatch.setattr(limits, "ATTACHMENT_BYTES", 100)
    refused = send(dana, "request_changes", *((f"{number}.txt", data) for number, data in enumerate(files)))
    assert (refused.status_code, Inputs(refused.text).sent["comment"]) == (422, ["See my marks."])
    assert (world.code(), len([*world.path("acme", "hitl/objects").iterdir()])) == (10, 1)


def test_a_file_may_be_larger_than_a_form_and_another_file_is_no_repeat(dana):
    form, big = dana.form(), ("scan.pdf", b"x" * 3 * 2**20)
    assert [send(dana, "reject", big, form=form).status_code for _ in range(2)] == [303, 303]
    other = send(dana, "reject", ("other.pdf", b"y"), form=form)
    assert (other.status_code, "Not kept: other.pdf" in words(other)) == (409, True)


@pytest.mark.parametrize(
    ("given", "kept"),
    [("C:\\Users\\d\\Prüfung 2.docx", "Prüfung 2.docx"), ("a\u202efdp.exe", "afdp.exe"), ("..", "attachment")],
)
def test_a_name_is_only_a_name(given, kept):
    assert plain_name(given) == kept
