import csv
import hashlib
import io
import json
import struct
import tracemalloc
import warnings
import zipfile

import pytest

from gateway.core.record.chain import Record, read_record
from gateway.core.record.signing import Signer
from gateway.core.request.model import canonical, hash_of
from gateway.store.state import signing_keys
from tests.support.proof_kit import RECORD, approved, hitl, key_of, with_every_event


class Auditor:
    """Has the bundle and a key, in a folder with nothing else."""

    def __init__(self, world, folder):
        folder.mkdir()
        self.folder, self.path, self.key = folder, folder / "acme.zip", key_of(world)
        assert hitl(world.root, "export", "acme", "--output", self.path).code == 0
        with zipfile.ZipFile(self.path) as bundle:
            self.files = {name: bundle.read(name) for name in bundle.namelist()}

    def verify(self, files=None, *more):
        if files:
            with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(self.path, "w", zipfile.ZIP_DEFLATED) as new:
                for name, data in (*files.items(), *more):
                    new.writestr(name, data)
        done = hitl(self.folder, "verify", "acme.zip", "--key", self.key)
        assert [*self.folder.iterdir()] == [self.path]
        return done


@pytest.fixture
def auditor(world, tmp_path):
    with_every_event(world)
    return Auditor(world, tmp_path / "auditor")


def test_a_bundle_verifies_with_only_a_key_also_when_zipped_again(auditor):
    done = auditor.verify()
    assert done.code == 0
    assert "every file against the signed index" in done.out and "round 4, approved by Dana Reyes" in done.out
    assert auditor.verify(auditor.files, ("hitl/", b"")).code == 0
    assert sum(name.startswith("hitl/objects/") for name in auditor.files) == 4


def test_every_file_is_needed_as_it_was(auditor):
    for name, data in auditor.files.items():
        assert auditor.verify({**auditor.files, name: bytes([data[0] ^ 1]) + data[1:]}).code == 13, name
        assert auditor.verify({other: rest for other, rest in auditor.files.items() if other != name}).code == 13, name
    assert "was added" in auditor.verify(auditor.files, ("hitl/more.yaml", b"")).out


def test_an_edited_event_is_named_and_a_cut_tail_found(auditor):
    data = auditor.files[RECORD]
    assert "Event 1 was edited" in auditor.verify({**auditor.files, RECORD: data.replace(b"Pat", b"Patrick")}).out
    events = read_record(data, {auditor.key}).events[:-1]
    cut = Record("acme", "design-signoff", events, hash_of(canonical(events[-1].data))).render()
    done = auditor.verify({**auditor.files, RECORD: cut})
    assert done.code == 13
    assert "not where the index says it ends" in done.out


def test_the_keys_in_a_bundle_count_for_nothing(auditor):
    assert hitl(auditor.folder, "verify", "acme.zip").code == 13
    forger, index = Signer(b"f" * 32), json.loads(auditor.files["index.json"])
    forged = {"report.html": b"All approved.", "public_keys.txt": forger.public_key.encode()}
    index["files"] |= {name: {"sha256": hashlib.sha256(v).hexdigest(), "size": len(v)} for name, v in forged.items()}
    signed = json.dumps(index).encode()
    seal = " ".join(["hitl-bundle/1", forger.public_key, forger.sign(b"hitl-bundle/1\n" + signed)])
    done = auditor.verify({**auditor.files, **forged, "index.json": signed, "index.sig": seal})
    assert (done.code, "signed by the unknown key" in done.out) == (13, True)


@pytest.mark.parametrize("name", ["../out.txt", "/out.txt", "a\\..\\..\\out.txt", "report.html"])
def test_escaping_and_repeated_names_are_refused(auditor, name):
    done = auditor.verify(auditor.files, (name, b"x"))
    assert done.code == 13
    assert "leads out of the archive" in done.out or "is there twice" in done.out


def test_a_bomb_is_not_inflated_even_if_it_lies_about_its_size(auditor):
    size = 70 * 2**20
    assert "larger than it can be" in auditor.verify({**auditor.files, "index.json": bytes(size)}).out
    auditor.path.write_bytes(auditor.path.read_bytes().replace(struct.pack("<I", size), struct.pack("<I", 100)))
    tracemalloc.start()
    try:
        assert "index.json is damaged" in auditor.verify().out
        assert tracemalloc.get_traced_memory()[1] < size // 10
    finally:
        tracemalloc.stop()


def test_half_a_file_fails_and_a_later_format_cannot_be_judged(auditor):
    auditor.path.write_bytes(auditor.path.read_bytes()[:2000])
    assert auditor.verify().code == 13
    done = auditor.verify({"index.sig": b"hitl-bundle/2 more"})
    assert (done.code, "Upgrade" in done.text) == (1, True)


def test_the_report_and_the_csv_say_who_approved_what_and_keep_text_as_text(auditor, world):
    report, record = auditor.files["report.html"].decode(), world.record()
    for fact in (
        "Dana Reyes",
        "by SMS",
        "1 of Dana Reyes, Lee Tanaka†",
        "12.5",
        "Adopted by",
        record["artifacts"][1]["sha256"],
    ):
        assert fact in report
    assert "<script" not in report and "&lt;script&gt;" in report and "src=" not in report
    rows = [*csv.DictReader(io.StringIO(auditor.files["events.csv"].decode("utf-8-sig")))]
    assert [row["event"] for row in rows] == [event["event"] for event in record["history"]]
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]
    assert (rows[-1]["person"], rows[-1]["channel"], rows[-1]["decision"]) == ("dana", "sms", "approve")
    assert record["artifacts"][1]["sha256"] in rows[-1]["artifacts"]


def test_what_does_not_verify_is_not_exported_and_nothing_is_overwritten(world):
    approved(world)
    out = world.root / "out.zip"
    out.write_text("mine")
    assert (hitl(world.root, "export", "acme", "-o", out).code, out.read_text()) == (1, "mine")
    assert hitl(world.root, "export", "acme", "-o", out, "--force").code == 0
    world.edit("acme", "Dana Reyes", "Dana R", name=RECORD)
    done = hitl(world.root, "export", "acme")
    assert (done.code, "Event 2 was edited" in done.text) == (13, True)
    assert [*world.root.glob("*.zip")] == [out]


def test_after_a_rotation_the_auditor_is_told_both_keys(world):
    approved(world)
    old, new = key_of(world), signing_keys.rotate(world.root / ".hitl").public_key
    command = hitl(world.root, "export", "acme").out.splitlines()[-1].split()[1:]
    assert command[2:] == ["--key", old, "--key", new]
    assert hitl(world.root, *command).code == 0
    assert hitl(world.root, *command[:2], "--key", new).code == 13
