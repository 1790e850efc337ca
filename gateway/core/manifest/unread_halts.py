"""What looks like a halt but stands where none is read, so that none is missed in silence."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from gateway.core.errors import Problem
from gateway.core.manifest.layout import Layout
from gateway.core.manifest.status_words import State, classify
from gateway.core.text import keyword
from gateway.core.yamldoc import Map, Node, Seq
from gateway.core.yamldoc.lookup import is_set, text_of

_LIKELY = re.compile("hitl|gate|approv|council|halt|review|sign|step|task|stage")
_PAST = re.compile("history|log|past|previous")
_FLAGS = ("active_halt", "halt", "halted")
_DEPTH = 3


def _waits(node: Node, layout: Layout) -> bool:
    return classify(text_of(node)[:100], layout.words) is State.WAITING


def under_another_key(what: str, node: Map, layout: Layout) -> Iterator[Problem]:
    """In a phase or an entry that has no status."""
    for key, value in node.entries.items():
        if _waits(value, layout) and keyword(key) != "title":
            message = f"There is no `status` for {what}, but `{key}: {text_of(value)}` might be a halt."
            cure = "Rename the key to `status`, or name it under `layout.phase_keys` in the settings."
            yield Problem(message, cure, line=value.line)


def in_unread_sections(root: Map, read: Collection[str | int], layout: Layout) -> Iterator[Problem]:
    """One for each top-level key that is not in `read`."""
    for key, node in root.entries.items():
        if key not in read and _LIKELY.search(keyword(key)) and (line := _halt_line(key, node, layout, _DEPTH)):
            cure = "Put it under `phases`, `hitl_gates` or `meta_council.active_halt`, or map it under `layout`."
            yield Problem(f"`{key}` seems to hold a halt, but is not read, so nobody is asked.", cure, line=line)


def _halt_line(key: str, node: Node, layout: Layout, depth: int) -> int | None:
    word = keyword(key)
    if depth < 0 or _PAST.search(word):
        return None
    if _waits(node, layout) or (word in _FLAGS and is_set(node)):
        return node.line
    inside = [("", item) for item in node.items] if isinstance(node, Seq) else []
    inside += node.entries.items() if isinstance(node, Map) else ()
    return next(filter(None, (_halt_line(name, one, layout, depth - 1) for name, one in inside)), None)
