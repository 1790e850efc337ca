"""Getting requests to people and their replies back."""

from gateway.services.delivery.service import Courier, Delivery

__all__ = ["Courier", "Delivery"]
