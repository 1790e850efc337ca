import pytest

from tests.delivery.kit import DANA, Office
from tests.standins.telegram import Telegram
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


@pytest.fixture
def telegram(office):
    with Telegram() as standin:
        office.set(dana={"sms": DANA, "telegram": "42"}, channels={"telegram": standin.settings})
        yield standin
