"""`hitl serve`, with a line in its log for each hash, diff, fsync and project file, which says where it ran."""

import asyncio
import hashlib
import os
import sys

from gateway.cli import main

PROJECT = os.getcwd()


def note(what):
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        os.write(2, f"in a thread: {what}\n".encode())
    else:
        os.write(2, f"on the loop: {what}\n".encode())


def watch(owner, name):
    real = getattr(owner, name)

    def watched(*args, **options):
        note(name)
        return real(*args, **options)

    setattr(owner, name, watched)


def audit(event, args):
    if event == "open" and str(args[0]).startswith(PROJECT):
        note("open")


if __name__ == "__main__":
    from gateway.documents.compare import texts
    from gateway.store.state.database import Database

    for owner, name in ((os, "fsync"), (hashlib, "sha256"), (texts, "compare"), (Database, "read")):
        watch(owner, name)
    sys.addaudithook(audit)
    main()
