import pytest

from tests.delivery.conftest import office, twilio
from tests.support.review_site import FORM_GATE, Reviewer

__all__ = ["office", "twilio"]


@pytest.fixture
def dana(world):
    """With her link to a request that has fields."""
    world.add(manifest=FORM_GATE)
    world.sync()
    return Reviewer(world)
