import os
import subprocess

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gateway import Client
from gateway.core.gate import screening
from gateway.presentation.results import to_json
from gateway.services import operate
from gateway.store.engagement import listing
from tests.support.proof_kit import hitl
from tests.support.sample_documents import deck
from tests.support.world import PEOPLE

KEY = Ed25519PrivateKey.generate().private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
)
TREE = ("a.md", "b.txt", "[draft].md", "docs/c.md", "docs/.hidden.md", "docs/deep/d.md", "docs/deep/e.map", ".old/f.md")


def ask(world, *args, files=()):
    for name, content in dict(files).items():
        world.write("acme", name, content)
    done = hitl(world.root, "request", "acme", "g", *args)
    world.sync()
    return done


def listed(world):
    return [artifact["path"] for artifact in to_json(world.check())["gates"][0]["artifacts"]]


def problem(world):
    assert (world.code(), world.status(gate="g"), world.round(gate="g")) == (13, "blocked", None)
    return " ".join(to_json(world.check())["problems"])


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [
        ("*.md", ["[draft].md", "a.md"]),
        ("[draft].md", ["[draft].md"]),
        ("docs/*.md", ["docs/c.md"]),
        ("engagements/acme/docs/.*", ["docs/.hidden.md"]),
        ("**/?.md", ["a.md", "docs/c.md", "docs/deep/d.md"]),
        ("*/d*", ["docs/deep/d.md", "docs/deep/e.map"]),
        ("*.[ty]*", ["b.txt"]),
    ],
)
def test_a_glob_lists_its_matches_unless_the_path_exists_as_typed(world, pattern, paths):
    ask(world, "--artifact", pattern, files=dict.fromkeys(TREE, "Text."))
    assert listed(world) == paths


@pytest.mark.parametrize(
    ("pattern", "said"),
    [("*.pdf", "matches no file"), ("../*/a.md", "outside"), ("hitl/*", "gateway writes"), ("l*/*", "symlink")],
)
def test_a_glob_that_matches_nothing_of_the_engagement_s_blocks(world, pattern, said):
    world.write("acme", "docs/a.md", "Text.")
    os.symlink("docs", world.path("acme", "link"))
    ask(world, "--artifact", pattern)
    assert said in problem(world)


def test_a_new_match_is_a_change_that_the_scan_notices(world):
    ask(world, "--artifact", "**/*.md", files={"docs/deep/a.md": "Text."})
    world.answer(gate="g")
    assert hitl(world.root, "resume", "acme", "g").code == 0
    stamps = world.sync().stamps
    world.write("acme", "docs/deep/b.md", "More.")
    assert stamps.differ(str(world.path("acme", ""))) and world.status(gate="g") == "stale"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, "PASSWORD=sample") for name in (".env", "deep/.env.local", "prod.env", "id_rsa", "store.p12")),
        ("server.txt", KEY),
        ("account.json", b'{"private_key": "' + KEY.replace(b"\n", b"\\n") + b'"}'),
    ],
)
def test_a_secret_in_a_folder_blocks_and_is_never_stored(world, name, content):
    ask(world, "--artifact", "app", files={"app/main.py": "pass", f"app/{name}": content})
    assert f"app/{name} looks like a secret" in problem(world)
    operate.dismiss(world.gateway, "acme", "g", by=world.gateway.settings.people["sam"], via="board", reason="Not now.")
    assert [path.read_text() for path in world.path("acme", "hitl/objects").iterdir()] == ["pass"]
    ask(world, "--artifact", "app", "--artifact", f"app/{name}")
    assert world.status(gate="g") == "pending" and f"app/{name}" in world.round(gate="g").request.hashes


def test_what_only_resembles_a_secret_is_asked_about(world):
    files = {".env.example": "PASSWORD=", "id_rsa.pub": "ssh-rsa A", "talk.key": "Slides", "secrets.py": "pass"}
    files["guide.md"] = "A key starts with -----BEGIN PRIVATE KEY----- and is never sent."
    ask(world, "--artifact", "app", files={f"app/{name}": text for name, text in files.items()})
    assert (world.code(), len(listed(world))) == (10, 5)


def test_git_is_left_out_so_that_using_it_changes_nothing(world):
    ask(world, "--artifact", "app", files={"app/main.py": "pass", "app/.git/index": "1", "app/lib/.git": "gitdir: x"})
    assert listed(world) == ["app/main.py"] and world.round(gate="g").context.without_git
    world.answer(gate="g")
    world.write("acme", "app/.git/index", "2")
    assert (world.code(), world.record(gate="g")["schema"]) == (0, "hitl-record/2")


