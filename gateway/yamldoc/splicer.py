"""Edits a document by changing as little of its text as will make it read as the edited data."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from gateway.errors import Json
from gateway.yamldoc.edits import Edit, EditedSeq, Remove, SpliceError, apply, same
from gateway.yamldoc.emitter import Indents, Verbatim
from gateway.yamldoc.nodes import Map, Node, Scalar, Seq
from gateway.yamldoc.patch import Patch
from gateway.yamldoc.positions import BREAKS, LINE_BREAK, Entry, Positions, Span, indents_of
from gateway.yamldoc.reader import MAX_BYTES, Document, merged_maps, parse
from gateway.yamldoc.source import YamlError, decode

_NEWLINE = re.compile(r"\r\n?|\n")
_CHOMPING = re.compile(r"([0-9]?)\+?")
_SAFE_ANYWHERE = re.compile(r"(?!---|\.\.\.)[-+]?[\w.~](?:[\w.+/ -]|:\w)*")
_CURE = "Write that part of the file as plain 'key: value' lines."


def splice(doc: Document, edits: Sequence[Edit]) -> bytes:
    """The document's bytes with the edits made. They are read again and compared before they are returned."""
    if doc.parts:
        head, rest = doc.parts
        edited = splice(Document(doc.root, head), edits)
        return doc.data if edited == head else edited + rest
    try:
        expected = apply(doc.root, edits)
        if same(doc.root, expected):
            return doc.data
        source = decode(doc.data)
        reason = "The edit would change other parts of the file, so it was not made."
        for text in _candidates(doc.root, source.text, edits):
            data = source.encode(text)
            try:
                if same(parse(data, max_bytes=max(MAX_BYTES, len(doc.data))).root, expected):
                    return data
            except YamlError as error:
                reason = f"The edit would leave the file unreadable, so it was not made. {error.problem.message}"
    except (ValueError, RecursionError, YamlError) as error:
        raise SpliceError(f"The edit cannot be written as YAML: {error}", "Change the value.") from None
    raise SpliceError(reason, _CURE)


def _candidates(root: Node | None, text: str, edits: Sequence[Edit]) -> Iterator[str]:
    """Edited texts, the cheapest and least changed first."""
    found = _NEWLINE.search(text)
    newline, indents = found[0] if found else "\n", indents_of(text)
    start, end = _section(root, text, edits)
    if end - start < len(text) and text[start] not in " \t{":
        # A section may not stand alone: it may use an anchor from outside, or be part of a flow map.
        with suppress(YamlError, SpliceError):
            yield text[:start] + next(_endings(text[start:end], edits, newline, indents)) + text[end:]
    yield from _endings(text, edits, newline, indents)


def _section(root: Node | None, text: str, edits: Sequence[Edit]) -> tuple[int, int]:
    """The lines of the top-level keys that are edited. Mapping only these makes a large file's splice far quicker."""
    if not isinstance(root, Map) or not root.entries:
        return 0, len(text)
    lines = sorted(root.key_lines.values())
    touched = []
    for edit in edits:
        if len(edit.path) < (2 if isinstance(edit, Remove) else 1):
            return 0, len(text)
        touched.append(root.key_lines.get(str(edit.path[0]), lines[-1]))
    after = bisect_right(lines, max(touched))
    starts = [0, *(found.end() for found in LINE_BREAK.finditer(text))]
    return starts[min(touched) - 1], starts[lines[after] - 1] if after < len(lines) else len(text)


def _endings(text: str, edits: Sequence[Edit], newline: str, indents: Indents) -> Iterator[str]:
    """Whole lines are easier to edit, so a missing final newline is added, then taken off if the data allows."""
    if not text or text[-1] in BREAKS:
        yield _Splicer(Positions(text, indents), newline).run(edits)
        return
    layout = Positions(text + newline, indents)
    edited = _Splicer(layout, newline).run(edits)
    yield edited.removesuffix(newline)
    yield edited
    # A block scalar that ends the file would gain that newline, unless its header says to strip it.
    span = layout.root
    while span and span.block and span.entries:
        last = span.entries[-1]
        span = last.value if last.lead else last.key
    if span and span.block:
        at = layout.skip_gap(layout.after_properties(span)) + 1
        stripped = text[:at] + _CHOMPING.sub(r"\1-", text[at:], count=1)
        edited = _Splicer(Positions(stripped + newline, indents), newline).run(edits)
        yield edited.removesuffix(newline)
        yield edited


