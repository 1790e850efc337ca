"""Runs LibreOffice once, with a profile of its own, no macros, and no network where the system can withhold it."""

from __future__ import annotations

import os
import shutil
import sys

SECONDS = 50
_ON_A_MAC = "/Applications/LibreOffice.app/Contents/MacOS/soffice"
_SETTINGS = {"DisableMacrosExecution": "true", "MacroSecurityLevel": "3", "BlockUntrustedRefererLinks": "true"}
_EXPORT = (
    'pdf:impress_pdf_Export:{"ExportHiddenSlides":{"type":"boolean","value":"true"},'
    '"ExportNotes":{"type":"boolean","value":"false"}}'
)


def program() -> str | None:
    return shutil.which("soffice") or shutil.which("libreoffice") or shutil.which(_ON_A_MAC)


def as_pdf(deck: bytes) -> bytes | None:
    import subprocess
    import tempfile
    from pathlib import Path

    if not (soffice := program()):
        return None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "profile" / "user").mkdir(parents=True)
        (folder / "profile" / "user" / "registrymodifications.xcu").write_text(_profile())
        (folder / "deck.pptx").write_bytes(deck)
        command = [
            *_without_network(),
            soffice,
            f"-env:UserInstallation={(folder / 'profile').as_uri()}",
            *("--headless", "--norestore", "--nolockcheck", "--infilter=Impress MS PowerPoint 2007 XML"),
            *("--convert-to", _EXPORT, "--outdir", name, "deck.pptx"),
        ]
        environment = {"PATH": os.environ.get("PATH", os.defpath), "HOME": name, "TMPDIR": name, "LANG": "C.UTF-8"}
        quiet = subprocess.DEVNULL
        try:
            subprocess.run(command, cwd=name, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, timeout=SECONDS)
            return (folder / "deck.pdf").read_bytes()
        except (OSError, subprocess.TimeoutExpired):
            return None


def _profile() -> str:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.Common/Security/Scripting">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for name, value in _SETTINGS.items()
    )
    return f'<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'


def _without_network() -> list[str]:
    """A second guard, which many containers refuse. The first is that the deck refers to nothing outside it."""
    import subprocess

    if sys.platform == "linux" and (unshare := shutil.which("unshare")):
        prefix = [unshare, "--map-root-user", "--net"]
        if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return []
