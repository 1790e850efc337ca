from tests.calls.conftest import shop

__all__ = ["shop"]
