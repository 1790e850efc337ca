"""Records that an `adopted` event carries on from: those of a renamed folder, or from before a lost key."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress

from gateway.core.record.chain import MAX_BYTES, MAX_NODES, Record, RecordError, read_record
from gateway.core.record.signing import is_public_key
from gateway.core.request.key import file_id
from gateway.errors import HitlError, Problem
from gateway.yamldoc import Map, Scalar, Seq, parse


def former_name(gate: str, head: str) -> str:
    """The file, beside the gate's record, that keeps the record whose newest event has this hash."""
    return f"{file_id(gate)}.yaml.adopted-{head.removeprefix('sha256:')[:12]}"


def former_heads(record: Record) -> list[str]:
    return [round_.adoption.former.head for round_ in record.rounds if round_.adoption and round_.adoption.former]


def ancestors(
    record: Record, read: Callable[[str], bytes | None], trusted: Collection[str]
) -> tuple[dict[str, Record], list[Problem]]:
    """By file name, every record that this one carries on from, however far back, and what is wrong with them."""
    found: dict[str, Record] = {}
    problems: list[Problem] = []
    heads = former_heads(record)
    cure = "Restore it from version control or a backup."
    while heads:
        head = heads.pop()
        name = former_name(record.gate, head)
        try:
            if (data := read(name)) is None:
                raise RecordError(f"The record that {record.label} was adopted from is missing.", cure)
            former = read_record(data, trusted)
            if former.head != head:
                raise RecordError(f"This is not the record that {record.label} was adopted from.", cure)
        except RecordError as error:
            problems.append(error.problem.in_file(name))
        else:
            found[name] = former
            heads += former_heads(former)
    return found, problems


def keys_named(data: bytes) -> list[str]:
    """The keys that a record says it is signed with. That is no reason to trust them."""
    with suppress(HitlError):
        root = parse(data, max_bytes=MAX_BYTES, max_nodes=MAX_NODES).root
        history = root.entries.get("history") if isinstance(root, Map) else None
        events = history.items if isinstance(history, Seq) else []
        nodes = (event.entries.get("key") for event in events if isinstance(event, Map))
        return [*filter(is_public_key, dict.fromkeys(node.text for node in nodes if isinstance(node, Scalar)))]
    return []


def read_on_its_word(data: bytes) -> Record | None:
    """The record, if it holds together under the keys that it names."""
    with suppress(RecordError):
        return read_record(data, keys_named(data))
    return None
