"""A pytest plugin that spares the suite work which proves nothing."""

import compileall
import gc
import os
import shutil
import sys
import tempfile

import jinja2
import pytest

from tests.support import processes

MEMORY = "/dev/shm"
ROOM = 4 * 2**30


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        _compile(config.rootpath)
        _keep_files_in_memory()
    # This process alone: a child with a limit on the size of its files could leave half a module behind.
    sys.dont_write_bytecode = False
    gc.set_threshold(20_000)
    _compile_templates_once()
    processes.forking = sys.platform == "linux"


def _compile(root):
    """Where PYTHONDONTWRITEBYTECODE is set, each of hundreds of processes would compile every edited module anew."""
    for package in ("gateway", "notifiers", "e2e", "tests/standins", "tests/support"):
        compileall.compile_dir(root / package, quiet=2)


def _compile_templates_once():
    """Hundreds of tests each build a site, which would compile the same templates again."""
    compile_, compiled = jinja2.Environment.compile, {}

    def remembering(environment, source, name=None, filename=None, **options):
        if filename is None:
            return compile_(environment, source, name, filename, **options)
        key = (source, filename, environment.autoescape)
        if key not in compiled:
            compiled[key] = compile_(environment, source, name, filename, **options)
        return compiled[key]

    jinja2.Environment.compile = remembering


def _keep_files_in_memory():
    """The gateway flushes every write to the disk, and no test can tell. Set TMPDIR to choose another place."""
    if "TMPDIR" in os.environ or not os.access(MEMORY, os.W_OK):
        return
    if shutil.disk_usage(MEMORY).free > ROOM and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = MEMORY


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the test modules import lasts for the whole run, so the garbage collector need not search it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()