class _Splicer:
    def __init__(self, layout: Positions, newline: str) -> None:
        self.layout = layout
        self.patch = Patch(layout, newline)
        self.aliased = {alias.target for alias in layout.aliases}
        self.changed_anchors: set[Span] = set()

    def run(self, edits: Sequence[Edit]) -> str:
        root = self.layout.root
        new = apply(root.node if root else None, edits)
        if new and not (root and self._edit_within(root, new)):
            self.patch.replace_root(root, _value(new))
        self._move_anchors()
        return self.patch.result()

    def _update(self, parent: Span, entry: Entry, new: Node) -> None:
        span = entry.value
        if same(span.node, new) or self._override(entry, new) or self._edit_within(span, new):
            return
        if parent.block:
            self.patch.replace_in_block(entry, _value(new))
        else:
            self.patch.replace_in_flow(entry, _value(new))

    def _edit_within(self, span: Span, new: Node) -> bool:
        """Edits a collection entry by entry, if any entry stays."""
        if not span.entries or self.patch.is_bare_pair(span):
            return False
        added: Json
        if isinstance(span.node, Map) and isinstance(new, Map):
            kept, added = _match_keys(span, span.node, new)
        elif isinstance(new, EditedSeq) and new.origin is span.node:
            kept = {span.entries[index]: item for index, item in zip(new.kept, new.items, strict=False)}
            added = [_value(item) for item in new.items[len(kept) :]]
        else:
            return False
        if not kept:
            return False
        if span in self.aliased:
            self.changed_anchors.add(span)
        for entry, node in kept.items():
            self._update(span, entry, node)
        dropped = {entry for entry in span.entries if entry not in kept}
        if dropped or added:
            (self.patch.resize_block if span.block else self.patch.resize_flow)(span, dropped, added)
        return True

    def _override(self, entry: Entry, new: Node) -> bool:
        """Leaves a shared map as it is, and merges it into one that holds the differences."""
        span, old, patch = entry.value, entry.value.node, self.patch
        if not (span.target or span in self.aliased) or not (isinstance(old, Map) and isinstance(new, Map)):
            return False
        if not old.entries.keys() <= new.entries.keys():
            return False
        differences: Json = {k: _value(node) for k, node in new.entries.items() if not same(old.entries.get(k), node)}
        if not span.block:
            patch.insert(span.start, "{<<: ")
            patch.insert(span.end, ", " + ", ".join(patch.flow_pieces(differences)) + "}")
            return True
        layout = self.layout
        first, below = span.entries[0].start, layout.below(span.entries[-1])
        column = layout.column(first)
        lead = entry.lead or span.start
        patch.put(lead, lead if "#" in layout.text[lead : span.start] else span.start)
        patch.insert(span.start, f"{patch.newline}{' ' * column}<<: ")
        for line in LINE_BREAK.finditer(layout.text, span.start, below):
            if line.end() < below and layout.text[line.end()] not in BREAKS:
                patch.insert(line.end(), " " * layout.indents.map)
        patch.insert(below, patch.lines(differences, column))
        return True

    def _move_anchors(self) -> None:
        """Where an anchor's content changed or went, its first remaining alias takes the anchor and the old data."""
        if not self.aliased:
            return
        cuts = sorted(change[:2] for change in self.patch.changes if change[0] < change[1])
        reach = list(accumulate((end for _, end in cuts), max))

        def is_cut(at: int) -> bool:
            index = bisect_right(cuts, at, key=lambda cut: cut[0])
            return index > 0 and at < reach[index - 1]

        seen: set[Span] = set()
        for alias in self.layout.aliases:
            target = alias.target
            if target is None or target in seen or is_cut(alias.start):
                continue
            seen.add(target)
            if target in self.changed_anchors:
                start, end = self.layout.anchor_range(target)
                while self.layout.text[end] in BREAKS and self.layout.text[start - 1] == " ":
                    start -= 1
                self.patch.put(start, self.patch.after_spaces(end))
            elif not is_cut(target.start):
                continue
            self.patch.put(alias.start, alias.end, f"&{target.anchor} {self.patch.flow(_value(target.node))}")


def _match_keys(span: Span, old: Map, new: Map) -> tuple[dict[Entry, Node], dict[str, Json]]:
    """The entries that stay, with their new values, and the keys to add."""
    kept = {}
    present = set()
    for entry in span.entries:
        if not entry.is_merge:
            if entry.name in new.entries:
                kept[entry] = new.entries[entry.name]
                present.add(entry.name)
            continue
        inherited = {key for source in merged_maps(entry.value.node, old.line) for key in source.entries}
        # A merged key cannot be overridden away: then the merge goes, and its other keys are written out.
        if inherited <= new.entries.keys():
            kept[entry] = entry.value.node
            present.update(key for key in inherited if same(old.entries[key], new.entries[key]))
    return kept, {key: _value(node) for key, node in new.entries.items() if key not in present}


def _value(node: Node) -> Json:
    if isinstance(node, Scalar):
        if node.is_null:
            return None
        return Verbatim(node.text) if node.plain and _SAFE_ANYWHERE.fullmatch(node.text) else node.text
    if isinstance(node, Seq):
        return [_value(item) for item in node.items]
    return {key: _value(value) for key, value in node.entries.items()}
