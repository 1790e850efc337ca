"""The council's halt and the blockers: what a manifest says about the run as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gateway.core import limits
from gateway.core.manifest.details import read_details
from gateway.core.manifest.layout import Layout
from gateway.core.manifest.model import KeyPath, Place
from gateway.core.manifest.status_words import State
from gateway.yamldoc import Map, Node
from gateway.yamldoc.lookup import Keys, flag_of, is_set, items_of, prose_of


def council_place(halt: Node, council: Node | None, path: KeyPath, layout: Layout) -> Place:
    """`halt` is the value of `active_halt`, and `council` is the map that holds it."""
    details = read_details(halt, Keys(halt), layout)
    reason = details.reason or ("" if flag_of(halt) else prose_of(halt))
    beside = Keys(council).every("halt_reason", "active_halt_reason", "reason")
    more = next((prose_of(node) for node in beside if is_set(node)), "")[: limits.SUMMARY_CHARS]
    return Place(
        section="meta_council",
        path=path,
        line=halt.line,
        status="active_halt",
        status_path=path,
        state=State.WAITING,
        halted=True,
        details=replace(details, reason=reason, halt_reason=more or details.halt_reason),
    )


def blockers(node: Node | None) -> Iterator[str]:
    wording = ("description", "reason", "summary", "title", "text")
    if isinstance(node, Map) and not Keys(node).text(*wording):
        yield from (f"{key}: {Keys(item).text(*wording) or prose_of(item)}" for key, item in node.entries.items())
    else:
        yield from (Keys(item).text(*wording) or prose_of(item) for item in items_of(node) if is_set(item))
