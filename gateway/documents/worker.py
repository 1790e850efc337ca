"""The child process that `child` starts, with the bytes of a file on standard input.

It answers with a line of JSON, then the files that the line lists.
"""

from __future__ import annotations

import gc
import json
import os
import resource
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, cast

from gateway.documents import limits
from gateway.documents.errors import Unreadable

if TYPE_CHECKING:
    from gateway.documents.registry import FlagReader, PageDrawer, Reader

DOCUMENT = "document"


def page_name(index: int) -> str:
    return f"page-{index}"


def _read(reader: Reader, content: bytes) -> dict[str, bytes]:
    from msgspec import msgpack

    from gateway.documents.pictures import Pictures

    pictures = Pictures()
    document = msgpack.encode(reader.read(content, pictures))
    if len(document) > limits.MODEL_BYTES:
        raise Unreadable("too_big")
    return {**pictures.files, DOCUMENT: document}


def _flags(reader: Reader, content: bytes) -> dict[str, bytes]:
    if hasattr(reader, "flags"):
        return dict.fromkeys(cast("FlagReader", reader).flags(content), b"")
    from gateway.documents.pictures import Pictures

    return dict.fromkeys(reader.read(content, Pictures()).flags, b"")


def _work(job: str, module: str, index: int) -> Mapping[str, bytes]:
    try:
        content, reader = sys.stdin.buffer.read(), import_module(module)
        if job == "draw":
            return {page_name(n): image for n, image in cast("PageDrawer", reader).draw(content, index).items()}
        return (_read if job == "read" else _flags)(cast("Reader", reader), content)
    except Unreadable:
        raise
    except ImportError:
        raise Unreadable("not_installed") from None
    except MemoryError:
        raise Unreadable("too_big") from None
    except Exception:
        raise Unreadable("damaged") from None


def _confine(memory: int, seconds: int) -> None:
    for kind, most in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_CORE, 0)):
        # A lower limit may be in force already, and macOS refuses one on memory.
        with suppress(ValueError, OSError):
            soft, hard = resource.getrlimit(kind)
            resource.setrlimit(kind, (most if soft == resource.RLIM_INFINITY else min(most, soft), hard))
    # The parent ends it sooner, unless the parent was killed.
    signal.alarm(seconds + 5)


def main(job: str, module: str, index: str, memory: str, seconds: str) -> None:
    # The process reads one file and ends, so looking for garbage, or tidying up at the end, would be wasted.
    gc.disable()
    _confine(int(memory), int(seconds))
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints is no part of the answer.
    files: Mapping[str, bytes] = {}
    try:
        files = _work(job, module, int(index))
        head: dict[str, object] = {"files": {name: len(content) for name, content in files.items()}}
    except Unreadable as error:
        head = {"reason": error.reason, "sentence": str(error)}
    with answer:
        answer.write(json.dumps(head).encode() + b"\n")
        answer.writelines(files.values())
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
