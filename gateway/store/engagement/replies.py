"""Replies that wait under `hitl/replies/` for the gateway's signature. Writers hold the engagement's lock."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from gateway.core import limits
from gateway.core.record.chain import Record
from gateway.core.record.threads import LeftReply, threads
from gateway.errors import HitlError
from gateway.store.engagement.folder import OWN, Folder
from gateway.store.files import make_dirs, write_atomic
from gateway.text import clean

FOLDER = "replies"
_NAME = re.compile(r"([0-9a-f]{24})\.([1-9][0-9]?)\.txt")


def _name(reply: LeftReply) -> str:
    return f"{reply.thread}.{reply.number}.txt"


def left_replies(folder: Folder, record: Record) -> tuple[LeftReply, ...]:
    """Those to the questions of the record's last round. Anyone may write there, so the limits are applied again."""
    if not (keys := {thread.key for thread in threads(record.rounds, record.last)}):
        return ()
    found = []
    with suppress(OSError):
        for match in filter(None, map(_NAME.fullmatch, folder.names(f"{OWN}/{FOLDER}"))):
            if match[1] in keys and int(match[2]) <= limits.REPLIES:
                data = folder.read(f"{OWN}/{FOLDER}/{match[0]}", 4 * limits.COMMENT_CHARS)
                text = clean(data.decode(errors="replace"))[: limits.COMMENT_CHARS]
                found += [LeftReply(match[1], int(match[2]), text)] if text else []
    # One that follows a gap would be signed in the gap's place, and then once more in its own.
    signed = {thread.key: len(thread.replies) for thread in threads(record.rounds, record.last)}
    present = {(left_reply.thread, left_reply.number) for left_reply in found}
    return tuple(
        left_reply
        for left_reply in found
        if all((left_reply.thread, n) in present for n in range(signed[left_reply.thread] + 1, left_reply.number))
    )


def leave(folder: Folder, reply: LeftReply) -> None:
    place = folder.own_folder(FOLDER)
    make_dirs(place)
    write_atomic(place / _name(reply), reply.text.encode())


def discard(folder: Folder, signed: Iterable[LeftReply]) -> None:
    """One that stays, as when another user owns it, does no harm."""
    for reply in signed:
        with suppress(OSError, HitlError):
            (folder.own_folder(FOLDER) / _name(reply)).unlink()
