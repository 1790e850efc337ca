"""`hitl passkey`."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.options import AsJson, Config, FolderOption, load_existing, print_json, say
from gateway.cli.running.serve import say_where_it_goes
from gateway.core.passkeys.keys import algorithm_of
from gateway.core.settings.people import CONSOLE
from gateway.core.times import stamp
from gateway.errors import HitlError
from gateway.services.context import Gateway
from gateway.services.setup import passkeys
from gateway.store.state.server_lock import running_at

passkey = typer.Typer(help="Passkeys, with which reviewers sign their own approvals.", no_args_is_help=True)
PersonId = Annotated[str, typer.Argument(metavar="PERSON", help="Their id under `people`.")]
Fingerprint = Annotated[str, typer.Argument(metavar="FINGERPRINT", help="As their page showed it.")]


@contextmanager
def _gateway(config: Path | None, folder: Path | None) -> Iterator[Gateway]:
    settings = load_existing(config, folder)
    # `hitl serve --public-url` wins over the settings.
    gateway = Gateway(replace(settings, public_url=running_at(settings.state_dir) or settings.public_url))
    try:
        with closing(gateway.database):
            yield gateway
    except sqlite3.Error as error:
        cure = "Check its permissions and the free space, and try again."
        raise HitlError(f"It cannot be used: {error}.", cure, file=str(gateway.database.path)) from None


@passkey.command()
def add(person: PersonId, as_json: AsJson = False, config: Config = None, folder: FolderOption = None) -> None:
    """Send this person a one-time link at which they create a passkey."""
    with _gateway(config, folder) as gateway:
        owner = passkeys.send_enrolment(gateway, person)
    if as_json:
        print_json({"person": person, "channels": [*owner.addresses] or [CONSOLE]})
        return
    say_where_it_goes(gateway.settings, owner)
    say(f"Have them read you the fingerprint that it shows, and run `hitl passkey pin {person} FINGERPRINT`.")


@passkey.command()
def pin(
    person: PersonId,
    fingerprint: Fingerprint,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Write a new passkey into the settings, by the fingerprint that its owner read to you."""
    with _gateway(config, folder) as gateway:
        key = passkeys.pin(gateway, person, fingerprint)
    if as_json:
        print_json({"person": person, "fingerprint": key.fingerprint, "status": "pinned"})
    else:
        say(f"Pinned {key.fingerprint} for {person} in {gateway.settings.file}.")
        say("Copy it into the settings of every deploy job and auditor that checks their approvals.")


@passkey.command("list")
def list_(
    person: Annotated[str | None, typer.Argument(metavar="[PERSON]", help="Else everyone.")] = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Show the passkeys that are pinned, retired or only proposed."""
    with _gateway(config, folder) as gateway:
        found = passkeys.listed(gateway, person)
    if as_json:
        rows = [
            {
                "person": other.person,
                "fingerprint": other.key.fingerprint,
                "status": other.status,
                "origin": other.key.origin,
                "algorithm": algorithm_of(other.key.spki),
                "proposed_at": stamp(other.made) if other.made else None,
            }
            for other in found
        ]
        print_json({"passkeys": rows})
        return
    width = max((len(other.person) for other in found), default=0)
    for listed in found:
        say(f"{listed.person:{width}}  {listed.key.fingerprint}  {listed.status:8}  {listed.key.origin}")
    if any(other.status == "proposed" for other in found):
        say("Anyone who saw the link could have proposed a key. Pin only a fingerprint that its owner reads to you.")
    if not found:
        say("There are no passkeys. `hitl passkey add PERSON` sends them a link to make one.")


@passkey.command()
def remove(
    person: PersonId,
    fingerprint: Fingerprint,
    retire: Annotated[
        bool, typer.Option("--retire/--distrust", help="Keep what it has signed as proof, or void all that too.")
    ] = True,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Stop a passkey from counting, and end its owner's links, as when a phone is lost."""
    with _gateway(config, folder) as gateway:
        was = passkeys.remove(gateway, person, fingerprint, retire=retire)
    status = "discarded" if was.status == "proposed" else "retired" if retire else "removed"
    if as_json:
        print_json({"person": person, "fingerprint": was.key.fingerprint, "status": status})
        return
    say(f"The passkey {was.key.fingerprint} of {person} is {status}.")
    if was.status != "proposed":
        kept = "What it approved and was taken still stands" if retire else "Nothing that it signed counts any more"
        say(f"{kept}. Make the same change in the settings of every deploy job.")
        say("Their links and sign-ins have ended. If the phone also gets their messages, change their address.")
