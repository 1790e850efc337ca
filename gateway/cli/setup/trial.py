"""The test request of `hitl setup`: a real one, in a sample engagement that is removed afterwards."""

from __future__ import annotations

import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

from gateway.cli.options import say
from gateway.core.settings import Settings
from gateway.core.settings.people import CONSOLE
from gateway.errors import HitlError
from gateway.integrations.client import Client
from gateway.services.access.links import review_link, url_of
from gateway.services.context import Gateway
from gateway.services.delivery.configured_channels import ConfiguredChannels
from gateway.services.doctor.address import check_address
from gateway.store.files import lock_folder
from gateway.store.settings_file import SettingsSource
from gateway.store.state import erasure
from gateway.store.state.ledger import Ledger
from gateway.store.state.server_lock import running_at

_GATE = "first-request"
_SAMPLE = "# A sample file\n\nAn agent's plan, contract or report appears here. Your answer covers these exact bytes.\n"
_PAUSE = 0.1
_LINGER = 2.0
"""Seconds for the reviewer's browser to load the page that confirms their answer, and for the receipt to leave."""


def reaches_only(settings: Settings, person: str) -> bool:
    """Whether a test request would disturb nobody else."""
    policy = settings.policy_for("setup-test", _GATE)
    asked = {approver for stage in policy.stages for approver in stage.approvers}
    return asked == {person} and not settings.webhooks and not settings.rule_for("setup-test", _GATE)


def trial(source: SettingsSource, person: str) -> None:
    """Sends the request and waits for its answer."""
    settings = source.load()
    slug = "setup-test"
    while os.path.lexists(settings.engagements / slug) or slug in erasure.remembered(settings.state_dir):
        slug = f"setup-test-{os.urandom(2).hex()}"
    with ExitStack() as stack:
        own = running_at(settings.state_dir) is None
        gateway = stack.enter_context(_own_gateway(source) if own else _running_gateway(settings))
        if not gateway.settings.url_is_loopback:
            say(str(check_address(ConfiguredChannels(gateway.settings), running=True)))
        stack.callback(_remove, gateway, slug)
        Client.local(config=settings.file).request(
            slug, _GATE, title="Approve this test", summary="`hitl setup` sent it.", files={"sample.md": _SAMPLE}
        )
        try:
            _follow(gateway, slug, person, link_is_printed=own)
            time.sleep(_LINGER)
        except KeyboardInterrupt:
            say("\nThe test was skipped.")


@contextmanager
def _running_gateway(settings: Settings) -> Iterator[Gateway]:
    gateway = Gateway(replace(settings, public_url=settings.public_url or running_at(settings.state_dir) or ""))
    with closing(gateway.database):
        yield gateway


@contextmanager
def _own_gateway(source: SettingsSource) -> Iterator[Gateway]:
    from gateway.server import Server

    server, up = Server(source), threading.Event()
    thread = threading.Thread(target=server.run, args=(up.set,), name="trial", daemon=True)
    thread.start()
    if not up.wait(60):
        raise HitlError("The gateway did not start.", "Run `hitl serve` to see why.")
    try:
        yield server.gateway
    finally:
        server.stop()
        thread.join()


def _follow(gateway: Gateway, slug: str, person: str, *, link_is_printed: bool) -> None:
    ledger, told = Ledger(gateway.database), set[str]()
    while (round_ := gateway.snapshot(slug).state(_GATE).last) is None or not round_.decided_at:
        for effect in ledger.of_gate(slug, _GATE) if round_ else ():
            words = effect.cause or (f"Sent by {effect.channel}." if effect.state in ("sent", "delivered") else "")
            if not words or words in told or (effect.state == "unknown" and not effect.in_trouble):
                continue
            if effect.channel != CONSOLE:
                say(words)
            elif not link_is_printed:
                say("Its link is in the output of the gateway that is running.")
            elif not gateway.settings.url_is_loopback:
                _show_qr(url_of(gateway, review_link(gateway, person, slug, _GATE, effect.round)))
            if not told:
                say("Waiting for your answer. Ctrl-C skips this.")
            told.add(words)
        time.sleep(_PAUSE)
    say(f"Your answer was signed into the record: {round_.status.replace('_', ' ')}.")


def _show_qr(link: str) -> None:
    import segno

    with suppress(UnicodeError):
        segno.make(link, error="l").terminal(compact=True)


def _remove(gateway: Gateway, slug: str) -> None:
    if (path := gateway.settings.engagements / slug).is_dir():
        with lock_folder(path):
            shutil.rmtree(path)
    erasure.erase_rows(gateway.database, slug)
    erasure.erase_files(gateway.settings.state_dir, slug)
