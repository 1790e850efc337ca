import pytest

from gateway.presentation.results import to_json
from tests.support.forgery import resign
from tests.support.proof_kit import approved


@pytest.mark.parametrize("damage", [{"path": 0}, {"path": {"a": None}}, {"sha256": []}, {"size": "1"}])
def test_an_artifact_of_the_wrong_shape_counts_for_nothing(world, damage):
    approved(world)
    resign(world, lambda history: history[0]["artifacts"][0].update(damage))
    assert (world.code(), world.status()) == (13, "unverified")
    assert "Event 1 is signed but makes no sense" in to_json(world.check())["problems"][0]
