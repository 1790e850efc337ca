"""`hitl demo`."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Annotated

import typer

from gateway import logs
from gateway.cli.options import say
from gateway.cli.running.serve import Listen, listen_address

_EVERYWHERE = ("0.0.0.0", "::")


def demo(
    lan: Annotated[
        bool, typer.Option("--lan", help="Listen on your network, and print a QR code for a phone.")
    ] = False,
    listen: Listen = None,
    folder: Annotated[
        Path | None, typer.Option("--dir", metavar="DIR", help="Keep the sample files in this new or empty folder.")
    ] = None,
) -> None:
    """Try the gateway on sample engagements. It needs no account and no settings."""
    from gateway.demo.lan import interfaces, lan_address
    from gateway.demo.narrator import Narrator
    from gateway.demo.runner import Address, Runner

    host, port = listen_address(listen) if listen else ("127.0.0.1", None)
    if lan and not (listen or "").rpartition(":")[0]:
        host = _EVERYWHERE[0]
    shown_as = lan_address(dict(interfaces())) if lan and host in _EVERYWHERE else ""
    logs.configure(level=logging.ERROR)
    logging.getLogger().setLevel(logging.ERROR)
    Runner(Narrator(say, qr=lan), Address(host=host, port=port, shown_as=shown_as)).run(folder)
