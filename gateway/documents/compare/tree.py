"""YAML or JSON as a tree small enough to show, with what a tree leaves out."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

import yaml

from gateway.yamldoc import YamlError, parse
from gateway.yamldoc.nodes import Map, Node, Scalar, Seq

_LONGEST = 300_000
_DEEPEST = 16
_NODE_COST = 25
_COMMENT = re.compile(r"#.*")


@dataclass(frozen=True, slots=True)
class Tree:
    root: Map | Seq
    asides: tuple[str, ...]
    """Comments and tags."""
    weight: int
    """Roughly how many characters it takes to show, with aliases written out."""


def read_tree(text: str) -> Tree | None:
    """None for text that isn't one well-formed map or list, or that is too big or too deep."""
    if len(text) > _LONGEST:
        return None
    root: Node | None
    asides: tuple[str, ...] = ()
    try:
        # Not all JSON is YAML: tabs and escaped emoji aren't.
        root = _node(json.loads(text, object_pairs_hook=_map, parse_int=_number, parse_float=_number))
    except (ValueError, RecursionError):
        try:
            root = parse(text.encode()).root
            asides = _asides(text)
        except (YamlError, yaml.YAMLError):
            return None
    if not isinstance(root, Map | Seq) or (weight := _weight(root)) is None:
        return None
    return Tree(root, asides, weight)


def _number(text: str) -> Scalar:
    return Scalar(text, 0, plain=True)


def _map(pairs: list[tuple[str, object]]) -> Map:
    entries = {key: _node(value) for key, value in pairs}
    if len(entries) < len(pairs):
        raise ValueError("a repeated key")
    return Map(entries, {}, 0)


def _node(value: object) -> Node:
    if isinstance(value, Map | Scalar):
        return value
    if isinstance(value, list):
        return Seq([_node(item) for item in value], 0)
    return Scalar(value, 0, plain=False) if isinstance(value, str) else Scalar(json.dumps(value), 0, plain=True)


def _asides(text: str) -> tuple[str, ...]:
    found: list[str] = []
    at = 0
    for token in yaml.scan(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        start, end = token.start_mark.index, token.end_mark.index
        found += _COMMENT.findall(text[at:start])
        if isinstance(token, yaml.TagToken):
            found.append(text[start:end])
        elif isinstance(token, yaml.ScalarToken) and token.style in ("|", ">"):
            found += _COMMENT.findall(text[start:end].partition("\n")[0])
        at = max(at, end)
    return tuple(aside.strip() for aside in found)


def _weight(root: Node) -> int | None:
    weight = 0
    waiting = [(root, 0)]
    while waiting:
        node, depth = waiting.pop()
        weight += _NODE_COST
        if isinstance(node, Scalar):
            weight += len(node.text)
        elif isinstance(node, Seq):
            waiting += [(item, depth + 1) for item in node.items]
        else:
            weight += sum(map(len, node.entries))
            waiting += [(value, depth + 1) for value in node.entries.values()]
        if depth > _DEEPEST or weight > 2 * _LONGEST:
            return None
    return weight
