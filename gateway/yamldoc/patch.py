"""Changes to a text, all given in the original's positions, and the ways to add and drop a collection's entries."""

from __future__ import annotations

import re

from gateway.errors import Json
from gateway.yamldoc.emitter import block_lines, flow, flow_pair, inline
from gateway.yamldoc.nodes import Map, Scalar
from gateway.yamldoc.positions import BREAKS, Entry, Positions, Span

_SPACES = re.compile(r"[ \t]*")


class Patch:
    def __init__(self, layout: Positions, newline: str) -> None:
        self.layout = layout
        self.text = layout.text
        self.newline = newline
        self.changes: list[tuple[int, int, str]] = []
        root = layout.root
        # A manifest written as JSON may be read back as JSON.
        self.as_json = bool(root and not root.block and root.entries and self.text[root.entries[0].start] == '"')

    def result(self) -> str:
        pieces: list[str] = []
        at = 0
        # The sort is stable, so insertions at one place stay in the order made: the innermost first.
        for start, end, text in sorted(self.changes, key=lambda change: change[:2]):
            pieces += (self.text[at:start], text)
            at = max(at, end)
        return "".join([*pieces, self.text[at:]])

    def put(self, start: int, end: int, text: str = "") -> None:
        # A comment may touch a quote or a bracket, but not the plain text that may take its place.
        touching = start < end and self.text.startswith("#", end) and not self.text[end - 1].isspace()
        self.changes.append((start, end, text + " " * touching))

    def insert(self, at: int, text: str) -> None:
        self.put(at, at, text)

    def flow(self, value: Json) -> str:
        return flow(value, as_json=self.as_json)

    def lines(self, value: Json, column: int) -> str:
        return "".join(line + self.newline for line in block_lines(value, " " * column, self.layout.indents))

    def after_spaces(self, at: int) -> int:
        found = _SPACES.match(self.text, at)
        return found.end() if found else at

    def replace_root(self, span: Span | None, value: Json) -> None:
        one_line = not (value and isinstance(value, dict | list))
        text = flow(value) + self.newline if one_line else self.lines(value, 0)
        if span is None or span.start == span.end:
            self.insert(span.start if span else len(self.text), text)
        elif self.layout.column(span.start):
            self.put(span.start, span.end, self.newline + text.removesuffix(self.newline))
        else:
            self.put(span.start, span.end, text.removesuffix(self.newline))

    def replace_in_flow(self, entry: Entry, value: Json) -> None:
        span = entry.value
        if entry.key and entry.lead is None:
            if entry.start == entry.key.start and self.layout.line_end(entry.start) < span.end:
                self.insert(entry.start, "? ")
            self.insert(span.end, ": " + self.flow(value))
        else:
            tight = span.start == entry.lead and (not self.as_json or span.start == span.end)
            self.put(span.start, span.end, " " * tight + self.flow(value))

    def replace_in_block(self, entry: Entry, value: Json) -> None:
        layout, span, lead = self.layout, entry.value, entry.lead
        column = layout.column(entry.start)
        stays_flow = not span.block and bool(span.entries) and isinstance(value, dict | list)
        text = flow(value) if stays_flow else inline(value)
        if lead is None:
            self.insert(layout.below(entry), f"{' ' * column}: {flow(value)}{self.newline}")
            return
        if text is not None and not span.block and span.start < span.end:
            self.put(span.start, span.end, text)
            return

        # `head` ends what is replaced beside the key. A comment after it stays.
        head, below = span.end, layout.next_line(span.end)
        if span.block and span.entries and layout.starts_line(span.entries[0].start):
            properties = layout.after_properties(span)
            head = properties if properties > span.start else lead
            below = layout.below(span.entries[-1])
            self.put(layout.line_start(span.entries[0].start), below)
        elif span.block and isinstance(span.node, Scalar):
            head = layout.skip_gap(layout.after_properties(span))
            while self.text[head] in "|>+-0123456789":
                head += 1
            self.put(layout.next_line(head), below)

        if text is not None:
            self.put(lead, head, " " + text)
        elif entry.key:
            self.put(lead, head)
            step = layout.indents.map if isinstance(value, dict) else layout.indents.list
            self.insert(max(below, layout.below(entry)), self.lines(value, column + step))
        else:
            self.put(lead, head, " " + self.lines(value, column + 2).lstrip(" ").removesuffix(self.newline))

    def resize_block(self, span: Span, dropped: set[Entry], added: Json) -> None:
        layout, entries = self.layout, span.entries
        for index, entry in enumerate(entries):
            if entry not in dropped:
                continue
            below = layout.below(entry)
            if layout.starts_line(entry.start):
                self.put(layout.line_start(entry.start), below)
                continue
            # It shares its line with a dash, which the next entry takes over unless a comment stands between.
            heir = next(later for later in entries[index:] if later not in dropped)
            gap = self.text[layout.below(entries[entries.index(heir) - 1]) : heir.start]
            if "#" in gap:
                self.put(entry.start, below, self.newline)
            else:
                self.put(entry.start, heir.start)
        if added:
            self.insert(layout.below(entries[-1]), self.lines(added, layout.column(entries[0].start)))

    def resize_flow(self, span: Span, dropped: set[Entry], added: Json) -> None:
        layout, entries = self.layout, span.entries
        last = next(entry for entry in reversed(entries) if entry not in dropped)
        trailing_comma = self._comma_after(entries[-1]) is not None
        for entry in dropped:
            self._drop_from_flow(entry)
        comma = self._comma_after(last)
        pieces = self.flow_pieces(added)
        if not pieces:
            if comma is not None and not trailing_comma:
                after = self.after_spaces(comma + 1)
                self.put(comma, comma + 1 if self.text[after] == "#" else after)
            return
        after = last.value.end if comma is None else comma + 1
        if layout.starts_line(last.start) and self.text[self.after_spaces(after)] in "#" + BREAKS:
            pad = self.text[layout.line_start(last.start) : last.start]
            if comma is None:
                self.insert(after, self._comma(last))
            lines = f",{self.newline}".join(pad + piece for piece in pieces)
            self.insert(layout.next_line(after), lines + "," * trailing_comma + self.newline)
        else:
            self.insert(after, (self._comma(last) if comma is None else "") + " " + ", ".join(pieces))
            if trailing_comma:
                self.insert(after, ",")

    def flow_pieces(self, added: Json) -> list[str]:
        if isinstance(added, dict):
            return [flow_pair(key, value, as_json=self.as_json) for key, value in added.items()]
        return [self.flow(item) for item in added] if isinstance(added, list) else []

    def is_bare_pair(self, span: Span) -> bool:
        """A map without braces in a flow list: `[key: value]`."""
        return isinstance(span.node, Map) and not span.block and span.end == span.entries[-1].value.end

    def _comma(self, entry: Entry) -> str:
        # After an empty value, a comma would be read as part of the key or tag before it.
        span = entry.value
        while span.entries and self.is_bare_pair(span):
            span = span.entries[-1].value
        is_empty = isinstance(span.node, Scalar) and span.node.plain and not span.node.text
        return " ," if is_empty and (span.start < span.end or self.text[span.end - 1] in ":?") else ","

    def _comma_after(self, entry: Entry) -> int | None:
        at = self.layout.skip_gap(entry.value.end)
        return at if self.text[at] == "," else None

    def _drop_from_flow(self, entry: Entry) -> None:
        comma = self._comma_after(entry)
        end = entry.value.end if comma is None else comma + 1
        after = self.after_spaces(end)
        if self.layout.starts_line(entry.start) and self.text[after] in "#" + BREAKS:
            self.put(self.layout.line_start(entry.start), self.layout.next_line(after))
        else:
            self.put(entry.start, end if self.text[after] == "#" else after)
