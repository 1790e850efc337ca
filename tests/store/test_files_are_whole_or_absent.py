import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gateway.store import atomic_swap
from gateway.store.files import (
    TEMP_PREFIX,
    Busy,
    create_exclusive,
    lock_folder,
    make_dirs,
    replace_if_unchanged,
    sweep_temps,
    write_atomic,
)

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="leases are Linux's")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    return tmp_path / "file"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def replace(path):
    return replace_if_unchanged(path, b"old", b"ours", keep=path.parent / "kept")


def kept(path):
    return {copy.read_bytes() for copy in (path.parent / "kept").glob("*")}


def temps(path):
    return list(path.parent.glob(TEMP_PREFIX + "*"))


def save_by_rename(path, data):
    path.with_name("saving").write_bytes(data)
    path.with_name("saving").replace(path)


def before_exchanges(monkeypatch, *actions):
    """Lets the other writer in at the worst moments: one action just before each exchange."""
    waiting, exchange = list(actions), atomic_swap.exchange

    def interrupted(one, other):
        if waiting:
            waiting.pop(0)()
        return exchange(one, other)

    monkeypatch.setattr(atomic_swap, "exchange", interrupted)


def test_a_write_keeps_the_mode_unless_given_one_and_new_files_follow_the_umask(path):
    write_atomic(path.with_name("new"), b"x")
    assert mode(path.with_name("new")) == mode(path)
    path.chmod(0o664)
    write_atomic(path, b"new")
    assert (path.read_bytes(), mode(path)) == (b"new", 0o664)
    write_atomic(path, b"key", mode=0o600, durable=False)
    assert (path.read_bytes(), mode(path)) == (b"key", 0o600)


def test_a_write_does_not_go_through_a_symlink(path):
    path.with_name("link").symlink_to(path)
    write_atomic(path.with_name("link"), b"new")
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize(
    "write", ["write_atomic(path, big)", "replace_if_unchanged(path, b'old', big, keep=path.parent)"]
)
def test_a_write_that_runs_out_of_room_names_the_file_and_leaves_it_whole(path, write):
    script = f"""
import resource, sys
from gateway.store.files import *
path, big = Path(sys.argv[1]), bytes(100_000)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
{write}"""
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, cwd=ROOT)
    assert f"File too large: '{path}'" in done.stderr
    assert (path.read_bytes(), temps(path)) == (b"old", [])


@pytest.mark.parametrize("hard_links", [True, False])
def test_exactly_one_of_many_creates_the_file(tmp_path, monkeypatch, hard_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "no hard links on this disk")

    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    path = tmp_path / "a" / "b" / "mark"
    make_dirs(path.parent)
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda n: create_exclusive(path, b"%d" % n, mode=0o600), range(8)))
    assert won.count(True) == 1
    assert (path.read_bytes(), mode(path), temps(path)) == (b"%d" % won.index(True), 0o600, [])


def test_the_lock_excludes_threads(path):
    def add_one(_):
        with lock_folder(path.parent, timeout=120):
            path.write_bytes(path.read_bytes() + b"+")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(200)))
    assert path.read_bytes().count(b"+") == 200


def test_the_lock_excludes_processes_and_is_freed_by_a_kill(tmp_path):
    script = "import sys; from gateway.store.files import *\nwith lock_folder(Path(sys.argv[1])): print(); input()"
    command = [sys.executable, "-uc", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=ROOT) as holder:
        holder.stdout.readline()
        with pytest.raises(Busy, match="Try again"), lock_folder(tmp_path, timeout=0.02):
            pass
        holder.kill()
    with lock_folder(tmp_path, timeout=0):
        assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("can_exchange", [True, False])
def test_only_an_unchanged_file_is_replaced(path, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(atomic_swap, "exchange", lambda *_: False)
        monkeypatch.setattr(atomic_swap, "take_lease", lambda _: None)
    path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    owner = path.stat().st_uid, path.stat().st_gid
    assert replace(path)
    assert (path.read_bytes(), mode(path), (path.stat().st_uid, path.stat().st_gid)) == (b"ours", 0o640, owner)
    path.write_bytes(b"theirs")
    assert not replace(path)
    assert path.read_bytes() == b"theirs"
    path.unlink()
    assert not replace(path)
    assert list(path.parent.iterdir()) == []


def test_a_symlinked_file_stays_a_symlink(path):
    path.with_name("link").symlink_to(path)
    assert replace(path.with_name("link"))
    assert path.with_name("link").is_symlink()
    assert path.read_bytes() == b"ours"


@pytest.mark.parametrize("save", [save_by_rename, Path.write_bytes])
def test_a_save_after_the_last_check_goes_back(path, monkeypatch, save):
    monkeypatch.setattr(atomic_swap, "take_lease", lambda _: None)
    before_exchanges(monkeypatch, lambda: save(path, b"theirs"))
    assert not replace(path)
    assert (path.read_bytes(), temps(path)) == (b"theirs", [])


def test_of_two_saves_around_the_exchange_the_newer_stands_and_the_older_is_kept(path, monkeypatch):
    before_exchanges(monkeypatch, lambda: save_by_rename(path, b"first"), lambda: save_by_rename(path, b"second"))
    assert not replace(path)
    assert (path.read_bytes(), temps(path)) == (b"second", [])
    assert b"first" in kept(path)


def test_a_file_deleted_after_the_last_check_stays_deleted(path, monkeypatch):
    before_exchanges(monkeypatch, path.unlink)
    assert not replace(path)
    assert list(path.parent.iterdir()) == []


@linux_only
def test_a_file_held_open_for_writing_is_left_alone(path):
    with path.open("ab") as file:
        assert not replace(path)
        file.write(b" and more")
    assert path.read_bytes() == b"old and more"


@linux_only
def test_a_writer_who_arrives_during_the_exchange_gets_the_file_back(path, monkeypatch):
    def knock():
        with pytest.raises(BlockingIOError):
            os.open(path, os.O_WRONLY | os.O_NONBLOCK)

    inode = path.stat().st_ino
    before_exchanges(monkeypatch, knock)
    assert not replace(path)
    assert (path.stat().st_ino, path.read_bytes(), kept(path)) == (inode, b"old", set())


@pytest.mark.parametrize(
    ("at_the_exchange", "stranded"),
    [("pass", set()), ("exchange(a, b)", set()), ("write_atomic(b, b'theirs'); exchange(a, b)", {b"theirs"})],
)
def test_a_sweep_after_a_kill_deletes_only_our_own_leftovers(path, at_the_exchange, stranded):
    script = f"""
import sys
from gateway.store.files import *
exchange = atomic_swap.exchange
def killed(a, b):
    {at_the_exchange}
    os.kill(os.getpid(), 9)
atomic_swap.exchange = killed
replace_if_unchanged(Path(sys.argv[1]), b"old", b"ours", keep=Path(sys.argv[1] + "-unused"))"""
    assert subprocess.run([sys.executable, "-c", script, path], cwd=ROOT).returncode == -9
    path.with_name(TEMP_PREFIX + "half").write_bytes(b"ou")
    assert len(temps(path)) == 2

    sweep_temps(path.parent)
    assert {temp.read_bytes() for temp in temps(path)} == stranded
    sweep_temps(path.parent, keep=path.parent / "kept")
    assert (temps(path), kept(path)) == ([], stranded)
    assert path.read_bytes() in (b"old", b"ours")
