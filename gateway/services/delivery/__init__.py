"""Getting requests to people and their replies back."""

from gateway.services.delivery.service import Delivery, DeliveryService

__all__ = ["Delivery", "DeliveryService"]