@pytest.mark.parametrize("taken", [False, True])
def test_an_approval_that_listed_git_and_a_secret_stays_approved(world, monkeypatch, taken):
    with monkeypatch.context() as as_released:
        as_released.setattr(listing, "GIT", None)
        as_released.setattr(screening, "secrets_among", lambda *_: {})
        ask(world, "--artifact", "app", files={"app/.env": "PASSWORD=sample", "app/.git/index": "1"})
        world.answer(gate="g")
        assert not taken or hitl(world.root, "resume", "acme", "g").code == 0
    world.write("acme", "app/.git/index", "2")
    world.later()
    assert (world.code(), world.code(gate="g"), world.round(gate="g").number) == (0, 0, 1)


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("deep", {"deep/d.md", "deep/e.map"}),
        ("deep/", {"deep/d.md", "deep/e.map"}),
        ("*.map", {"deep/e.map"}),
        ("deep/*.md", {"deep/d.md"}),
        ("docs/**/*.md", {"c.md", ".hidden.md", "deep/d.md"}),
        ("docs/d.md", set()),
    ],
)
def test_exclude_leaves_out_what_it_fits(world, pattern, left_out):
    ask(world, "--artifact", "docs", "--exclude", pattern, files=dict.fromkeys(TREE, "Text."))
    assert {name[5:] for name in set(TREE) - set(listed(world)) if name.startswith("docs/")} == left_out


def test_exclude_is_part_of_the_request_and_cannot_grow_after_the_approval(world):
    world.write("acme", "app/node_modules/.env", "PASSWORD=sample")
    os.symlink("/", world.path("acme", "app/node_modules/.bin"))
    ask(world, "--artifact", "app", "--exclude", "node_modules", files={"app/main.py": "pass"})
    Client.local(world.root).request("acme", "g", exclude=["node_modules", "*.log"])
    world.sync()
    assert world.answer(gate="g").round.number == 2
    assert "node_modules/" not in world.path("acme", "hitl/g.yaml").read_text()
    assert (world.record(gate="g")["schema"], hitl(world.root, "verify").code) == ("hitl-record/2", 0)
    assert hitl(world.root, "resume", "acme", "g").code == 0
    world.write("acme", "app/run.log", "Started.")
    assert world.code() == 0
    world.edit("acme", "node_modules", "run.sh")
    world.write("acme", "app/run.sh", "exit")
    assert world.status(gate="g") == "stale"


@pytest.mark.parametrize(("forbidden", "code"), [("[]", 10), ("[macros]", 10), ("[macros, notes]", 13)])
def test_the_sender_hears_of_flags_and_a_policy_can_block_on_them(world, forbidden, code):
    world.configure(f"{PEOPLE}policies:\n  - {{approvers: [dana], block_flags: {forbidden}}}\n")
    done = ask(world, "--artifact", "talk.pptx", files={"talk.pptx": deck()})
    assert "speaker notes" in done.out and world.code() == code
    assert "notes" in Client.local(world.root).request("acme", "g").flags["talk.pptx"]
    assert code == 10 or "talk.pptx has speaker notes" in problem(world)


@pytest.mark.parametrize("name", ["talk.pptx", "talk.ppt"])
def test_a_document_that_cannot_be_checked_does_not_pass_block_flags(world, name):
    world.configure(f"{PEOPLE}policies:\n  - {{approvers: [dana], block_flags: [notes]}}\n")
    ask(world, "--artifact", name, files={name: deck()[:500]})
    assert "cannot be checked" in problem(world)


@pytest.fixture
def git(tmp_path):
    def run(*args):
        command = ["git", "-c", "user.name=Sample", "-c", "user.email=sample@example.com", *args]
        return subprocess.run(command, cwd=run.folder, check=True, capture_output=True, text=True).stdout.strip()

    def commit(name, content):
        (run.folder / name).write_bytes(content)
        run("add", ".")
        run("commit", "-m", "Sample")
        return run("rev-parse", "HEAD")

    run.folder, run.commit = tmp_path / "code", commit
    run.folder.mkdir()
    run("init", "-b", "main")
    return run


def test_git_diff_asks_about_a_patch_that_names_both_commits(world, git):
    base = git.commit("price.py", b"PRICE = 100\n")
    git("config", "diff.noprefix", "true")
    git("checkout", "-b", "work")
    git.commit("logo.bin", b"\0\1")
    head = git.commit("price.py", b"PRICE = 120\n")
    git("checkout", "main")
    git.commit("other.py", b"pass\n")
    assert ask(world, "--git-diff", "main...work", "--repo", git.folder, "--ref", "pr=7").code == 0
    assert world.record(gate="g")["refs"] == {"pr": "7", "git_base": base, "git_head": head}
    patch = world.path("acme", *listed(world)).read_text()
    assert all(part in patch for part in (base, head, "+++ b/price.py", "+PRICE = 120", "logo.bin"))
    assert "other.py" not in patch
    assert "Nothing changed" in ask(world, "--git-diff", "main...work", "--repo", git.folder, "--ref", "pr=7").out


@pytest.mark.parametrize(
    ("commits", "said"),
    [("main", "not a range"), ("main..nope", "no commit"), ("main..main", "changes nothing"), ("--all..", "no commit")],
)
def test_a_bad_range_writes_nothing(world, git, commits, said):
    git.commit("a", b"a")
    done = ask(world, f"--git-diff={commits}", "--repo", git.folder)
    assert (done.code, said in done.text, world.path("acme", "").exists()) == (1, True, False)
