"""Looking things up in YAML that people and agents wrote: `Status` and `depends-on` are understood."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from gateway.text import keyword
from gateway.yamldoc import Document, Map, Node, Scalar, Seq, YamlError
from gateway.yamldoc.edits import Steps
from gateway.yamldoc.reader import Repeat

_keyword = lru_cache(maxsize=4096)(keyword)
YES = frozenset({"true", "yes", "on", "y"})
NO = frozenset({"false", "no", "off", "n"})
_UNSET = frozenset({"", "none", "null", "no", "false"})


def present(node: Node | None) -> Node | None:
    return None if isinstance(node, Scalar) and node.is_null else node


def text_of(node: Node | None) -> str:
    """A scalar's source text; empty for null and for anything else."""
    return node.text.strip() if isinstance(node, Scalar) and not node.is_null else ""


def prose_of(node: Node | None) -> str:
    """Any node as Markdown, so that a summary written as a list or a map is shown whole."""
    if isinstance(node, Seq):
        parts = [prose_of(item) for item in node.items]
    elif isinstance(node, Map):
        parts = [
            f"{key}:{' ' if isinstance(value, Scalar) else chr(10)}{prose_of(value)}"
            for key, value in node.entries.items()
        ]
    else:
        return text_of(node)
    return "\n".join("- " + part.replace("\n", "\n  ") for part in parts)


def items_of(node: Node | None) -> list[Node]:
    """A list's items; a lone value counts as a list of one."""
    items = node.items if isinstance(node, Seq) else [node]
    return [item for item in items if item is not None and present(item)]


def flag_of(node: Node | None) -> bool | None:
    word = text_of(node).casefold()
    return True if word in YES else False if word in NO else None


def is_set(node: Node | None) -> bool:
    """Whether it holds anything but the usual ways to say "nothing"."""
    if isinstance(node, Map):
        return any(map(is_set, node.entries.values()))
    if isinstance(node, Seq):
        return any(map(is_set, node.items))
    return text_of(node).casefold() not in _UNSET


class RepeatedKey(YamlError):
    """A key that is looked up stands twice, in two spellings."""


def respelt(node: Node | None) -> Iterator[Repeat]:
    """Every key, at any depth, that repeats another in a different spelling."""
    if isinstance(node, Map):
        first: dict[str, str] = {}
        for key, value in node.entries.items():
            if (earlier := first.setdefault(_keyword(key), key)) != key:
                yield Repeat(node.key_lines[key], key, node.key_lines[earlier])
            yield from respelt(value)
    elif isinstance(node, Seq):
        for item in node.items:
            yield from respelt(item)


def find(node: Node | None, steps: Sequence[str]) -> tuple[tuple[str, ...], Node] | None:
    """The keys as the file spells them, and the value at their end, which may be null."""
    path: list[str] = []
    for step in steps:
        key = Keys(node).key(step)
        if key is None or not isinstance(node, Map):
            return None
        node = node.entries[key]
        path.append(key)
    return (tuple(path), node) if node else None


class Keys:
    """A mapping's values by keyword. Anything that is not a mapping has no keys."""

    def __init__(self, node: Node | None) -> None:
        self._map = node if isinstance(node, Map) else Map({}, {}, 0)
        self._spellings: dict[str, list[str]] = {}
        for key in self._map.entries:
            self._spellings.setdefault(_keyword(key), []).append(key)

    def key(self, *names: str) -> str | None:
        """The first of `names` that is there, as the file spells it."""
        for name in names:
            if spellings := self._spellings.get(_keyword(name)):
                if len(spellings) > 1:
                    first, second = spellings[:2]
                    raise RepeatedKey(
                        f"The key `{second}` repeats `{first}`.", "Keep one of them.", line=self._map.key_lines[second]
                    )
                return spellings[0]
        return None

    def node(self, *names: str) -> Node | None:
        """The first of `names` that has a value."""
        for name in names:
            # Most names are not there, and a long manifest asks for dozens in each phase.
            if _keyword(name) in self._spellings and (node := present(self._map.entries[self.key(name) or ""])):
                return node
        return None

    def spellings(self, *names: str) -> list[str]:
        """The keys that mean any of `names`. Unlike `key`, it lets one stand twice."""
        return [key for name in names for key in self._spellings.get(_keyword(name), ())]

    def among(self, words: Container[str]) -> list[str]:
        """As `spellings`, for many names that are keywords already."""
        return [key for word, keys in self._spellings.items() if word in words for key in keys]

    def every(self, *names: str) -> list[Node]:
        return [self._map.entries[key] for key in self.spellings(*names)]

    def text(self, *names: str) -> str:
        return text_of(self.node(*names))


def node_at(doc: Document, path: Steps) -> Node | None:
    node = doc.root
    for step in path:
        if isinstance(node, Map) and isinstance(step, str):
            node = node.entries.get(step)
        elif isinstance(node, Seq) and isinstance(step, int):
            node = node.items[step]
        else:
            return None
    return node
