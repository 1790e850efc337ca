"""Builds nodes straight from libyaml's events, without recursion, and stops at the first limit passed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from yaml import (
    AliasEvent,
    CBaseLoader,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    MarkedYAMLError,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)
from yaml.reader import ReaderError

from gateway.text import listing
from gateway.yamldoc.nodes import Map, Node, Scalar, Seq
from gateway.yamldoc.source import MAX_DEPTH, YamlError, decode, explain, too_deep

MAX_BYTES = 32 * 1024 * 1024
MAX_NODES = 2_000_000
MAX_GROWTH = 1_000_000
"""How much aliases and merges may repeat. Each key or value counts one, and one more for each 32 characters."""
_MOST_REPEATS = 100

EventObserver = Callable[[Any, Node], None]
"""Told of each scalar, alias, start and end event, with its node."""


class Repeat(NamedTuple):
    line: int
    key: str
    first: int


@dataclass(frozen=True, slots=True)
class Document:
    root: Node | None
    data: bytes
    parts: tuple[bytes, bytes] | None = None
    """For front matter: the YAML with its opening line, and all that follows."""


def refuse_oversize(data: bytes, max_bytes: int = MAX_BYTES) -> None:
    if len(data) > max_bytes:
        limit = f"{max_bytes >> 20} MiB" if max_bytes and max_bytes % 2**20 == 0 else f"{max_bytes:,} bytes"
        raise YamlError(f"The file is larger than the limit of {limit}.", "Move bulky content into files of its own.")


def parse(data: bytes, *, max_bytes: int = MAX_BYTES, max_nodes: int = MAX_NODES) -> Document:
    refuse_oversize(data, max_bytes)
    root = compose(decode(data).text, max_nodes=max_nodes)
    if isinstance(root, Scalar) and root.plain and not root.text:
        root = None
    return Document(root, data)


def compose(text: str, watch: EventObserver | None = None, *, max_nodes: int = MAX_NODES) -> Node | None:
    parser: Any = CBaseLoader(text.encode())
    try:
        return _build(parser.get_event, watch, max_nodes)
    except (MarkedYAMLError, ReaderError, UnicodeDecodeError) as error:
        raise explain(error, text) from None


def merged_maps(value: Node, line: int) -> list[Map]:
    """What a `<<` key brings in, the strongest first."""
    sources = value.items if isinstance(value, Seq) else [value]
    maps = [source for source in sources if isinstance(source, Map)]
    if len(maps) < len(sources):
        raise YamlError("'<<' can merge only maps.", "Give it an alias of a map, or a list of them.", line=line)
    return maps


@dataclass(slots=True)
class _Anchor:
    node: Node
    weight: int = 0
    """Zero while the node is still open."""
    height: int = 0


def _build(next_event: Callable[[], Any], watch: EventObserver | None, max_nodes: int) -> Node | None:
    # One loop over local variables: this runs for every scalar of every manifest, and calls would double its time.
    top = Seq([], 0)
    parent: Seq | Map = top
    key: Scalar | None = None
    inherited: set[str] | None = None
    merge_line = 0
    stack: list[tuple[Seq | Map, Scalar | None, set[str] | None, int, _Anchor | None, int, int]] = []
    anchors: dict[str, _Anchor] = {}
    shared: dict[str, str] = {}
    repeats: list[Repeat] = []
    nodes = weight = growth = deepest = 0
    node: Node

    while (event := next_event()) is not None:
        kind = type(event)
        line = event.start_mark.line + 1
        if kind is ScalarEvent:
            text = event.value
            node = Scalar(text, line, not event.style)
            size = 1 + (len(text) >> 5)
            weight += size
            if event.anchor:
                anchors[event.anchor] = _Anchor(node, size)
        elif kind is MappingStartEvent or kind is SequenceStartEvent:
            node = Map({}, {}, line) if kind is MappingStartEvent else Seq([], line)
            anchor = None
            if event.anchor:
                anchor = anchors[event.anchor] = _Anchor(node)
            if key is None and type(parent) is Map:
                raise _complex_key(line)
            stack.append((parent, key, inherited, merge_line, anchor, weight, deepest))
            parent, key, inherited, deepest = node, None, None, len(stack)
            weight += 1
            if deepest > MAX_DEPTH:
                raise too_deep(line)
            if watch:
                watch(event, node)
            continue
        elif kind is MappingEndEvent or kind is SequenceEndEvent:
            node = parent
            parent, key, inherited, merge_line, anchor, weight_before, deepest_before = stack.pop()
            if anchor:
                anchor.weight, anchor.height = weight - weight_before, deepest - len(stack)
            if deepest_before > deepest:
                deepest = deepest_before
        elif kind is AliasEvent:
            anchor = _resolve(anchors, event.anchor, line)
            node = anchor.node
            weight += anchor.weight
            growth += anchor.weight
            deepest = max(deepest, len(stack) + anchor.height)
            if deepest > MAX_DEPTH:
                raise too_deep(line)
            if growth > MAX_GROWTH:
                raise _too_much_growth(line)
        elif kind is DocumentStartEvent and top.items:
            raise YamlError("A second YAML document starts here.", "Remove the '---' line, or what follows.", line=line)
        else:
            continue

        nodes += 1
        if nodes > max_nodes:
            raise YamlError(
                f"The file holds more than {max_nodes:,} keys and values.",
                "Move bulky content into files of its own.",
                line=line,
            )
        if watch:
            watch(event, node)
        if isinstance(parent, Seq):
            parent.items.append(node)
        elif key is None:
            if not isinstance(node, Scalar):
                raise _complex_key(line)
            key = node if kind is ScalarEvent else Scalar(node.text, line, node.plain)
        elif key.text == "<<" and key.plain:
            if inherited is not None:
                repeats.append(Repeat(key.line, key.text, merge_line))
            inherited, merge_line = set(), key.line
            for source in merged_maps(node, merge_line):
                growth += len(source.entries)
                if growth > MAX_GROWTH:
                    raise _too_much_growth(merge_line)
                _merge(parent, source, inherited)
            key = None
        else:
            name = shared.setdefault(key.text, key.text)
            if name in parent.entries:
                if inherited and name in inherited:
                    inherited.remove(name)
                else:
                    repeats.append(Repeat(key.line, name, parent.key_lines[name]))
            parent.entries[name] = node
            parent.key_lines[name] = key.line
            key = None
    if repeats:
        raise _duplicates(repeats)
    return top.items[0] if top.items else None


def _merge(target: Map, source: Map, inherited: set[str]) -> None:
    for name, value in source.entries.items():
        if name not in target.entries:
            target.entries[name] = value
            target.key_lines[name] = source.key_lines[name]
            inherited.add(name)


def _resolve(anchors: dict[str, _Anchor], name: str, line: int) -> _Anchor:
    anchor = anchors.get(name)
    if anchor is None:
        raise YamlError(
            f"The alias *{name[:80]} has no anchor above it.",
            "Define the anchor first, or put the value in quotes if it is text.",
            line=line,
        )
    if not anchor.weight:
        raise YamlError(f"The alias *{name[:80]} is inside its own anchor.", "Write the value out.", line=line)
    return anchor


def _duplicates(repeats: list[Repeat]) -> YamlError:
    first, *others = sorted(repeats)
    cure = "Keep one of each." if others else "Keep one of the two."
    if any(repeat.key == "<<" for repeat in repeats):
        cure += " Merge several maps with one key: '<<: [*a, *b]'."
    message = f"Duplicate key {first.key[:80]!r}: it is also on line {first.first}.{more_repeats(others)}"
    return YamlError(message, cure, line=first.line)


def more_repeats(repeats: Sequence[Repeat]) -> str:
    """A sentence to follow the one about the first, so that one run names them all."""
    named = [
        f"{repeat.key[:80]!r} on line {repeat.line} (and line {repeat.first})" for repeat in repeats[:_MOST_REPEATS]
    ]
    if len(repeats) > _MOST_REPEATS:
        named.append(f"{len(repeats) - _MOST_REPEATS:,} more")
    return f" Also repeated: {listing(named)}." if named else ""


def _complex_key(line: int) -> YamlError:
    return YamlError(
        "A list or a map is used as a key.",
        "Use text as the key, and put a value such as {{name}} in quotes.",
        line=line,
    )


def _too_much_growth(line: int) -> YamlError:
    return YamlError(
        f"Aliases and merges repeat more than {MAX_GROWTH:,} values.", "Use fewer or smaller aliases.", line=line
    )
