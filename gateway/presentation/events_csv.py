"""Every event of some records as one table."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator

from gateway.core.record.chain import Record
from gateway.presentation.escaping import csv_text
from gateway.presentation.timeline import timeline

COLUMNS = (
    *("engagement", "gate", "round", "seq", "at", "event", "person", "name", "on_behalf_of", "channel", "decision"),
    *("comment", "values", "description", "round_status", "digest", "artifacts", "key"),
)


def signed_names(records: Iterable[Record]) -> Callable[[str], str]:
    """People's names as the records give them, so that a report says nothing which was not signed."""
    pairs = (("person", "name"), ("by", "by_name"))
    names = {e[id_]: e[name] for record in records for e in record.events for id_, name in pairs if name in e}
    return lambda person: str(names.get(person, person))


def events_csv(records: Iterable[Record]) -> str:
    return csv_text([COLUMNS, *_rows([*records])])


def _rows(records: list[Record]) -> Iterator[list[str | int | None]]:
    name_of = signed_names(records)
    for record in records:
        moments = iter(timeline(record, name_of))
        for round_ in record.rounds:
            files = "\n".join(f"{artifact.sha256}  {artifact.path}" for artifact in round_.request.artifacts)
            for event, moment in zip(round_.events, moments, strict=False):
                cells = {
                    **event,
                    "person": event.get("by", event.get("person")),
                    "name": event.get("by_name", event.get("name")),
                    "comment": moment.comment,
                    "values": json.dumps(event["values"], ensure_ascii=False) if "values" in event else None,
                    "description": moment.words,
                    "round_status": round_.status,
                    "artifacts": files if "artifacts" in event or moment.decision else None,
                }
                yield [cells.get(column) for column in COLUMNS]
