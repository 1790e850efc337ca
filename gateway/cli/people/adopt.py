"""`hitl adopt`."""

from __future__ import annotations

from typing import Annotated

import typer

from gateway.cli.options import AsJson, Config, FolderOption, Operator, Slug, complain, load, print_json, say
from gateway.services.audit import adopt as service
from gateway.services.context import Gateway
from gateway.services.operate import operator, require_covers


def adopt(
    slug: Slug,
    gate: Annotated[str | None, typer.Argument(metavar="[GATE]", help="One gate; else list them.")] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why. It goes into the signed record.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Adopt every gate that is listed.")] = False,
    copy: Annotated[bool, typer.Option("--copy", help="Carry records over although their folder exists.")] = False,
    who: Operator = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Accept approvals made before the gateway, or the records of a renamed folder, as signed `adopted` events."""
    if gate and every:
        raise typer.BadParameter("Name a gate or pass --all, not both.", param_hint="--all")
    if (gate or every) and reason is None:
        raise typer.BadParameter("Say why; it goes into the signed record.", param_hint="--reason")
    gateway = Gateway(load(config, folder))
    if who:
        require_covers(operator(gateway.settings, who), slug)
    snapshot = gateway.engagement(slug)
    offers = [] if gate else service.offers(snapshot, via="cli", copy=copy)
    ready = {offer.gate: offer.what for offer in offers if not offer.refusal}
    refused = {offer.gate: f"{offer.what}. {offer.refusal}" for offer in offers if offer.refusal}
    adopted = []
    if gate:
        by = operator(gateway.settings, who)
        adopted = [service.adopt(gateway, slug, gate, by=by, reason=reason or "", via="cli", copy=copy)]
    elif every and ready:
        by = operator(gateway.settings, who)
        digests = {name: snapshot.state(name).request.digest for name in ready}
        adopted, failed = service.adopt_each(gateway, slug, digests, by=by, reason=reason or "", via="cli", copy=copy)
        ready, refused = {}, refused | {name: str(error) for name, error in failed.items()}

    if as_json:
        print_json({"adopted": [record.header() for record in adopted], "adoptable": ready, "refused": refused})
    else:
        for record in adopted:
            status = record.last.status.replace("_", " ")
            say(f"Adopted {record.gate}: it is {status} in round {record.last.number}.")
        for name, what in ready.items():
            say(f"Would adopt {name}: {what}.")
        for name, why in refused.items():
            say(f"Cannot adopt {name}: {why}")
        if not (gate or offers):
            say(f"There is nothing to adopt in {slug}.")
    if ready:
        complain("Nothing was adopted. Name a gate, or pass --all, with --reason.")
    raise typer.Exit(1 if ready or refused else 0)
