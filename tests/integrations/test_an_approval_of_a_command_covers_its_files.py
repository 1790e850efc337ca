import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from e2e.support.harness import until
from gateway.core import limits
from gateway.core.request.arguments import canonical_arguments
from gateway.integrations.tool_calls.command_files import named_files, with_files

SCRIPT = "#!/bin/sh\necho approved\n"


@pytest.fixture
def script(shop):
    path = shop.root / "deploy.sh"
    path.write_text(SCRIPT)
    path.chmod(0o755)
    return path


def run(shop, *command, flags=()):
    return shop.hitl("run", "shop", "--id", "d-1", *flags, "--", *command)


def fingerprint(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


@pytest.mark.parametrize("command", [("sh", "deploy.sh"), ("./deploy.sh",)])
def test_only_the_approved_script_runs_and_then_it_has_run(shop, script, command):
    assert run(shop, *command).returncode == 10
    (shown,) = map(json.loads, shop.decide_all())
    assert (shown["files"], shown["text of deploy.sh"]) == ({"deploy.sh": fingerprint(SCRIPT.encode())}, SCRIPT)
    script.write_text("#!/bin/sh\necho rewritten\n")
    refused = run(shop, *command)
    assert refused.returncode == 12 and "other contents in its files" in refused.stdout
    script.write_text(SCRIPT)
    assert run(shop, *command).stdout == "approved\n"
    script.write_text("#!/bin/sh\necho rewritten\n")
    assert run(shop, *command).returncode == 14
    script.unlink()
    assert run(shop, *command).returncode == 14
    assert run(shop, "sh", "other.sh").returncode == 12


def test_a_file_that_appears_after_the_approval_does_not_run(shop):
    run(shop, "sh", "later.sh")
    shop.decide_all()
    (shop.root / "later.sh").write_text(SCRIPT)
    assert run(shop, "sh", "later.sh").returncode == 12


def test_a_missing_program_uses_no_approval(shop, script):
    run(shop, "./deploy.sh")
    shop.decide_all()
    script.chmod(0o644)
    assert run(shop, "./deploy.sh").returncode == 1
    script.chmod(0o755)
    assert run(shop, "./deploy.sh").stdout == "approved\n"


def test_a_script_that_is_rewritten_during_the_wait_does_not_run(shop, script):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(run, shop, "sh", "deploy.sh", flags=["--timeout", "60"])
        until(lambda: shop.client.status() and shop.open_calls())
        script.write_text("echo rewritten\n")
        shop.decide_all()
        assert waiting.result().returncode == 12


def test_a_command_that_the_last_release_recorded_runs_once(shop, script):
    shop.client.permit("shop", "shell", {"command": "sh deploy.sh", "cwd": os.path.realpath(shop.root)}, id="d-1")
    assert run(shop, "sh", "deploy.sh").returncode == 10
    assert len(shop.decide_all()) == 1
    assert run(shop, "sh", "deploy.sh", "--force").returncode == 12
    assert run(shop, "sh", "deploy.sh").stdout == "approved\n"
    assert run(shop, "sh", "deploy.sh").returncode == 14


@pytest.mark.parametrize("word", ["a/b.sql", "./a/b.sql", "a/../a/b.sql", "{root}/a/b.sql", "--file=a/b.sql"])
def test_a_file_is_bound_however_it_is_spelt(tmp_path, word):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/b.sql").write_text("SELECT 1")
    assert [file.name for file in named_files([word.format(root=tmp_path)], str(tmp_path))] == ["a/b.sql"]


def test_what_must_not_be_shown_is_bound_all_the_same(tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    key = b"-----BEGIN PRIVATE KEY-----\n" + b"A" * 64
    contents = {".env": b"PASSWORD=sample", "notes": key, "image": b"\xff\0", "long": b"x" * 2**21, "../out": b"sample"}
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    (folder / "alias").symlink_to(".env")
    (folder / "link").symlink_to("../out")
    os.mkfifo(folder / "pipe")
    args = with_files({}, named_files([*contents, "alias", "link", "pipe", ".", "", "x" * 5000], str(folder)))
    assert args == {
        "files": {
            name: f"{fingerprint((folder / name).read_bytes())} (not shown: {why})"
            for name, why in {
                **dict.fromkeys([".env", "alias", "notes"], "it looks like a secret"),
                "image": "it is not text",
                "long": "it is too long",
                "link": "it is outside the working folder",
            }.items()
        }
    }


def test_files_are_shown_for_as_long_as_the_call_has_room(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text("\n" * (limits.CALL_ARGUMENT_BYTES // 5))
    args = json.loads(canonical_arguments(with_files({}, named_files("abc", str(tmp_path)))))
    assert [*args] == ["files", "text of a", "text of b"] and "too long" in args["files"]["c"]
