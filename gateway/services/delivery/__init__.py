"""Getting requests to people and their replies back."""

from gateway.services.delivery.courier import Courier, Delivery

__all__ = ["Courier", "Delivery"]
