import pytest

from tests.support.world import World

pytest_plugins = ["tests.support.economies"]


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    monkeypatch.delenv("HITL_CONFIG", raising=False)


@pytest.fixture
def world(tmp_path):
    made = World(tmp_path / "project")
    yield made
    made.gateway.database.close()
