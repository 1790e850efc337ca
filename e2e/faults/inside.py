"""What runs inside a server's process, around the real program. The product has no switch for any of it.

Servers are forked from a process that has imported this module, which makes a restart cheap.
"""

import ctypes
import errno
import gc
import itertools
import os
import resource
import signal
import sqlite3
import sys
import threading
import time
from datetime import datetime, timedelta
from importlib import import_module

from watchdog.observers import Observer

from gateway.cli import main
from gateway.core.delivery import effects
from gateway.services import context
from gateway.services.delivery.dispatcher import Dispatcher
from gateway.services.monitoring import heartbeat
from gateway.store import atomic_swap
from gateway.watcher import watcher
from gateway.watcher.schedule import Schedule
from notifiers.sms.channel import Sms

_IMPORTED_LATE = """gateway.server gateway.cli.running.serve twilio.rest.api.v2010.account.message httpcore
    anyio._backends._asyncio uvicorn.protocols.http.auto uvicorn.protocols.websockets.auto uvicorn.lifespan.on"""
for _module in _IMPORTED_LATE.split():
    import_module(_module)
import_module("notifiers.transport").tls()
gc.freeze()

_real_time = time.time
_steps = itertools.count(1)
_done = 0
_fatal_step = None
_DURABLE = ("replace", "rename", "link", "unlink", "mkdir", "fsync")
FAULTS = {}


def fault(function):
    FAULTS[function.__name__] = function
    return function


def serve(root, control, faults):
    os.chdir(root)
    for fd, name, how in ((1, "serve.out", os.O_TRUNC), (2, "serve.log", 0)):
        os.dup2(os.open(root.parent / name, os.O_WRONLY | os.O_CREAT | os.O_APPEND | how), fd)
    _count_steps()
    # A message that may have left is looked for at the provider for a minute before it is sent again.
    effects.GRACE = timedelta(seconds=0.3)
    for name, value in faults.items():
        FAULTS[name](value)
    threading.Thread(target=_obey, args=(control,), daemon=True).start()
    sys.argv = ["hitl", "serve", "--listen", "127.0.0.1:0"]
    main()


def _obey(control):
    try:
        while True:
            name, value = control.recv()
            control.send(FAULTS[name](value))
    except (EOFError, OSError):
        os._exit(1)


def _step(name):
    global _done
    _done = step = next(_steps)
    if _fatal_step in (step, name):
        os.write(2, f"killed at: {name}\n".encode())
        os.kill(os.getpid(), signal.SIGKILL)


def _count_steps():
    def counted(owner, name, *, also_after=False):
        real = getattr(owner, name)

        def call(*args, **options):
            # Removing what is not there changes nothing, so it is no step.
            if name != "unlink" or os.path.lexists(args[0]):
                _step(name)
            result = real(*args, **options)
            if also_after:
                _step(f"after {name}")
            return result

        setattr(owner, name, call)

    for name in _DURABLE:
        counted(os, name)
    counted(atomic_swap, "exchange")
    counted(Sms, "send", also_after=True)

    class Connection(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement == "COMMIT":
                _step("commit")
            return super().execute(statement, *values)

    connect = sqlite3.connect
    sqlite3.connect = lambda *args, **options: connect(*args, **options, factory=Connection)


@fault
def die_at(number):
    """SIGKILL just before that many more durable steps are done, or the next of that name. None calls it off."""
    global _steps, _fatal_step
    _fatal_step, _steps = None, itertools.count(1)
    _fatal_step = number


@fault
def steps_done(_):
    return _done


@fault
def shift_clock(seconds):
    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.fromtimestamp(time.time(), tz)

    time.time = lambda: _real_time() + seconds
    context.datetime = Shifted


@fault
def set_after_sleep(seconds):
    watcher.AFTER_SLEEP = timedelta(seconds=seconds)


@fault
def obey_modes(_):
    """Root ignores modes. It has to give that up before any thread starts."""
    if os.geteuid() == 0:
        header, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, no_capabilities) == 0


@fault
def limit(named):
    for name, value in named.items():
        which = getattr(resource, name)
        hard = resource.getrlimit(which)[1]
        resource.setrlimit(which, (hard if value is None else value, hard))


@fault
def no_watches(_):
    def start(self):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    Observer.start = start


@fault
def end_thread(part):
    owner, name = {"watcher": (Schedule, "done"), "sender": (Dispatcher, "_pass")}[part]
    setattr(owner, name, lambda *_: sys.exit())


@fault
def hang(part):
    owner, name = {"watcher": (watcher, "reconcile"), "sender": (Sms, "send")}[part]
    setattr(owner, name, lambda *_, **__: threading.Event().wait())


@fault
def set_hung_after(seconds):
    heartbeat.HUNG_AFTER = seconds


@fault
def never_finish(ending):
    """As if the manifests of the engagements whose names end so were endless."""
    real = watcher.reconcile
    watcher.reconcile = lambda gateway, slug, **options: (
        threading.Event().wait() if slug.endswith(ending) else real(gateway, slug, **options)
    )


@fault
def peak_megabytes(_):
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
