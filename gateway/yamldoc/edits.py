"""What edits mean, apart from any text: they turn one tree into another that shares every untouched node."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from gateway.errors import HitlError, Json
from gateway.yamldoc.emitter import flow
from gateway.yamldoc.nodes import Map, Node, Scalar, Seq
from gateway.yamldoc.values import to_data

Steps: TypeAlias = tuple[str | int, ...]


class SpliceError(HitlError):
    """The edit cannot be made without changing something else."""


@dataclass(frozen=True, slots=True)
class Set:
    path: Steps
    value: Json


@dataclass(frozen=True, slots=True)
class Remove:
    path: Steps


@dataclass(frozen=True, slots=True)
class Append:
    path: Steps
    value: Json


Edit: TypeAlias = Set | Remove | Append


@dataclass(slots=True, eq=False)
class EditedSeq(Seq):
    origin: Seq
    kept: list[int]
    """Where in `origin` the first items came from. Items beyond these are new."""


def apply(root: Node | None, edits: Sequence[Edit]) -> Node | None:
    for edit in edits:
        root = _apply(root, edit, 0)
    return root


def same(node: Node | None, other: Node | None) -> bool:
    """Equal as data. Unlike with ==, 1 is neither true nor 1.0."""
    if node is other:
        return True
    if isinstance(node, Scalar) and isinstance(other, Scalar):
        if node.text == other.text and node.plain == other.plain:
            return True
        first, second = to_data(node), to_data(other)
        return type(first) is type(second) and first == second
    if isinstance(node, Seq) and isinstance(other, Seq):
        return len(node.items) == len(other.items) and all(map(same, node.items, other.items))
    if isinstance(node, Map) and isinstance(other, Map):
        theirs = other.entries
        return len(node.entries) == len(theirs) and all(
            same(ours, theirs.get(key)) for key, ours in node.entries.items()
        )
    return False


def _apply(node: Node | None, edit: Edit, depth: int) -> Node | None:
    if depth == len(edit.path):
        return _at_target(node, edit)
    step = edit.path[depth]
    if isinstance(step, int):
        if isinstance(node, Seq) and -len(node.items) <= step < len(node.items):
            item = _apply(node.items[step], edit, depth + 1)
            return node if item is node.items[step] else _with_item(node, step % len(node.items), item)
        if isinstance(edit, Remove):
            return node
        raise _misfit(edit, node, f"there is no list item {step}")
    if isinstance(node, Seq) and node.items and not isinstance(edit, Remove):
        raise _misfit(edit, node, f"a list stands where the key {step!r} should be")
    entries = node.entries if isinstance(node, Map) else {}
    child = _apply(entries.get(step), edit, depth + 1)
    if child is entries.get(step):
        return node
    entries = dict(entries)
    if child is None:
        del entries[step]
    else:
        entries[step] = child
    return Map(entries, {}, node.line if node else 0)


def _at_target(node: Node | None, edit: Edit) -> Node | None:
    if isinstance(edit, Remove):
        if not edit.path:
            raise _misfit(edit, node, "it cannot be removed")
        return None
    value = _from_data(edit.value, node if isinstance(edit, Set) else None)
    if isinstance(edit, Set):
        return value
    if isinstance(node, Seq):
        edited = _editable(node)
        edited.items.append(value)
        return edited
    if node is None or (isinstance(node, Scalar) and node.is_null) or (isinstance(node, Map) and not node.entries):
        return Seq([value], 0)
    raise _misfit(edit, node, "it is not a list")


def _from_data(value: Json, old: Node | None) -> Node:
    """Reuses whatever of `old` already says the same, so that its text stays."""
    new: Node
    if isinstance(value, dict):
        before = old.entries if isinstance(old, Map) else {}
        new = Map({key: _from_data(item, before.get(key)) for key, item in value.items()}, {}, 0)
    elif isinstance(value, list):
        new = Seq([_from_data(item, None) for item in value], 0)
    else:
        new = Scalar(value, 0, False) if isinstance(value, str) else Scalar(flow(value), 0, True)
    return old if old and same(old, new) else new


def _editable(seq: Seq) -> EditedSeq:
    if isinstance(seq, EditedSeq):
        return EditedSeq(list(seq.items), seq.line, seq.origin, list(seq.kept))
    return EditedSeq(list(seq.items), seq.line, seq, list(range(len(seq.items))))


def _with_item(seq: Seq, index: int, item: Node | None) -> Seq:
    edited = _editable(seq)
    if item is None:
        del edited.items[index]
        del edited.kept[index : index + 1]
    else:
        edited.items[index] = item
    return edited


def _misfit(edit: Edit, node: Node | None, reason: str) -> SpliceError:
    place = ".".join(map(str, edit.path)) or "the whole document"
    return SpliceError(
        f"Cannot edit {place}: {reason}.", "Correct the file's shape there.", line=(node.line or None) if node else None
    )
