import pytest

from tests.delivery.kit import DANA
from tests.standins.telegram import Telegram


@pytest.fixture
def telegram(office):
    with Telegram() as standin:
        office.set(dana={"sms": DANA, "telegram": "42"}, channels={"telegram": standin.settings})
        yield standin
