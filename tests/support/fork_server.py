"""`python -m tests.support.fork_server FD MODULE...` imports the modules, then forks a program at each request."""

import gc
import json
import os
import runpy
import socket
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module

LONGEST_REQUEST = 2**17


def next_child(requests):
    """Returns only in a child, whose parent writes the child's id and then its exit code to the fourth file."""
    while True:
        request, fds, _, _ = socket.recv_fds(requests, LONGEST_REQUEST, 4)
        if not request:
            os._exit(0)
        if not os.fork():
            break
        for fd in fds:
            os.close(fd)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    requests.close()
    if pid := os.fork():
        try:
            os.write(fds[3], b"%d\n" % pid)
            os.write(fds[3], b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        finally:
            os._exit(0)
    for standard, fd in enumerate(fds[:3]):
        os.dup2(fd, standard)
    for fd in fds:
        os.close(fd)
    return json.loads(request)


def become(arguments, cwd, env, new_session):
    if new_session:
        os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    tempfile.tempdir = None
    how, program, *rest = arguments
    sys.argv = [how, *rest]
    sys.path[0] = os.getcwd()
    if how == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        exec(program, {"__name__": "__main__"})


if __name__ == "__main__":
    gc.disable()
    for name in sys.argv[2:]:
        import_module(name)
    gc.freeze()
    gc.enable()
    become(**next_child(socket.socket(fileno=int(sys.argv[1]))))
