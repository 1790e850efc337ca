"""Every event of some records as one table."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator

from gateway.core.record.chain import Record
from gateway.core.record.events import start_of
from gateway.errors import Json
from gateway.presentation.escaping import csv_text
from gateway.presentation.timeline import timeline

COLUMNS = (
    *("engagement", "gate", "round", "seq", "at", "event", "person", "name", "on_behalf_of", "channel", "decision"),
    *("comment", "values", "description", "round_status", "digest", "artifacts", "key"),
    *("call", "tool", "args"),
)


def signed_names(records: Iterable[Record]) -> Callable[[str], str]:
    """People's names as the records give them, so that a report says nothing which was not signed."""
    names = {moment.person: moment.name for record in records for moment in timeline(record, str) if moment.person}
    return lambda person: names.get(person, person)


def events_csv(records: Iterable[Record]) -> str:
    return csv_text([COLUMNS, *_rows([*records])])


def _rows(records: list[Record]) -> Iterator[list[Json]]:
    name_of = signed_names(records)
    for record in records:
        moments = iter(timeline(record, name_of))
        for round_ in record.rounds:
            files = "\n".join(f"{artifact.sha256}  {artifact.path}" for artifact in round_.request.artifacts)
            for signed, moment in zip(round_.events, moments, strict=False):
                event = signed.data
                cells: dict[str, Json] = {
                    **event,
                    "person": moment.person,
                    "name": moment.name,
                    "comment": moment.comment,
                    "values": json.dumps(event["values"], ensure_ascii=False) if "values" in event else None,
                    "description": moment.words,
                    "round_status": round_.status,
                    "artifacts": files if start_of(signed.event) or moment.decision else None,
                }
                if call := round_.request.call:
                    shown = start_of(signed.event) or moment.decision
                    cells |= {"call": call.id, "tool": call.tool, "args": call.args if shown else None}
                yield [cells.get(column) for column in COLUMNS]
