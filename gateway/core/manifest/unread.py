"""The values under keys that the gateway does not read, leaving out those that say nothing about the present."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from gateway.core.manifest.layout import Layout
from gateway.core.manifest.model import KeyPath
from gateway.text import keyword
from gateway.yamldoc import Map, Node, Scalar, Seq
from gateway.yamldoc.lookup import text_of

_PROSE = re.compile(
    r"(?:^|_)(?:title|summary|reason|description|desc|note|comment|message|msg|text|label|tag|instruction|prompt"
    r"|feedback|rationale|goal|purpose|question|remark|hint|help|subject|headline|example)s?$"
)
_PAST = re.compile(r"(?:^|_)(?:history|histories|logs?|changelog|journal|trail|past|previous|prev|prior|former)(?:_|$)")
_NOT_NOW = re.compile(
    r"^(?:last|old|from|to|next|on|when|if|then|else|default|initial|expected|allowed|valid|possible)(?:_|$)"
    r"|(?:^|_)(?:transitions|enum|options|schema|templates?|definitions|defaults|legend|statuses|states)$"
)
_LIST_OF_EVENTS = re.compile(
    r"(?:^|_)(?:audit|events|timeline|activity|changes|updates|attempts|rounds|revisions|iterations|runs|sessions"
    r"|versions|archived?)$"
)
_TIMES = frozenset({"at", "ts", "time", "timestamp", "date", "when"})
_IDS = ("gate", "gate_id", "id", "phase", "name")


@dataclass(frozen=True, slots=True)
class Value:
    steps: KeyPath
    node: Scalar
    names: tuple[str, ...]
    """The keys above it, and the ids of the list items that it is in."""

    @property
    def key(self) -> str:
        """As `key_word` spells it. Empty for an item of a list."""
        return key_word(step) if isinstance(step := self.steps[-1], str) else ""

    @property
    def path(self) -> str:
        return ".".join(str(step)[:80] for step in self.steps)


@lru_cache(maxsize=4096)
def key_word(key: str) -> str:
    """`approvalStatus` and `Approval-Status` are both `approval_status`."""
    return keyword(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key[:200]))


def unread_values(node: Node, read: Collection[KeyPath], layout: Layout) -> list[Value]:
    """In file order. Left out are the paths in `read`, prose, history, and what only defines or foresees a state."""
    return list(_walk(node, (), (), read, layout.ignore)) if isinstance(node, Map) else []


def _walk(
    node: Node, steps: KeyPath, names: tuple[str, ...], read: Collection[KeyPath], ignore: frozenset[str]
) -> Iterator[Value]:
    if isinstance(node, Scalar):
        yield Value(steps, node, names)
    elif isinstance(node, Map):
        for key, value in node.entries.items():
            if (deeper := (*steps, key)) in read or _says_nothing(key, isinstance(value, Seq)):
                continue
            if not (ignore and keyword(key) in ignore):
                yield from _walk(value, deeper, (*names, key), read, ignore)
    else:
        for index, item in enumerate(node.items):
            keys = {key_word(key): value for key, value in item.entries.items()} if isinstance(item, Map) else {}
            ids = [text_of(keys[key]) for key in _IDS if key in keys]
            if ids or _TIMES.isdisjoint(keys):  # What has a time and no id is an event of the past.
                yield from _walk(item, (*steps, index), (*names, *ids), read, ignore)


@lru_cache(maxsize=4096)
def _says_nothing(key: str, is_list: bool) -> bool:
    word = key_word(key)
    patterns = (_PROSE, _PAST, _NOT_NOW, *([_LIST_OF_EVENTS] if is_list else []))
    return any(pattern.search(word) for pattern in patterns)
