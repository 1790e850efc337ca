"""`hitl check` reads an ordinary command line without typer, and must read it as typer does."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from gateway.cli.commands import build
from gateway.cli.orchestrator.fast_check import run_if_plain


@pytest.mark.parametrize(
    "line",
    [
        "acme",
        "--json acme",
        "acme --gate design-signoff --json",
        "--gate=build acme --gate=design-signoff",
        "acme --config hitl.yaml --dir=engagements",
    ],
)
def test_both_readings_agree(world, monkeypatch, capsys, line):
    world.sync(world.add())
    monkeypatch.chdir(world.root)
    with pytest.raises(SystemExit) as ended:
        run_if_plain(line.split())
    by_typer = CliRunner().invoke(build("check"), ["check", *line.split()])
    assert (ended.value.code, capsys.readouterr().out) == (by_typer.exit_code, by_typer.stdout)
    assert by_typer.exit_code == 10


@pytest.mark.parametrize("line", ["", "--help", "acme --help", "a b", "acme --gate", "acme --json=1", "-- acme"])
def test_anything_else_is_left_to_typer(capsys, line):
    run_if_plain(line.split())
    assert capsys.readouterr() == ("", "")


def test_it_imports_nothing_heavy(world):
    world.sync(world.add())
    command = [sys.executable, "-X", "importtime", "-m", "gateway", "check", "acme", "--json"]
    done = subprocess.run(command, cwd=world.root, capture_output=True, text=True, timeout=120)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 10 and "yaml" in imported
    assert not imported & {"typer", "pydantic", "fastapi", "rich", "twilio", "httpx", "sqlite3", "asyncio"}


@pytest.mark.parametrize("line", ["--help", "check --help", "token create --help"])
def test_help_offers_no_value_for_a_flag(world, line):
    shown = world.hitl(*line.split()).stdout
    assert "--help" in shown and "<bool>" not in shown
