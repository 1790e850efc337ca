import pytest

from tests.delivery.kit import Office
from tests.standins.twilio import Twilio


@pytest.fixture
def twilio():
    with Twilio() as standin:
        yield standin


@pytest.fixture
def office(tmp_path, twilio):
    made = Office(tmp_path / "project", twilio)
    yield made
    made.gateway.database.close()
