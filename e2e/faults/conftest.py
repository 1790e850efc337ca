import pytest

from e2e.faults.rig import rig_in


@pytest.fixture
def rig(tmp_path):
    with rig_in(tmp_path) as made:
        yield made
        print(made.log[-6000:])
        assert "Traceback" not in made.log
