"""Decodes a large converted document in pieces. One call into C for all of it would stop every other thread."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import DecodeError, Raw, msgpack, structs

from gateway.documents import child
from gateway.documents.errors import Unreadable
from gateway.documents.model import Block, Document, Part, SheetCell
from gateway.documents.worker import DOCUMENT

AT_ONCE = 2**18
"""Bytes, which take about ten milliseconds."""
_KEYS, _ITEMS = msgpack.Decoder(dict[str, Raw]), msgpack.Decoder(list[Raw])
_DOCUMENT, _PART = msgpack.Decoder(Document), msgpack.Decoder[Part](Part)
_LISTS: Mapping[str, msgpack.Decoder[Any]] = {
    "parts": _PART,
    "blocks": msgpack.Decoder(Block),
    "cells": msgpack.Decoder(SheetCell),
}
"""The fields that grow, each with the decoder of one item."""


def document_in(files: Mapping[str, bytes]) -> Document:
    """As `child.document_in`."""
    if len(files.get(DOCUMENT, b"")) <= AT_ONCE:
        return child.document_in(files)
    try:
        document: Document = _decoded(Raw(files[DOCUMENT]), _DOCUMENT)
    except (DecodeError, RecursionError, TypeError):
        raise Unreadable("damaged") from None
    return document


def _decoded(raw: Raw, decoder: msgpack.Decoder[Any]) -> Any:
    if len(raw) <= AT_ONCE or decoder not in (_DOCUMENT, _PART):
        return decoder.decode(raw)
    fields = _KEYS.decode(raw)
    lists = {name: _ITEMS.decode(fields[name]) for name in _LISTS.keys() & fields.keys()}
    shell = decoder.decode(msgpack.encode({**fields, **dict.fromkeys(lists, ())}))
    filled = {name: tuple([_decoded(item, _LISTS[name]) for item in items]) for name, items in lists.items()}
    return structs.replace(shell, **filled)
