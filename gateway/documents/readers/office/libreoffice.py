"""Runs LibreOffice once, with a profile of its own, no macros, and no network where the system can withhold it."""

from __future__ import annotations

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from gateway.documents import limits

_ON_A_MAC = "/Applications/LibreOffice.app/Contents/MacOS/soffice"
_NEVER, _ALWAYS = "1", "0"
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Calc/Content/Update", "Link", _NEVER),
    ("Calc/Formula/Load", "OOXMLRecalcMode", _ALWAYS),
)


def program() -> str | None:
    return shutil.which("soffice") or shutil.which("libreoffice") or shutil.which(_ON_A_MAC)


def convert(content: bytes, suffix: str, import_filter: str, export: str, *, seconds: int) -> bytes | None:
    """The file as `export`, which is a suffix, a colon and a filter's name. None if that fails or takes too long."""
    if not (soffice := program()):
        return None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "profile" / "user").mkdir(parents=True)
        (folder / "profile" / "user" / "registrymodifications.xcu").write_text(_profile())
        (folder / f"file.{suffix}").write_bytes(content)
        command = [
            *_without_network(),
            soffice,
            f"-env:UserInstallation={(folder / 'profile').as_uri()}",
            *("--headless", "--norestore", "--nolockcheck", f"--infilter={import_filter}"),
            *("--convert-to", export, "--outdir", str(folder / "out"), f"file.{suffix}"),
        ]
        try:
            subprocess.run(
                command,
                cwd=name,
                env={"PATH": os.environ.get("PATH", os.defpath), "HOME": name, "TMPDIR": name, "LANG": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=seconds,
                preexec_fn=_limit_memory,
            )
            return (folder / "out" / f"file.{export.partition(':')[0]}").read_bytes()
        except (OSError, subprocess.TimeoutExpired):
            return None


def _limit_memory() -> None:
    """Gives LibreOffice its own limit, which is higher than that of the reader that starts it."""
    # A lower hard limit may be in force, and macOS refuses any.
    with suppress(ValueError, OSError):
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        most = limits.MEMORY_WITH_PROGRAM
        resource.setrlimit(resource.RLIMIT_AS, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard))


def _profile() -> str:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    return f'<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'


def _without_network() -> list[str]:
    """A second guard, which many containers refuse. The first is that the file refers to nothing outside it."""
    if sys.platform == "linux" and (unshare := shutil.which("unshare")):
        prefix = [unshare, "--map-root-user", "--net"]
        if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return []
