"""All engagements share one interpreter. These settings keep heavy work in one from holding up answers in another."""

from gateway.web.isolation.middleware import Isolation

__all__ = ["Isolation"]
