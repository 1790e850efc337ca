"""Adding a policy in the place where it has to stand, since the first that matches wins."""

from __future__ import annotations

import re

from gateway.errors import Json
from gateway.yamldoc import Append, Document, Seq, Set, SpliceError, parse, splice, to_data
from gateway.yamldoc.emitter import flow
from gateway.yamldoc.lookup import Keys, items_of
from gateway.yamldoc.source import decode


def with_policy(doc: Document, index: int, policy: Json) -> bytes:
    """The settings with `policy` as number `index`, counted from 0. Every other byte stays."""
    top = Keys(doc.root)
    key, listed = top.key("policies") or "policies", top.node("policies")
    items = items_of(listed)
    if not items:
        return splice(doc, [Set((key,), [policy])])
    if isinstance(listed, Seq) and index >= len(items):
        return splice(doc, [Append((key,), policy)])
    expected = [*map(to_data, items[:index]), policy, *map(to_data, items[index:])]
    source = decode(doc.data)
    lines = source.text.splitlines(keepends=True)
    at = items[min(index, len(items) - 1)].line - 1
    if dash := re.match(r" *- +", lines[at]):
        # A comment belongs to the policy below it.
        while lines[at - 1].lstrip().startswith("#"):
            at -= 1
        newline = "\r\n" if lines[at - 1].endswith("\r\n") else lines[at - 1][-1]
        data = source.encode("".join([*lines[:at], f"{dash[0]}{flow(policy)}{newline}", *lines[at:]]))
        if [*map(to_data, items_of(Keys(parse(data, max_bytes=len(data)).root).node(key)))] == expected:
            return data
    cure = f"Write `policies` as a list with a `- ` before each, or add this one by hand: {flow(policy)}"
    raise SpliceError("A policy has to go in front of this one, and cannot be put there.", cure, line=at + 1)
