"""The printable report in an exported bundle. It is one file, with no script and nothing to fetch."""

from __future__ import annotations

from datetime import datetime

from gateway.core.events_csv import signed_names
from gateway.core.policy import Policy
from gateway.core.proof import Proof
from gateway.core.timeline import timeline
from gateway.services.bundle import Seal
from gateway.version import VERSION
from gateway.web.templating import Pages


def render_report(proof: Proof, seal: Seal) -> str:
    def in_order(names: list[str]) -> list[str]:
        return sorted(names, key=lambda name: proof.every_record[name].rounds[0].opened_at)

    name_of = signed_names(proof.every_record.values())
    latest = max((record.last for record in proof.records.values()), key=lambda round_: round_.opened_at)
    return Pages(now=lambda: datetime.fromisoformat(seal.at)).render(
        "report/report.html",
        proof=proof,
        client=latest.context.client,
        present=in_order([*proof.records]),
        former=in_order([*proof.formers]),
        timelines={name: timeline(record, name_of) for name, record in proof.every_record.items()},
        name_of=name_of,
        no_policy=Policy(),
        seal=seal,
        version=VERSION,
    )
