from tests.delivery.conftest import office, twilio

__all__ = ["office", "twilio"]
