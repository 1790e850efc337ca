import pytest

from gateway.store.engagement import objects
from tests.support.proof_kit import approved


def test_a_write_that_was_under_way_leaves_no_folder_in_its_place(world):
    approved(world)
    with world.gateway.locked("acme") as snapshot:
        snapshot.folder.path.rename(world.root / "archived")
        with pytest.raises(FileNotFoundError):
            objects.put(snapshot.folder, b"A sample.")
    assert not snapshot.folder.path.exists()
