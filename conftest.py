import logging

import pytest

from gateway import logs
from tests.support.world import World

pytest_plugins = ["tests.support.economies"]


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    monkeypatch.delenv("HITL_CONFIG", raising=False)


@pytest.fixture(autouse=True)
def _logging_as_in_a_new_process():
    """A command that ran in this process has set it up, and workers take the test files in any order."""
    root = logging.getLogger()
    root.setLevel(logging.WARNING)
    root.handlers[:] = [one for one in root.handlers if not isinstance(one.formatter, logs._Formatter)]
    for name in ("gateway", "notifiers", *logs._CHATTY):
        logging.getLogger(name).setLevel(logging.NOTSET)


@pytest.fixture
def world(tmp_path):
    made = World(tmp_path / "project")
    yield made
    made.gateway.database.close()
