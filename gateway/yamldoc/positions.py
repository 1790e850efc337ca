"""Where each node stands in the text. Only a splice needs this, so plain reading doesn't pay for it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from yaml import AliasEvent, CollectionEndEvent, CollectionStartEvent

from gateway.yamldoc.emitter import Indents
from gateway.yamldoc.nodes import Map, Node, Scalar, Seq
from gateway.yamldoc.reader import compose

BREAKS = "\r\n\x85\u2028\u2029"
LINE_BREAK = re.compile(rf"\r\n|[{BREAKS}]")
_GAP = rf"(?:[ \t{BREAKS}]++|#[^{BREAKS}]*+)*+"
_PROPERTY = rf"(?:&[\w-]++|![^ \t{BREAKS}]*+)"
_gap = re.compile(_GAP)
_properties = re.compile(rf"(?:{_GAP}{_PROPERTY})*+")
_anchor = re.compile(rf"(?:![^ \t{BREAKS}]*+{_GAP})?(&[\w-]++)")
_rest_of_line = re.compile(rf"[^{BREAKS}]*+")
_tabbed_blank_lines = re.compile(rf"[ \t]*+[{BREAKS}][ \t{BREAKS}]*\t(?= *+[{BREAKS}])")
_nesting = re.compile(
    r"(?<![^\r\n])(?P<outer> *+)[^\s#-][^\r\n:]*+:[ \t]*+(?:[&#][^\r\n]*+)?[\r\n]++"
    r"(?=(?: *+#[^\r\n]*+[\r\n]++)*+(?P<inner> *+)(?P<dash>-\s)?)"
)
_STYLE_SAMPLE = 20_000
_comment_line = re.compile(rf"(?:[ \t]*+[{BREAKS}])*+( *+)#")


@dataclass(slots=True, eq=False)
class Span:
    node: Node
    start: int
    """At its anchor or tag, if it has one."""
    end: int
    """After its last character: comments and blank lines that follow are outside."""
    block: bool = False
    """A block map, list or scalar."""
    anchor: str | None = None
    target: Span | None = None
    """For an alias, the anchored span."""
    entries: Sequence[Entry] = ()


@dataclass(slots=True, eq=False)
class Entry:
    """A key with its value, or a list item."""

    start: int
    key: Span | None
    lead: int | None
    """Just after the colon or dash, if there is one."""
    value: Span

    @property
    def is_merge(self) -> bool:
        key = self.key.node if self.key else None
        return isinstance(key, Scalar) and key.plain and key.text == "<<"

    @property
    def name(self) -> str:
        return self.key.node.text if self.key and isinstance(self.key.node, Scalar) else ""


@dataclass(slots=True)
class _Open:
    span: Span
    position: int
    entries: list[Entry] = field(default_factory=list)
    key: Span | None = None


class Positions:
    """The spans of a text that ends in a line break."""

    def __init__(self, text: str, indents: Indents) -> None:
        self.text = text
        self.indents = indents
        self.root: Span | None = None
        self.aliases: list[Span] = []
        self._anchors: dict[str, Span] = {}
        self._open: list[_Open] = []
        compose(text, self._see)

    def skip_gap(self, at: int) -> int:
        return _end_of(_gap, self.text, at)

    def line_start(self, at: int) -> int:
        while at and self.text[at - 1] not in BREAKS:
            at -= 1
        return at

    def line_end(self, at: int) -> int:
        return _end_of(_rest_of_line, self.text, at)

    def next_line(self, at: int) -> int:
        end = self.line_end(at)
        return min(end + (2 if self.text.startswith("\r\n", end) else 1), len(self.text))

    def column(self, at: int) -> int:
        return at - self.line_start(at)

    def starts_line(self, at: int) -> bool:
        while at and self.text[at - 1] in " \t":
            at -= 1
        return not at or self.text[at - 1] in BREAKS

    def below(self, entry: Entry) -> int:
        """The start of the first line after a block entry and the comments indented under it."""
        at, column = self.next_line(entry.value.end), self.column(entry.start)
        while (comment := _comment_line.match(self.text, at)) and len(comment[1]) > column:
            at = self.next_line(comment.end())
        return at

    def after_properties(self, span: Span) -> int:
        limit = span.entries[0].start if span.entries else span.end
        found = _properties.match(self.text, span.start, limit)
        return found.end() if found else span.start

    def anchor_range(self, span: Span) -> tuple[int, int]:
        found = _anchor.match(self.text, span.start)
        return found.span(1) if found else (span.start, span.start)

    def _see(self, event: Any, node: Node) -> None:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, CollectionEndEvent):
            closed = self._open.pop()
            span = closed.span
            span.entries = closed.entries
            bracketed = not span.block and end > start and self.text[end - 1] in "]}"
            span.end = end if bracketed else closed.entries[-1].value.end
        elif isinstance(event, AliasEvent):
            span = Span(node, start, end, target=self._anchors[str(event.anchor)])
            self.aliases.append(span)
        else:
            span = Span(node, start, end, anchor=event.anchor)
            if event.anchor:
                self._anchors[event.anchor] = span
            if isinstance(event, CollectionStartEvent):
                span.block = not event.flow_style
                # A list at its key's own indentation is reported from after its first dash.
                first = self.after_properties(span) if span.block and isinstance(node, Seq) else end
                self._open.append(_Open(span, first))
                return
            if event.style in ("|", ">"):
                span.block, span.end = True, self._block_scalar_end(event.value, end)
            elif event.value and not event.style and (not self._open or self._open[-1].span.block):
                # Such lines are allowed only as the tail of a plain scalar, so they go when it goes.
                span.end = _end_of(_tabbed_blank_lines, self.text, end)
        self._place(span)

    def _block_scalar_end(self, value: str, end: int) -> int:
        last_line = value.removesuffix("\n").rpartition("\n")[2]
        if value and not last_line.strip(" \t" + BREAKS):
            return end - (2 if self.text.endswith("\r\n", 0, end) else 1)
        while self.text[end - 1] in " " + BREAKS:
            end -= 1
        return self.line_end(end)

    def _place(self, span: Span) -> None:
        if not self._open:
            self.root = span
            return
        parent = self._open[-1]
        key, parent.key = parent.key, None
        if key is None and isinstance(parent.span.node, Map):
            parent.key = span
            return
        start = self.skip_gap(parent.position)
        if not parent.span.block and self.text[start] == ",":
            start = self.skip_gap(start + 1)
        lead = start + 1 if parent.span.block else None
        if key:
            colon = self.skip_gap(key.end)
            has_colon = self.text.startswith(":", colon)
            lead = colon + 1 if has_colon and (not parent.span.block or self.text[colon + 1].isspace()) else None
        if span.start == span.end:
            span.start = span.end = lead or (key.end if key else start)
        parent.entries.append(Entry(start, key, lead, span))
        parent.position = span.end


def indents_of(text: str) -> Indents:
    """How far the text indents its first nested map and list. A wrong guess costs only looks."""
    map_step = list_step = None
    for found in _nesting.finditer(text, 0, _STYLE_SAMPLE):
        step = len(found["inner"]) - len(found["outer"])
        if found["dash"] and step >= 0 and list_step is None:
            list_step = step
        elif not found["dash"] and step > 0 and map_step is None:
            map_step = step
    map_step = map_step or list_step or 2
    return Indents(map_step, map_step if list_step is None else list_step)


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
