import pytest

from tests.support.review_site import FORM_GATE, Reviewer


@pytest.fixture
def dana(world):
    """With her link to a request that has fields."""
    world.add(manifest=FORM_GATE)
    world.sync()
    return Reviewer(world)
