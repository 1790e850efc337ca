"""`python -m e2e.support.as_user UID GID ARGS...` runs `hitl ARGS...` as that user, with umask 007. It starts as root.

The interpreter may lie where only root can read, so whatever the commands import late is imported first.
"""

import os
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from unittest import mock

from gateway.cli import main

LATE = (
    "gateway.cli.orchestrator.orchestrate gateway.cli.audit.proof gateway.cli.audit.keys gateway.cli.people.operate "
    "encodings.utf_16_be encodings.utf_8_sig difflib pwd"
)
LATE_IN_A_SERVER = (
    "gateway.cli.running.serve gateway.server notifiers.console anyio._backends._asyncio uvicorn.lifespan.on "
    "uvicorn.loops.auto uvicorn.protocols.http.auto uvicorn.protocols.websockets.auto concurrent.futures.thread "
    "encodings.idna encodings.unicode_escape gateway.api"
)

if __name__ == "__main__":
    uid, gid = int(sys.argv.pop(1)), int(sys.argv.pop(1))
    for name in f"{LATE} {LATE_IN_A_SERVER if sys.argv[1] == 'serve' else ''}".split():
        import_module(name)
    # Parsing any command line imports more.
    with mock.patch("sys.argv", ["hitl", "--version"]), redirect_stdout(None), suppress(SystemExit):
        main()
    os.setgroups([])
    os.setgid(gid)
    os.setuid(uid)
    os.umask(0o007)
    main()
